"""Pictures of a machine with more than two layers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rbm_lib.display import style


def network(ax: Axes, rows: Sequence[Sequence[str]], edges: dict[tuple[str, str], float], title: str = "") -> None:
    """Named units in rows, from the bottom up. An edge's width and colour show its weight."""
    place = {name: (i - (len(row) - 1) / 2, level) for level, row in enumerate(rows) for i, name in enumerate(row)}
    for ends, weight in edges.items():
        colour = style.POSITIVE if weight > 0 else style.NEGATIVE
        ax.plot(*np.transpose([place[name] for name in ends]), color=colour, linewidth=0.6 * abs(weight))
    box = {"boxstyle": "round", "facecolor": "white", "edgecolor": style.GREY}
    for name, (x, y) in place.items():
        ax.text(x, y, name, ha="center", va="center", fontsize=8.5, bbox=box, parse_math=False)
    reach = max(map(len, rows)) / 2
    ax.set(xlim=(-reach, reach), ylim=(-0.2, len(rows) - 0.8), title=title)
    ax.set_axis_off()


def by_class(ax: Axes, means: np.ndarray, title: str = "") -> None:
    """Each unit's mean activity (columns) for each digit (rows): white is 0 and black is 1."""
    image = ax.imshow(means, cmap=style.AMOUNT, vmin=0, vmax=1, aspect="auto")
    digits, units = means.shape
    ax.hlines(np.arange(1, digits) - 0.5, -0.5, units - 0.5, color=style.FRAME, linewidth=0.6)
    ax.vlines(np.arange(1, units) - 0.5, -0.5, digits - 0.5, color=style.FRAME, linewidth=0.6)
    ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.03, 1)), ticks=[0, 1])
    ax.set(xticks=[], yticks=range(0, len(means), 3), xlabel="top units", ylabel="digit", title=title)
    ax.spines[:].set_visible(True)
