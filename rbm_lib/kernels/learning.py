"""From a batch and its chains to new parameters: statistics, penalties, centering and the optimizer."""

from typing import Any

import numpy as np

from .compiling import inner
from .products import dense
from .simd import Vector, formula, item, lanes, load, store, total, zero
from .special import at_least, sign, sqrt

RATE, MOMENTUM, STEPS, BOOST, SCALE, SQUARE_ONE = range(6)
"""The places in `work.now`, which holds the present update's settings. The last two are Adam's corrections."""


@formula
def _mix(old: Vector, new: Vector, kept: Vector) -> Vector:
    return kept * old + (1.0 - kept) * new


@inner
def layer_statistics(layer: Any, x: np.ndarray, rows: int, origin: int, chains: int, weigh: bool) -> None:
    """The layer's gradients and its mean under the data, from the `rows` of the batch and the `chains` in x.

    With `weigh`, each row of x is left multiplied by its weight in the gradient.
    """
    for j in range(0, layer.n, lanes(x)):
        kept, sums, squares = load(layer.kept, j), zero(x), zero(x)
        for start, count, weight in ((0, rows, 1 / rows), (origin, chains, -1 / chains)):
            part, square = zero(x), zero(x)
            for r in range(start, start + count):
                value = load(x, (r, j))
                part += value
                square += value * value
                if weigh:
                    store(x, (r, j), value * (weight * kept))
            sums += weight * kept * part
            squares += weight * kept * square
            if weight > 0:
                store(layer.data_mean, j, sums)
        store(layer.bias.gradient, j, sums)
        if layer.learns_variance:  # x²/(2·variance) serves for states and for means, which are I·variance
            store(layer.log_variance.gradient, j, squares / (2 * load(layer.variance, j)))
        if layer.sliding:
            offset, target = load(layer.offset, j), load(layer.data_mean, j) - layer.model_share * sums
            store(layer.offset, j, offset + layer.sliding * (target - offset))
        if weigh:
            for r in range(rows, origin):
                store(x, (r, j), zero(x))


@inner
def penalise(work: Any) -> None:
    """Find how hard the penalties pull at each hidden unit."""
    hidden, W, rule = work.hidden, work.matrix, work.penalties
    if rule.l1x:
        for j in range(0, hidden.n, lanes(W)):
            store(rule.pull, j, zero(W))
        for i in range(work.visible.n):
            for j in range(0, hidden.n, lanes(W)):
                store(rule.pull, j, load(rule.pull, j) + abs(load(W, (i, j))))
        for j in range(hidden.n):
            rule.pull[j] = rule.l1 + rule.l1x * rule.pull[j] ** (rule.x - 1)
    if rule.has_target:
        for j in range(hidden.n):
            now = hidden.data_mean[j]
            old = now if np.isnan(rule.activity[j]) else rule.activity[j]
            rule.activity[j] = rule.decay * old + (1 - rule.decay) * now
            rule.push[j] = rule.strength * (rule.activity[j] - rule.target)
            hidden.bias.gradient[j] -= rule.push[j]


@inner
def _adam(work: Any, parameter: Any, start: int, stop: int) -> None:
    """Turn a stretch of the gradient into Adam's step."""
    g, mean, square, rule = parameter.gradient, parameter.memory, parameter.square, work.optimizer
    for k in range(start, stop, lanes(g)):
        x = load(g, k)
        store(mean, k, _mix(load(mean, k), x, rule.beta1))
        store(square, k, _mix(load(square, k), x * x, rule.beta2))
        root = sqrt(load(square, k) / work.now[SQUARE_ONE])
        store(parameter.step, k, work.now[SCALE] * load(mean, k) / (root + rule.epsilon))


@inner
def update_weights(work: Any, block: int) -> None:
    """Step one block of rows of W, and note what that does to the biases of a centered model."""
    visible, hidden, weights, rule = work.visible, work.hidden, work.weights, work.penalties
    W, G, step, v = work.matrix, work.gradient_matrix, weights.step, visible.states
    start, stop, width = block * work.block, min((block + 1) * work.block, visible.n), W.shape[1]
    depth = work.chains.origin + work.counts[1]
    dense(v, np.int64(1), v.shape[1], depth, work.means, work.nothing, G, start, stop)

    rate, momentum, decay, adam = work.now[RATE], work.now[MOMENTUM], rule.l2, work.optimizer.adam
    centered, sparse, targeted = work.centered, rule.l1 or rule.l1x, rule.has_target
    nu, hidden_gradient, shift = hidden.offset, hidden.bias.gradient, work.hidden_shifts
    for j in range(0, width, lanes(W)):
        store(shift, (block, j), zero(W))
    for i in range(start, stop):
        mu, visible_gradient, visible_mean = (
            item(visible.offset, i),
            item(visible.bias.gradient, i),
            item(visible.data_mean, i),
        )
        for j in range(0, width, lanes(W)):
            w, k = load(W, (i, j)), i * width + j
            g = load(G, k) - decay * w
            if sparse:
                g -= sign(w) * load(rule.pull, j)
            if targeted:
                g -= visible_mean * load(rule.push, j)
            if centered:
                g -= mu * load(hidden_gradient, j) + visible_gradient * load(nu, j)
            if adam:
                store(G, k, g)
            else:
                store(step, k, rate * g + momentum * load(step, k))
        if adam:
            _adam(work, weights, i * width, (i + 1) * width)
        moved = zero(W)
        for j in range(0, width, lanes(W)):
            change = load(step, i * width + j)
            store(W, (i, j), load(W, (i, j)) + change)
            if centered:
                moved += change * load(nu, j)
                store(shift, (block, j), load(shift, (block, j)) + mu * change)
        work.visible_shifts[0, i] = total(moved)


@inner
def _step(work: Any, parameter: Any) -> None:
    if work.optimizer.adam:
        _adam(work, parameter, np.int64(0), len(parameter.value))
        return
    for j in range(0, len(parameter.value), lanes(parameter.value)):
        step = work.now[RATE] * load(parameter.gradient, j) + work.now[MOMENTUM] * load(parameter.memory, j)
        store(parameter.memory, j, step)
        store(parameter.step, j, step)


@inner
def update_layer(work: Any, layer: Any, shifts: np.ndarray) -> None:
    """Step a layer's own parameters. The rows of `shifts` add up to what centering takes off the bias."""
    bias, log_variance = layer.bias, layer.log_variance
    _step(work, bias)
    for j in range(0, layer.n, lanes(shifts)):
        step = load(bias.step, j)
        for row in range(len(shifts) * work.centered):
            step -= load(shifts, (row, j))
        store(bias.step, j, step)
        store(bias.value, j, load(bias.value, j) + step)
    if layer.learns_variance:
        _step(work, log_variance)
        for j in range(0, layer.n, lanes(shifts)):
            value = at_least(load(log_variance.value, j) + load(log_variance.step, j), load(layer.floor, j))
            store(log_variance.value, j, value)
