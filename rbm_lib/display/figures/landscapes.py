"""Pictures of gradient ascent on a likelihood."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from rbm_lib.display import style

DEPTHS = np.array([4, 2, 1, 0.5, 0.25, 0.12, 0.06, 0.03, 0.01])  # of the contours, below the top


def ascent(
    ax: Axes,
    height: Callable[[np.ndarray, np.ndarray], np.ndarray],
    path: np.ndarray,
    top: np.ndarray,
    *,
    xlim: tuple[float, float],
    ylim: tuple[float, float],
) -> None:
    """Contours of a function of two parameters, with a path across them and a star on the top."""
    x, y = np.meshgrid(np.linspace(*xlim, 120), np.linspace(*ylim, 120))
    ax.contour(x, y, height(x, y), height(*top) - DEPTHS, colors=style.GREY, linewidths=0.7, linestyles="solid")
    ax.plot(*path.T, ".-", color=style.RED, linewidth=0.9, markersize=4)
    ax.plot(*top, "*", color=style.INK, markersize=11)
    ax.annotate("start", path[0], xytext=(0, -12), textcoords="offset points", ha="center", size=8.5)
    ax.set(xlim=xlim, ylim=ylim)


def two_phases(ax: Axes, names: Sequence[str], positive: np.ndarray, negative: np.ndarray, check: np.ndarray) -> None:
    """For each parameter, the positive phase upwards and the negative downwards, and their difference on its check."""
    ax.bar(names, positive, color=style.SKY, label="positive phase")
    ax.bar(names, -negative, color=style.ORANGE, label="minus the negative phase")
    ax.plot(names, positive - negative, ".", color=style.INK, label="gradient")
    ax.plot(names, check, "o", color=style.INK, fillstyle="none", markersize=9, label="finite difference")
    ax.set(ylabel="slope of the log-likelihood", ylim=(-1, 1.1))
    ax.legend(loc="upper center", ncols=4)


def between(ax: Axes, scores: np.ndarray, levels: Mapping[str, float], *, ylim: tuple[float, float]) -> None:
    """A learning curve, with a dashed line at each named level."""
    ax.plot(scores)
    for name, level in levels.items():
        ax.axhline(level, color=style.INK, linestyle="--", linewidth=1)
        ax.annotate(name, (len(scores), level), xytext=(0, 3), textcoords="offset points", ha="right", size=8.5)
    ax.set(xlabel="updates", ylabel="log-likelihood (nats per row)", xlim=(0, len(scores)), ylim=ylim)
