"""The inner sum of the exact ln Z: Σⱼ ln(1 + exp(Iⱼ)) for every state of the other layer.

A state is split in two, so that exp(Iⱼ) is the product of two tabulated numbers. The factors 1 + exp(Iⱼ) are then
multiplied together, and a logarithm is taken only as often as is needed to stay clear of overflow.
"""

import numpy as np

from .compiling import entry
from .dense import ROWS, load_pair
from .simd import item, lanes, store
from .special import log


@entry
def softplus_sums(high: np.ndarray, low: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """out[r, s] = Σⱼ ln(1 + high[r, j]·low[j, s]), with one logarithm for the j up to each of the `ends`.

    `low` is stored in strips two registers wide, and `high` has a multiple of four rows.
    """
    n, width = high.shape[1], 2 * lanes(low)
    for strip in range(len(low) // n):
        for r in range(0, len(high), ROWS):
            nothing, start, left = 0 * load_pair(low, 0), 0, strip * width
            for k in range(ROWS):
                store(out, (r + k, left), nothing)
            for end in ends:
                a = b = c = d = nothing + 1
                for j in range(start, end):
                    x = load_pair(low, (strip * n + j) * width)
                    a, b = a + a * (item(high, (r, j)) * x), b + b * (item(high, (r + 1, j)) * x)
                    c, d = c + c * (item(high, (r + 2, j)) * x), d + d * (item(high, (r + 3, j)) * x)
                store(out, (r, left), load_pair(out, (r, left)) + log(a))
                store(out, (r + 1, left), load_pair(out, (r + 1, left)) + log(b))
                store(out, (r + 2, left), load_pair(out, (r + 2, left)) + log(c))
                store(out, (r + 3, left), load_pair(out, (r + 3, left)) + log(d))
                start = end
