"""The training loop. In each layer's arrays the batch comes first, and the chains follow from row `origin` on.

An update has six stages. Threads share the three long ones: the chains by rows, the statistics and weights by units.
Every number is computed by one thread in one order, so the result does not depend on how many there are.
"""

from typing import Any

import numpy as np

from .binary import index_ones
from .compiling import entry, inlined, inner
from .dense import ROWS, transpose_strip
from .gibbs import gibbs, send, swap
from .learning import (
    BOOST,
    KEEP,
    RATE,
    SCALE,
    SQUARE_ONE,
    STEPS,
    layer_statistics,
    pull_to_target,
    update_layer,
    update_strip,
)
from .random import derive, uniform
from .simd import lanes, load, short_loops, store
from .special import below, exp
from .turns import claim, finish
from .units import means

PREPARE, SAMPLE, SWAP, CONTRAST, STEP_WEIGHTS, FINISH = range(6)

UNITS = 32
"""Threads share a layer in blocks of so many units, which are whole strips in either number type."""


@inner
def _copy_rows(table: np.ndarray, order: np.ndarray, place: int, rows: tuple[int, int], out: np.ndarray) -> None:
    for r in range(rows[0], rows[1]):
        row = np.uint64(order[place + r])
        for i in range(np.uint64(table.shape[1])):
            out[np.uint64(r), i] = table[row, i]


@inner
def _alter_weights(work: Any, key: int) -> None:
    """Thin the weights by dropout, and add the fast weights to those that the chains feel."""
    short_loops()
    W, kept, chains = work.matrix, work.hidden.kept, work.chains
    shape, width = (work.visible.states.shape[1], work.hidden.states.shape[1]), W.shape[1]
    for j in range(0, work.hidden.n if work.dropout else 0, lanes(W)):
        store(kept, j, 1 - below(uniform(derive(key, 0), j, W), work.dropout))
    for j in range(work.hidden.n, shape[1]):
        kept[j] = 0
    for strip in range(len(work.visible_shifts)):
        for i in range(strip * shape[0], (strip + 1) * shape[0]):
            for j in range(0, width, lanes(W)):
                mask = load(kept, strip * width + j)
                store(work.thinned, (i, j), mask * load(W, (i, j)))
                store(chains.weights, (i, j), mask * (load(W, (i, j)) + load(work.weights.fast, i * width + j)))
        transpose_strip(chains.weights, strip, shape, (0, shape[0]), chains.transposed)


@inner
def _combine(a: float, x: np.ndarray, b: float, y: np.ndarray, out: np.ndarray) -> None:
    short_loops()
    for k in range(0, len(out), lanes(out)):
        store(out, k, a * load(x, k) + b * load(y, k))


@inner
def _prepare(work: Any, update: int, settings: np.ndarray, key: int) -> None:
    """Fetch the update's settings, find its batch, and set up the machine that the chains feel."""
    short_loops()
    visible, hidden, chains, data, now, rule = (
        work.visible,
        work.hidden,
        work.chains,
        work.data,
        work.now,
        work.optimizer,
    )
    for k in range(len(settings)):
        now[k] = settings[k]
    if rule.adam:
        rule.ones[0] = rule.beta1 * rule.ones[0] + (1 - rule.beta1)
        rule.ones[1] = rule.beta2 * rule.ones[1] + (1 - rule.beta2)
        now[SCALE], now[SQUARE_ONE] = now[RATE] / rule.ones[0], rule.ones[1]

    data.served[0] = place = data.served[1]
    if place < len(data.order):  # a batch that holds all the rows is copied only once
        rows = min(data.batch_size, data.rows - update % data.batches * data.batch_size)
        data.served[1], work.counts[0], work.counts[1] = place + rows, rows, chains.count or rows

    if work.dropout or work.has_fast:
        _alter_weights(work, key)
    for layer in (visible, hidden):
        if work.has_fast:
            _combine(1.0, layer.bias.value, 1.0, layer.bias.fast, layer.felt_bias)
        for j in range(0, layer.n * layer.learns_variance, lanes(layer.variance)):
            store(layer.variance, j, exp(load(layer.log_variance.value, j)))


