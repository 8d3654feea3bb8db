"""Matrix products: out = bias + x·W, for some rows of x."""

from typing import Any

import numpy as np

from .compiling import inner
from .simd import item, lanes, loader, store, transpose_square

ROWS = 4
"""Dense products take this many rows at a time, so arrays have a multiple of it."""


def _dense(registers: int) -> Any:
    load = loader(registers)

    def strips(
        x: Any, across: int, along: int, depth: int, W: Any, bias: Any, out: Any, start: int, stop: int, left: int
    ) -> int:
        width = registers * lanes(W)
        while left + width <= W.shape[1]:
            for r in range(start, stop, ROWS):
                a = b = c = d = load(bias, left)
                for i in range(depth):
                    w, place = load(W, (i, left)), r * across + i * along
                    a += item(x, place) * w
                    b += item(x, place + across) * w
                    c += item(x, place + 2 * across) * w
                    d += item(x, place + 3 * across) * w
                store(out, (r, left), a)
                store(out, (r + 1, left), b)
                store(out, (r + 2, left), c)
                store(out, (r + 3, left), d)
            left += width
        return left

    strips.__qualname__ += str(registers)
    return inner(strips)


_wide, _narrow = _dense(3), _dense(1)


@inner
def dense(x: Any, across: int, along: int, depth: int, W: Any, bias: Any, out: Any, start: int, stop: int) -> None:
    left = _wide(x, across, along, depth, W, bias, out, start, stop, np.int64(0))
    _narrow(x, across, along, depth, W, bias, out, start, stop, left)


@inner
def transpose(W: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    for j in range(0, W.shape[1], lanes(W)):
        for i in range(start, stop, lanes(W)):
            transpose_square(W, (i, j), out)
