"""The training loop. In each layer's arrays the batch comes first, and the chains follow from row `origin` on."""

from typing import Any

import numpy as np

from .compiling import entry, inner
from .gibbs import gibbs, send, swap
from .learning import BOOST, RATE, SCALE, SQUARE_ONE, STEPS, layer_statistics, penalise, update_layer, update_weights
from .products import transpose
from .random import derive, uniform
from .simd import lanes, load, store
from .special import below, exp
from .units import means


@inner
def _copy_rows(table: np.ndarray, order: np.ndarray, place: int, count: int, out: np.ndarray) -> None:
    for r in range(count):
        row = np.uint64(order[place + r])
        for i in range(np.uint64(table.shape[1])):
            out[np.uint64(r), i] = table[row, i]


@inner
def _drop_units(work: Any, key: int) -> None:
    """Choose the hidden units that sit this update out, and thin the weights."""
    W, kept = work.matrix, work.hidden.kept
    for j in range(0, W.shape[1], lanes(W)):
        store(kept, j, 1 - below(uniform(key, j, W), work.dropout))
    for j in range(work.hidden.n, W.shape[1]):
        kept[j] = 0
    for i in range(work.visible.n):
        for j in range(0, W.shape[1], lanes(W)):
            store(work.thinned, (i, j), load(W, (i, j)) * load(kept, j))


@inner
def _combine(a: float, x: np.ndarray, b: float, y: np.ndarray, out: np.ndarray) -> None:
    for k in range(0, len(out), lanes(out)):
        store(out, k, a * load(x, k) + b * load(y, k))


@entry
def train(work: Any, first_update: int, plan: np.ndarray) -> None:
    """Make one update for each row of `plan`, which holds its learning rate, momentum, k and boost."""
    visible, hidden, chains, data, now, rule = (
        work.visible,
        work.hidden,
        work.chains,
        work.data,
        work.now,
        work.optimizer,
    )
    origin, place, none = chains.origin, np.int64(0), np.int64(0)
    for t in range(len(plan)):
        key = derive(work.key, first_update + t)
        for k in range(plan.shape[1]):
            now[k] = plan[t, k]
        if rule.adam:
            rule.ones[0] = rule.beta1 * rule.ones[0] + (1 - rule.beta1)
            rule.ones[1] = rule.beta2 * rule.ones[1] + (1 - rule.beta2)
            now[SCALE], now[SQUARE_ONE] = now[RATE] / rule.ones[0], rule.ones[1]

        rows = min(data.batch_size, data.rows - (first_update + t) % data.batches * data.batch_size)
        if data.batches > 1 or t == 0:
            if len(data.bytes):
                _copy_rows(data.bytes, data.order, place, rows, visible.states)
            else:
                _copy_rows(data.reals, data.order, place, rows, visible.states)
            place += rows
        count = chains.count if chains.count else rows
        work.counts[0], work.counts[1] = rows, count
        end = origin + count * chains.temperatures

        for layer in (visible, hidden):
            for j in range(0, layer.n * layer.learns_variance, lanes(layer.variance)):
                store(layer.variance, j, exp(load(layer.log_variance.value, j)))
        draws = np.int64(work.dropout > 0)
        if draws:
            _drop_units(work, derive(key, 0))
        if work.has_fast:
            W, fast = work.thinned, work.weights.fast
            for i in range(visible.n):
                for j in range(0, hidden.n, lanes(W)):
                    extra = load(fast, i * W.shape[1] + j) * load(hidden.kept, j)
                    store(chains.weights, (i, j), load(W, (i, j)) + extra)
            for layer in (visible, hidden):
                _combine(1.0, layer.bias.value, 1.0, layer.bias.fast, layer.felt_bias)
        transpose(chains.weights, chains.transposed, none, visible.n)

        send(visible, work.thinned, hidden.bias.value, hidden, none, end if draws and chains.count else rows)
        if not chains.count:
            I = hidden.inputs
            for k in range(0, rows * I.shape[1], lanes(I)):
                store(I, origin * I.shape[1] + k, load(I, k))
        gibbs(chains, origin, end, int(now[STEPS]), key, draws)
        if chains.temperatures > 1:
            swap(chains, derive(key, draws + 2 * int(now[STEPS])))

        means(hidden, none, origin + count, work.means)
        layer_statistics(visible, visible.states, rows, origin, count, np.bool_(False))
        layer_statistics(hidden, work.means, rows, origin, count, np.bool_(True))
        penalise(work)
        for block in range(len(work.hidden_shifts)):
            update_weights(work, block)
        update_layer(work, visible, work.visible_shifts)
        update_layer(work, hidden, work.hidden_shifts)
        if work.has_fast:
            for parameter in (work.weights, visible.bias, hidden.bias):
                _combine(1 - work.fast_decay, parameter.fast, now[BOOST], parameter.step, parameter.fast)
