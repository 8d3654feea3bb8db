"""Small graphs: the nodes of a Markov random field or a Bayesian network, and the states of a Markov chain."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch
from numpy.typing import ArrayLike

from rbm_lib.display import style

RADIUS = 0.24


def network(
    ax: Axes,
    graph: nx.Graph,
    places: Mapping[Any, tuple[float, float]],
    *,
    observed: Collection[Hashable] = (),
    marked: Collection[Hashable] = (),
    title: str = "",
) -> None:
    """Nodes about one unit apart, dark if observed and pale blue if marked. Edges may carry a "label"."""
    circles = _nodes(ax, {node: places[node] for node in graph}, observed, marked, title)
    for i, j, label in graph.edges(data="label"):
        _edge(ax, circles[i], circles[j], "-|>" if graph.is_directed() else "-", bend=0)
        if label is not None:
            _label(ax, np.add(places[i], places[j]) / 2, label)


def chain(ax: Axes, transition: ArrayLike, names: Sequence[str], *, title: str = "") -> None:
    """States on a circle, with an arrow and a probability for each possible step."""
    matrix = np.asarray(transition, dtype=float)
    angles = np.pi / 2 + np.pi / len(names) - 2 * np.pi * np.arange(len(names)) / len(names)
    points = 0.8 * np.column_stack([np.cos(angles), np.sin(angles)])
    circles = list(_nodes(ax, dict(zip(names, points, strict=True)), (), (), title).values())
    for x, y in np.argwhere(matrix):
        if x == y:
            ax.add_patch(Circle(1.38 * points[x], 0.17, fill=False, ec=style.GREY, lw=1.5))
            middle = 1.6 * points[x]
        else:
            bend = 0.22 if matrix[y, x] else 0  # makes room for the arrow back
            _edge(ax, circles[x], circles[y], "-|>", bend)
            dx, dy = points[y] - points[x]
            middle = (points[x] + points[y]) / 2 + bend / 2 * np.array([dy, -dx])
        _label(ax, middle, f"{matrix[x, y]:.2g}")
    ax.set(xlim=(-1.45, 1.45), ylim=(-1.45, 1.15))


def state_bars(ax: Axes, distributions: Mapping[str, ArrayLike], *, top: float, title: str = "") -> None:
    """Distributions over the states of a few bits, side by side, in the order 00, 01, 10, 11."""
    width = 0.8 / len(distributions)
    for k, (label, distribution) in enumerate(distributions.items()):
        heights = np.ravel(distribution)
        ax.bar(np.arange(len(heights)) - 0.4 + (k + 0.5) * width, heights, width, label=label)
    bits = len(heights).bit_length() - 1
    ax.set_xticks(range(len(heights)), [f"{state:0{bits}b}" for state in range(len(heights))])
    ax.set(xlabel="state", ylabel="probability", ylim=(0, top), title=title)
    if len(distributions) > 1:
        ax.legend(loc="upper center", ncols=len(distributions), columnspacing=1, handlelength=1)


def _nodes(
    ax: Axes, places: Mapping[Any, Any], observed: Collection[Hashable], marked: Collection[Hashable], title: str
) -> dict[Any, Circle]:
    circles = {}
    for node, (x, y) in places.items():
        fill = "#444444" if node in observed else "#BFE1F6" if node in marked else "white"
        circles[node] = Circle((x, y), RADIUS, fc=fill, ec=style.INK, lw=1.3, zorder=3)
        ax.add_patch(circles[node])
        ink = "white" if node in observed else style.INK
        ax.text(x, y, str(node), ha="center", va="center", color=ink, zorder=4, parse_math=False)
    points = np.array(list(places.values()))
    (left, bottom), (right, top) = points.min(axis=0) - 0.4, points.max(axis=0) + 0.4
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal", title=title)
    ax.set_axis_off()
    return circles


def _edge(ax: Axes, origin: Circle, end: Circle, head: str, bend: float) -> None:
    look: dict[str, Any] = {"mutation_scale": 12, "shrinkA": 0, "shrinkB": 0, "color": style.GREY, "lw": 1.5}
    curve = f"arc3,rad={bend}"
    ax.add_patch(
        FancyArrowPatch(
            origin.center, end.center, patchA=origin, patchB=end, arrowstyle=head, connectionstyle=curve, **look
        )
    )


def _label(ax: Axes, place: np.ndarray, text: str) -> None:
    box = {"fc": "white", "ec": "none", "pad": 1}
    ax.text(place[0], place[1], text, ha="center", va="center", size=8.5, bbox=box, parse_math=False)
