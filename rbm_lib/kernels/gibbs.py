"""Moving chains: Gibbs steps, and the swaps of parallel tempering."""

from typing import Any

import numpy as np

from .binary import binary_strip, index_ones
from .compiling import inlined, inner
from .dense import dense_strip
from .random import derive, uniform
from .simd import lanes, load, short_loops, store, total, zero
from .special import log
from .units import draw


@inner
def send(source: Any, W: np.ndarray, bias: np.ndarray, target: Any, rows: Any, binary: int, room: Any) -> None:
    """Compute some rows of one layer's inputs from the other's states."""
    x, out, (start, stop), top, left = source.states, target.inputs, rows, 0, 0
    if binary:
        index_ones(x, False, source.n, start, stop, room)
    while left < target.n:
        if binary:
            binary_strip(room, source.n, W, top, bias, out, start, left)
        else:
            dense_strip(x, x.shape[1], 1, source.n, W, top, bias, out, (start, stop, left))
        top, left = top + x.shape[1], left + W.shape[1]


@inlined
def gibbs(chains: Any, start: int, stop: int, steps: int, key: int, draws: int, room: Any) -> None:
    """Take Gibbs steps from the hidden inputs of some rows. `draws` of the key's draws are used up already."""
    visible, hidden = chains.visible, chains.hidden
    for step in range(steps):
        draw(hidden, start, stop, chains.origin, chains.beta, derive(key, draws + 2 * step))
        send(hidden, chains.transposed, visible.felt_bias, visible, (start, stop), hidden.binary, room)
        draw(visible, start, stop, chains.origin, chains.beta, derive(key, draws + 2 * step + 1))
        send(visible, chains.weights, hidden.felt_bias, hidden, (start, stop), visible.binary, room)


@inner
def _gather_rows(x: np.ndarray, spare: np.ndarray, origin: int, place: np.ndarray, count: int) -> None:
    short_loops()
    for r in range(count):
        for j in range(0, x.shape[1], lanes(x)):
            store(spare, (origin + r, j), load(x, (origin + place[r], j)))
    for j in range(origin * x.shape[1], (origin + count) * x.shape[1], lanes(x)):
        store(x, j, load(spare, j))


@inner
def swap(chains: Any, key: int, whole: bool) -> None:
    """Offer swaps to the even pairs of temperatures, and then to the odd.

    The next step reads only the inputs, so the hotter chains' visible states follow only if the `whole` is wanted.
    """
    short_loops()
    visible, hidden, origin, R, C = chains.visible, chains.hidden, chains.origin, chains.temperatures, chains.count
    v, h, I, b = visible.states, hidden.states, hidden.inputs, visible.felt_bias
    energy, place, log_u = chains.energy, chains.place, chains.log_uniform
    for r in range(R * C):
        terms = zero(v)  # the padding adds nothing: its biases and inputs are zero
        for i in range(0, v.shape[1], lanes(v)):
            terms += load(v, (origin + r, i)) * load(b, i)
        for j in range(0, h.shape[1], lanes(h)):
            terms += load(h, (origin + r, j)) * load(I, (origin + r, j))
        energy[r], place[r] = -total(terms), r
    for r in range(0, (R - 1) * C, lanes(v)):
        store(log_u, r, log(uniform(key, r, v)) * (R - 1))
    for parity in range(2):
        for pair in range(parity, R - 1, 2):
            accepted = 0
            for r in range(pair * C, (pair + 1) * C):
                colder, hotter = place[r], place[r + C]
                accept = log_u[r] < energy[colder] - energy[hotter]
                place[r], place[r + C] = colder + accept * (hotter - colder), hotter + accept * (colder - hotter)
                accepted += accept
            chains.swaps[pair] += accepted / C
    _gather_rows(v, visible.inputs, origin, place, R * C if whole else C)
    _gather_rows(I, h, origin, place, R * C)
