"""Pictures of an RBM so small that every visible state can be drawn."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from rbm_lib.display import style


def state_bars(
    ax: Axes,
    states: ArrayLike,
    p: ArrayLike,
    names: Sequence[str],
    *,
    top: float,
    marks: ArrayLike | None = None,
    labels: tuple[str, str] = ("", ""),
    title: str = "",
) -> None:
    """A bar for each state's probability, over a column of dots that shows which units are on.

    `marks` is a second distribution, drawn as dashes, and `labels` names the two. The axis ends at `top`.
    """
    on = np.asarray(states, dtype=bool)
    count, units = on.shape
    x, rows = np.arange(count), -0.11 * top * (np.arange(units) + 0.8)
    ax.bar(x, p, color=style.BLUE, width=0.7, label=labels[0])
    if marks is not None:
        ax.hlines(marks, x - 0.45, x + 0.45, color=style.ORANGE, linewidth=2, label=labels[1])
        ax.legend(loc="upper center", ncols=2, reverse=True)
    fill = np.where(on.ravel(), style.INK, "white")
    ax.scatter(x.repeat(units), np.tile(rows, count), s=22, c=fill, edgecolors=style.GREY, linewidths=0.6)
    for name, y in zip(names, rows, strict=True):
        ax.text(-0.9, y, name, ha="right", va="center", size=8.5, parse_math=False)
    ax.set(xlim=(-0.7, count - 0.3), ylim=(rows[-1] - 0.06 * top, top), xticks=[], title=title)
    ax.set_yticks(np.linspace(0, top, 3))
    ax.set_ylabel("probability", loc="top")
    ax.spines["bottom"].set_position("zero")
    ax.spines["left"].set_bounds(0, top)
