"""Estimates of ln Z, drawn as errors from the exact value."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from rbm_lib.annealing import Estimate
from rbm_lib.display import style

ERROR = "estimate − exact ln Z (nats)"


def closing_in(ax: Axes, estimates: Mapping[int, Estimate], exact: float, *, most_steps: int) -> None:
    """Estimates and their intervals against the number of steps. The scale is logarithmic beyond one nat."""
    steps, errors = list(estimates), [estimate.log_z - exact for estimate in estimates.values()]
    low, high = np.transpose([estimate.interval for estimate in estimates.values()]) - exact
    ax.plot(steps, errors, "o-", color=style.BLUE)
    ax.vlines(steps, low, high, color=style.BLUE)
    ax.axhline(0, color=style.INK, linestyle="--", linewidth=1)
    ax.set(xscale="log", yscale="symlog", xlim=(0.7, 1.4 * most_steps), ylim=(-2000, 10), xlabel="steps", ylabel=ERROR)
    ticks = [-1000, -100, -10, -1, 0, 1, 10]
    ax.set_yticks(ticks, [str(tick).replace("-", "−") for tick in ticks])
    _plain_steps(ax, most_steps)


def weight_shares(ax: Axes, estimate: Estimate) -> None:
    """How much of the total weight the heaviest chains carry. Equal weights would give the dashed diagonal."""
    weights = np.sort(np.exp(estimate.log_weights - estimate.log_weights.max()))[::-1]
    carried = np.append(0, weights.cumsum() / weights.sum())
    ax.plot(np.linspace(0, 1, len(carried)), carried, color=style.ORANGE)
    ax.plot([0, 1], [0, 1], color=style.INK, linestyle="--", linewidth=1)
    ax.set(xlabel="share of the chains, heaviest first", ylabel="share of the weight", xlim=(-0.02, 1), ylim=(0, 1.02))


def intervals(ax: Axes, estimates: Sequence[Estimate], exact: float, *, xlim: tuple[float, float], title: str) -> None:
    """One line for each run's interval, from the lowest up: blue if it holds the exact value, else orange."""
    low, high = np.transpose(sorted((estimate.interval for estimate in estimates), key=sum)) - exact
    colours = [style.BLUE if holds else style.ORANGE for holds in (low <= 0) & (high >= 0)]
    ax.hlines(np.arange(len(low)), low, high, colors=colours, linewidth=1.5)
    ax.axvline(0, color=style.INK, linestyle="--", linewidth=1)
    ax.set(xlabel="error (nats)", xlim=xlim, yticks=[], title=title)
    ax.spines["left"].set_visible(False)


def sandwich(ax: Axes, steps: Sequence[int], lower: Sequence[float], upper: Sequence[float], exact: float) -> None:
    """A bound from each side, against the number of steps."""
    below, above = np.subtract(lower, exact), np.subtract(upper, exact)
    ax.fill_between(steps, below, above, color=style.GREY, alpha=0.15, linewidth=0)
    ax.plot(steps, above, "s-", color=style.ORANGE, label="reverse")
    ax.plot(steps, below, "o-", color=style.BLUE, label="forward")
    ax.axhline(0, color=style.INK, linestyle="--", linewidth=1)
    ax.set(xscale="log", xlabel="steps", ylabel="bound − exact ln Z (nats)")
    _plain_steps(ax, max(steps))
    ax.legend()


def _plain_steps(ax: Axes, most_steps: int) -> None:
    left = ax.get_xlim()[0]
    ticks = [10**power for power in range(len(str(most_steps))) if 10**power >= left]
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.minorticks_off()
