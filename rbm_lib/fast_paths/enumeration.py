"""The exact ln Z on the kernel, for a model whose visible layer is the one to list."""

import math
from functools import partial

import numpy as np

from ..backends.special import logsumexp
from ..kernels import threads
from ..kernels.dense import ROWS
from ..kernels.enumeration import softplus_sums
from ..kernels.simd import round_up, zeros
from ..model import RBM
from ..support.checks import blocks
from ..support.progress import progress
from . import layout  # noqa: F401  (it announces compiling)

LARGEST = 700.0
"""exp overflows a little past this."""

WIDTH = 8  # two registers of float64


@threads.blas_asleep()
def log_z(model: RBM) -> float | None:
    """None if the weights are so large that a single unit's exp(I) could overflow."""
    visible, W, c = model.visible, model.weights, model.hidden.bias
    top, count, n = visible.limits[1], int(visible.count_states()), model.hidden.n
    if not (abs(c) + 2 * top * abs(W).sum(axis=0)).max() < LARGEST:
        return None
    ends, room = [], LARGEST
    for j, bound in enumerate(np.logaddexp(0, c + top * np.maximum(W, 0).sum(axis=0)).tolist()):
        if bound > room:
            ends.append(j)
            room = LARGEST
        room -= bound

    def parts_of(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hidden inputs of these states, and their own log weights."""
        v = visible.states(numbers)
        return model.hidden_input(v), (v * visible.bias - visible.potential(v)).sum(axis=1)

    # State number k·size + s joins the first digits of state k·size to the last digits of state s.
    base = int(getattr(visible, "categories", top + 1))
    size = min(count, base ** max(1, int(math.log(256.5, base))))
    I, own = parts_of(np.arange(size))
    odds = np.ones((round_up(size, WIDTH), n))
    odds[:size], own = np.exp(I - I[0]), own - own[0]
    low = zeros(float, odds.size // WIDTH, WIDTH)
    low[:] = odds.reshape(-1, WIDTH, n).transpose(0, 2, 1).reshape(-1, WIDTH)
    group_ends, trials = np.array([*ends, n]), getattr(model.hidden, "trials", 1)

    def add_block(k: int, block: slice) -> None:
        I, first_own = parts_of(size * np.arange(block.start, block.stop))
        high = np.ones((round_up(len(I), ROWS), n))
        high[: len(I)], out = np.exp(I), np.empty((len(high), len(odds)))
        softplus_sums(high, low, group_ends, out)
        sums[k] = logsumexp((trials * out[: len(I), :size] + first_own[:, None] + own).ravel())

    work = list(enumerate(blocks(count // size, n + size, 2**17)))
    sums, done = np.empty(len(work)), 0
    with progress(len(work), "exact ln Z") as advance:
        while done < len(work):  # the first block goes alone, so that any compiling is announced in this thread
            batch = work[done : done + (threads.available() if done else 1)]
            threads.in_parallel([partial(add_block, *item) for item in batch])
            advance(len(batch))
            done += len(batch)
    return float(logsumexp(sums))
