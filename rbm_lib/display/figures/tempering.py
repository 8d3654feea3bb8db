"""Pictures of chains that hop between valleys, or fail to."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import ArrayLike

from rbm_lib.display import plots, style
from rbm_lib.state import Run


def shares(ax: Axes, exact: ArrayLike, sampled: ArrayLike, *, xlabel: str, top: float) -> None:
    """The chains' share of each outcome as bars, and the model's exact probabilities as marks."""
    places = np.arange(np.size(exact))
    ax.bar(places, np.asarray(sampled), color=style.SKY, label="chains")
    ax.plot(places, np.asarray(exact), "_", color=style.INK, markersize=9, markeredgewidth=2, label="model, exact")
    ax.set(xlabel=xlabel, ylabel="probability", ylim=(0, top))
    ax.legend(loc="upper left")


def pattern_shares(ax: Axes, patterns: np.ndarray, exact: ArrayLike, sampled: ArrayLike, *, top: float) -> None:
    """`shares` for square patterns, each drawn under its bar. The last outcome stands for all other images."""
    shares(ax, exact, sampled, xlabel="", top=top)
    count = len(patterns)
    ax.set(xlim=(-0.5, count + 0.7))
    ax.set_xticks([count], ["rest"])
    plots.images(ax.inset_axes((0, -0.17, count / (count + 1.2), 0.17)), patterns, columns=count)


def trace(ax: Axes, dark_pixels: ArrayLike, *, xlabel: str) -> None:
    """How many of nine pixels are dark along one chain."""
    ax.plot(np.asarray(dark_pixels), linewidth=0.5, color=style.BLUE)
    ax.set(xlabel=xlabel, ylabel="dark pixels", ylim=(-0.4, 9.4), yticks=[0, 3, 6, 9])
    ax.margins(x=0)
    ax.locator_params(axis="x", nbins=4)


def swap_rates(ax: Axes, betas: np.ndarray, exact: ArrayLike, sampled: ArrayLike) -> None:
    """The share of swaps accepted by each pair of neighbours, drawn midway between their temperatures."""
    middles = (betas[:-1] + betas[1:]) / 2
    ax.bar(middles, np.asarray(sampled), width=0.8 / max(len(middles), 2), color=style.SKY)
    ax.plot(middles, np.asarray(exact), "_", color=style.INK, markersize=7, markeredgewidth=2)
    ax.set(xlabel="β, from cold to hot", ylabel="swaps accepted", xlim=(1, 0), ylim=(0, 1.03))


def race(axes: Sequence[Axes], runs: Mapping[str, Sequence[Run]], *, best: float, ylim: tuple[float, float]) -> None:
    """One panel for each trainer, with the learning curve of every seed and their mean."""
    for ax, (name, seeds) in zip(axes, runs.items(), strict=True):
        updates, curves = seeds[0].history["update"], np.array([run.history["log_likelihood"] for run in seeds])
        ax.plot(updates, curves.T, color=style.SKY, linewidth=0.5, alpha=0.7)
        ax.plot(updates, curves.mean(axis=0), color=style.BLUE)
        ax.axhline(best, color=style.INK, linestyle="--", linewidth=1)
        ax.set(xlabel="updates", ylabel="log-likelihood (nats)", ylim=ylim, title=name)
        ax.margins(x=0)
        ax.locator_params(axis="x", nbins=2)
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
