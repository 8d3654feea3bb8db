"""Pictures for the chapters on real-valued and rectified units."""

from collections.abc import Callable

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from rbm_lib.display import style


def _square(low: float, high: float, side: int) -> np.ndarray:
    """The points of a square grid, one per row, with the first coordinate running fastest."""
    line = np.linspace(low, high, side)
    return np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)


def density(
    ax: Axes,
    log_density: Callable[[np.ndarray], np.ndarray],
    data: np.ndarray,
    centres: np.ndarray,
    shares: np.ndarray,
    *,
    reach: float = 2.6,
    top: float = 0.3,
) -> None:
    """A density on the plane, under its data and the centres of its components, whose areas show their shares."""
    picture = np.exp(log_density(_square(-reach, reach, 110))).reshape(110, 110)
    extent = (-reach, reach, -reach, reach)
    ax.imshow(picture, origin="lower", extent=extent, cmap="Blues", vmin=0, vmax=top, interpolation="bilinear")
    ax.scatter(data[:, 0], data[:, 1], s=2, color=style.INK, linewidths=0)
    ax.scatter(centres[:, 0], centres[:, 1], s=3 + 400 * shares, color=style.ORANGE, edgecolors=style.INK, lw=0.4)
    ax.set(xlim=extent[:2], ylim=extent[2:], xlabel="$v_1$", ylabel="$v_2$")


def regions(ax: Axes, weights: np.ndarray, bias: ArrayLike, *, reach: float = 2.0) -> None:
    """The plane, shaded by how many rectified units are active, with the line on which each one wakes."""
    inputs = (_square(-reach, reach, 300) @ weights + bias).reshape(300, 300, -1)
    extent = (-reach, reach, -reach, reach)
    shades = ListedColormap(mpl.colormaps["Oranges"](np.linspace(0, 0.75, 7)))
    active = (inputs > 0).sum(axis=-1)
    image = ax.imshow(active, origin="lower", extent=extent, cmap=shades, vmin=-0.5, vmax=6.5)
    for w, c in zip(weights.T, np.asarray(bias), strict=True):
        x, y = -c * w / (w @ w)
        ax.axline((x, y), (x - w[1], y + w[0]), color=style.INK, linewidth=1)
    ax.figure.colorbar(image, ax=ax, label="active units", shrink=0.9)
    ax.set(xlim=extent[:2], ylim=extent[2:], xlabel="$v_1$", ylabel="$v_2$")
