"""Chains of a fixed model: plain or clamped Gibbs sampling, and annealing."""

from typing import Any

import numpy as np

from .compiling import entry
from .gibbs import send
from .random import derive
from .simd import lanes, load, store, total, zero
from .units import GAUSSIAN, cumulant_change, draw


@entry
def walk(work: Any, first_step: int, betas: np.ndarray) -> None:
    """Take a Gibbs step at each β after the first. If annealing, add each change in −F(v) to the log weights."""
    chains, rows, ones, room = work.chains, work.chains.count, work.ones, work.room
    visible, hidden = chains.visible, chains.hidden
    v, I, bias = visible.states, visible.inputs, visible.bias.value
    for t in range(len(betas) - 1):
        old, new, key = betas[t], betas[t + 1], derive(work.key, first_step + t)
        send(visible, chains.weights, hidden.bias.value, hidden, (np.int64(0), rows), visible.binary, room)
        for r in range(rows if work.anneals else 0):
            energy = zero(v)  # the visible layer's own, in the model minus in the base
            for i in range(0, visible.n, lanes(v)):
                x = load(v, (r, i))
                energy += x * (0.5 * x * load(work.extra_precision, i) - load(work.extra_bias, i))
            work.log_weights[r] += cumulant_change(hidden, r, old, new) - (new - old) * total(energy)
            chains.beta[r] = new
        draw(hidden, 0, rows, chains.origin, chains.beta, derive(key, 0))
        send(hidden, chains.transposed, bias, visible, (np.int64(0), rows), hidden.binary, room)
        for r in range(rows if work.anneals else 0):
            for i in range(0, visible.n, lanes(v)):
                store(I, (r, i), new * load(I, (r, i)) + (1 - new) * load(work.base_bias, i))
        for i in range(0, visible.n if work.anneals and visible.kind == GAUSSIAN else 0, lanes(v)):
            store(visible.variance, i, 1 / (load(work.base_precision, i) + new * load(work.extra_precision, i)))
        draw(visible, 0, rows, chains.origin, ones, derive(key, 1))
        for k in range(0, work.free.size, lanes(v)):
            store(v, k, load(work.free, k) * load(v, k) + load(work.clamped, k))
