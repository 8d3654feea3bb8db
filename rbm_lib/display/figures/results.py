"""Pictures of an experiment's results: mean curves with their intervals, and films of Gibbs chains."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter
from numpy.typing import ArrayLike

from rbm_lib.display import plots, style
from rbm_lib.experiments import Result
from rbm_lib.experiments.evidence import ENOUGH_SEEDS, Figure


def origin(results: Iterable[Result]) -> str:
    """A line to stand beside a figure: that its runs are stored, and each way in which they fall short."""
    names = defaultdict(list)
    for result in results:
        count = len(result.seeds)
        names[result.shortfall or f"{count} seed{'s' * (count > 1)}, as defined"].append(result.recipe.name)
    if len(names) == 1:
        return f"Stored runs: {next(iter(names))}."
    return "Stored runs:" + "".join(f"\n  {state} ({', '.join(group)})" for state, group in names.items())


def band(ax: Axes, x: ArrayLike, curves: np.ndarray, **line: Any) -> None:
    """The mean of one curve per seed, and its 95% interval if there are enough seeds."""
    mean = curves.mean(axis=0)
    (drawn,) = ax.plot(x, mean, **line)
    if len(curves) >= ENOUGH_SEEDS:
        margin = np.array([Figure.of(column).margin for column in curves.T])
        ax.fill_between(x, mean - margin, mean + margin, color=drawn.get_color(), alpha=0.2, linewidth=0)


def likelihoods(
    ax: Axes,
    results: Mapping[str, Result],
    ylim: tuple[float, float],
    title: str = "",
    best: float | None = None,
    legend: Literal["lower left", "lower right"] | None = "lower right",
) -> None:
    """Each result's log-likelihood, against updates or epochs."""
    for label, result in results.items():
        if "update" in result.runs[0]:
            band(ax, result["update"][0], result["log_likelihood"], label=label)
            ax.set(xlabel="updates", ylabel="log-likelihood (nats per row)")
        else:
            band(ax, result["epoch"][0], result["log_likelihood"], label=label, marker="o", markersize=3)
            ax.set(xlabel="epochs", ylabel="test log-likelihood (nats per digit)")
    if best is not None:
        ax.axhline(best, color=style.INK, linestyle="--", linewidth=1)
    ax.set(ylim=ylim, title=title)
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.locator_params(axis="x", nbins=3)
    if legend:
        ax.legend(loc=legend, ncols=1 + (len(results) > 3))


def films(ax: Axes, result: Result, title: str, chains: int = 2) -> None:
    """The first chains of each task, a row each: the start, then the frames."""
    tasks = ("whole", "half", "noise")
    rows = np.concatenate([result[f"film_{task}"][0, :, :chains].swapaxes(0, 1) for task in tasks])
    plots.images(ax, rows.reshape(-1, rows.shape[2]), columns=rows.shape[1], limits=(0, 255), title=title)
    for place, task in enumerate(tasks):
        ax.text(-0.02, 1 - (place + 0.5) / 3, task, transform=ax.transAxes, rotation=90, ha="right", va="center")


def own_scale(weights: np.ndarray) -> np.ndarray:
    """Each hidden unit's weights divided by the largest of them, so that weak fields show too."""
    W = weights.astype(float)
    return W / np.maximum(abs(W).max(axis=0), 1e-12)
