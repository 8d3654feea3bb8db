"""Named things in order: films by their stars, models by their errors, topics by their words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbm_lib.display import style


def ranked(
    ax: Axes,
    values: Mapping[str, float],
    limits: tuple[float, float],
    label: str = "",
    grey: Sequence[str] = (),
    title: str = "",
) -> None:
    """A bar from the left limit for each value, first on top, with its name written on it as plain text."""
    colours = [style.FRAME if name in grey else style.SKY for name in values]
    ax.barh(range(len(values)), np.array(list(values.values())) - limits[0], left=limits[0], color=colours)
    room = int(14 * ax.bbox.width / ax.figure.dpi)  # in characters
    for place, name in enumerate(values):
        where: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "va": "center", "clip_on": True}
        ax.text(
            0.015, place, name if len(name) <= room else f"{name[: room - 1]}…", size=8.5, parse_math=False, **where
        )
    ax.set(xlim=limits, ylim=(max(len(values), 1) - 0.4, -0.6), yticks=[], xlabel=label, title=title)


def scores(ax: Axes, values: Mapping[str, Any], limits: tuple[float, float], label: str, grey: Sequence[str]) -> None:
    """A row for each name, with a large dot at the mean of its values and a tick at each of several."""
    for place, (name, runs) in enumerate(values.items()):
        colour = style.GREY if name in grey else style.BLUE
        ax.plot(np.mean(runs), place, "o", color=colour, markersize=8)
        if np.size(runs) > 1:
            ax.plot(runs, [place] * len(runs), "|", color=colour, markersize=9)
    ax.set_yticks(range(len(values)), list(values))
    ax.set(xlim=limits, ylim=(len(values) - 0.5, -0.5), xlabel=label)
    ax.grid(True)
