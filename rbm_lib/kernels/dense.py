"""Dense matrix products, for any values.

Weights are stored in strips: the first few columns of every row, then the next few columns of every row, and so on.
A strip is one stretch of memory that fits in the cache, and a product works through one strip at a time. As an array,
the strips stand one below the other.
"""

from typing import Any

import numpy as np

from .compiling import inner
from .simd import item, lanes, load, loader, short_loops, store, transpose_square

STRIP = 4
"""Registers across a strip. A narrower matrix is a single strip."""

ROWS = 4
"""A product takes this many rows at a time, so arrays have a multiple of it."""

load_pair = loader(2)


@inner
def dense_strip(x: Any, across: int, along: int, depth: int, W: Any, top: int, bias: Any, out: Any, place: Any) -> None:
    """out[r] = bias + Σᵢ x[r, i]·W[top + i] for i below `depth`, where x[r, i] lies at r·across + i·along.

    `place` is the first row, the end of the rows, and the first column of `out` and of `bias`.
    """
    short_loops()
    (r, stop, left), width = place, W.shape[1]
    while r < stop:
        j = 0
        while j + 2 * lanes(W) <= width:  # eight running sums keep the processor busy
            a = b = c = d = load_pair(bias, left + j)
            for i in range(depth):
                w, k = load_pair(W, (top + i, j)), r * across + i * along
                a, b = a + item(x, k) * w, b + item(x, k + across) * w
                c, d = c + item(x, k + 2 * across) * w, d + item(x, k + 3 * across) * w
            store(out, (r, left + j), a)
            store(out, (r + 1, left + j), b)
            store(out, (r + 2, left + j), c)
            store(out, (r + 3, left + j), d)
            j += 2 * lanes(W)
        if j < width:
            e = f = g = h = load(bias, left + j)
            for i in range(depth):
                u, k = load(W, (top + i, j)), r * across + i * along
                e, f = e + item(x, k) * u, f + item(x, k + across) * u
                g, h = g + item(x, k + 2 * across) * u, h + item(x, k + 3 * across) * u
            store(out, (r, left + j), e)
            store(out, (r + 1, left + j), f)
            store(out, (r + 2, left + j), g)
            store(out, (r + 3, left + j), h)
        r += ROWS


@inner
def transpose_strip(W: np.ndarray, strip: int, shape: tuple[int, int], rows: tuple[int, int], out: np.ndarray) -> None:
    """Copy some rows of one strip of a matrix of this shape into the strips of its transpose."""
    short_loops()
    i, width = rows[0], out.shape[1]
    top = strip * W.shape[1] + (i // width * shape[1] if i else 0)
    while i < rows[1]:
        for column in range(0, width, lanes(W)):
            for j in range(0, W.shape[1], lanes(W)):
                transpose_square(W, (strip * shape[0] + i + column, j), out, (top + j, column))
        i, top = i + width, top + shape[1]