@inner
def _share(count: int, part: int, parts: int, block: int) -> tuple[int, int]:
    """One thread's rows or units, in whole blocks."""
    if parts == 1:
        return 0, count
    blocks = (count + block - 1) // block
    return min(blocks * part // parts * block, count), min(blocks * (part + 1) // parts * block, count)


@inlined
def _sample(work: Any, key: int, part: int, parts: int, room: Any) -> None:
    """Fetch the batch, find its hidden means, and move the chains by those of the steps that lie in `work.span`."""
    visible, hidden, chains, origin, I = work.visible, work.hidden, work.chains, work.chains.origin, work.hidden.inputs
    first, last = _share(work.counts[1] * chains.temperatures, part, parts, ROWS)
    start, stop, done = origin + first, origin + last, work.span[0]
    if not done:
        top, bottom = _share(work.counts[0], part, parts, ROWS)
        data, place = work.data, work.data.served[0]
        if place < data.served[1] and len(data.bytes):
            _copy_rows(data.bytes, data.order, place, (top, bottom), visible.states)
        elif place < data.served[1]:
            _copy_rows(data.reals, data.order, place, (top, bottom), visible.states)
        send(visible, work.thinned, hidden.bias.value, hidden, (top, bottom), work.data.binary, room)
        means(hidden, top, bottom, work.means)
        if not chains.count:  # CD
            for k in range(first * I.shape[1], last * I.shape[1], lanes(I)):
                store(I, origin * I.shape[1] + k, load(I, k))
        elif work.dropout:
            send(visible, work.thinned, hidden.bias.value, hidden, (start, stop), visible.binary, room)
    steps = min(int(work.now[STEPS]) - done, work.span[1])
    gibbs(chains, start, stop, steps, key, int(work.dropout > 0) + 2 * done, room)
    if chains.temperatures == 1:
        means(hidden, start, stop, work.means)


@inlined
def _stage(work: Any, stage: int, update: int, plan: np.ndarray, part: int, parts: int, room: Any) -> None:
    """One of the `parts` of a stage. `plan` has the update's settings."""
    visible, hidden, chains, key = work.visible, work.hidden, work.chains, derive(work.key, update)
    origin, rows, count, height = chains.origin, work.counts[0], work.counts[1], len(room.gradient)
    if stage == PREPARE:
        _prepare(work, update, plan, key)
    elif stage == SAMPLE:
        _sample(work, key, part, parts, room.bits)
    elif stage == SWAP:
        swap(chains, derive(key, (work.dropout > 0) + 2 * int(work.now[STEPS])), work.now[KEEP] + work.dropout > 0)
        means(hidden, origin, origin + count, work.means)
    elif stage == CONTRAST:
        layer_statistics(visible, visible.states, rows, origin, count, _share(visible.n, part, parts, UNITS))
        units = _share(hidden.n, part, parts, UNITS)
        layer_statistics(hidden, work.means, rows, origin, count, units)
        if work.penalties.has_target:
            pull_to_target(hidden, work.penalties, units)
    elif stage == STEP_WEIGHTS:  # centering and L1ˣ sum over the visible units, so there a thread takes whole strips
        units, strips = _share(height, part, parts, UNITS), (0, len(work.visible_shifts))
        if not work.plain:
            units, strips = (0, height), _share(len(work.visible_shifts), part, parts, 1)
        if work.data.binary:
            index_ones(visible.states, True, origin + count, units[0], min(units[1], visible.n), room.bits)
        for strip in range(strips[0], strips[1]):
            update_strip(work, strip, units, room)
    else:
        update_layer(work, visible, work.visible_shifts)
        update_layer(work, hidden, work.hidden_shifts)
        if work.has_fast:
            for parameter in (work.weights, visible.bias, hidden.bias):
                _combine(1 - work.fast_decay, parameter.fast, work.now[BOOST], parameter.step, parameter.fast)


@entry
def train(
    work: Any, first_update: int, plan: np.ndarray, stages: tuple[int, int], thread: int, threads: int, room: Any
) -> None:
    """Make the first to the last of the `stages` of one update for each row of `plan`, which has its settings.

    Each of the `threads` makes this same call, with its own number and `room`.
    """
    short_loops()
    turn = total = 0
    for t in range(len(plan)):
        for stage in range(stages[0], stages[1] + 1):
            if stage == SWAP and work.chains.temperatures == 1:
                continue
            parts = threads if stage == SAMPLE or CONTRAST <= stage <= STEP_WEIGHTS else 1
            turn, total, mine = turn + 1, total + parts, 0
            for k in range(thread, thread + parts):
                part = k - parts * (k >= parts) if parts > 1 else 0
                if threads == 1 or claim(work.board, part, turn):
                    _stage(work, stage, first_update + t, plan[t], part, parts, room)
                    mine += 1
            if threads > 1:
                finish(work.board, mine, total)
