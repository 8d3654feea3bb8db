"""From a batch and its chains to new parameters: statistics, penalties, centering and the optimizer."""

from typing import Any

import numpy as np

from .binary import binary_strip
from .compiling import inlined, inner
from .dense import dense_strip, transpose_strip
from .simd import Vector, formula, item, lanes, load, short_loops, store, total, zero
from .special import at_least, sign, sqrt

RATE, MOMENTUM, STEPS, BOOST, KEEP, SCALE, SQUARE_ONE = range(7)
"""The places in `work.now`, which holds the present update's settings. The last two are Adam's corrections."""


@formula
def _mix(old: Vector, new: Vector, kept: Vector) -> Vector:
    return kept * old + (1.0 - kept) * new


@inlined
def _sums(x: np.ndarray, start: int, stop: int, j: int) -> Any:
    values = squares = zero(x)
    for r in range(start, stop):
        values, squares = values + load(x, (r, j)), squares + load(x, (r, j)) * load(x, (r, j))
    return values, squares


@inner
def layer_statistics(layer: Any, x: np.ndarray, rows: int, origin: int, chains: int, units: Any) -> None:
    """Some units' gradients, mean under the data and offsets, from the `rows` of the batch and the `chains` in x."""
    short_loops()
    for j in range(units[0], units[1], lanes(x)):
        data, data_squares = _sums(x, 0, rows, j)
        model, model_squares = _sums(x, origin, origin + chains, j)
        positive, negative = load(layer.kept, j) * (1 / rows), load(layer.kept, j) * (1 / chains)
        mean, gradient = positive * data, positive * data - negative * model
        store(layer.data_mean, j, mean)
        store(layer.bias.gradient, j, gradient)
        if layer.learns_variance:  # x²/(2·variance) serves for states and for means, which are I·variance
            squares = positive * data_squares - negative * model_squares
            store(layer.log_variance.gradient, j, squares / (2 * load(layer.variance, j)))
        if layer.sliding:
            offset = load(layer.offset, j)
            store(layer.offset, j, offset + layer.sliding * (mean - layer.model_share * gradient - offset))


@inner
def pull_to_target(hidden: Any, rule: Any, units: tuple[int, int]) -> None:
    """Find how hard a sparsity target pushes some hidden units."""
    short_loops()
    for j in range(units[0], units[1]):
        now = hidden.data_mean[j]
        old = now if np.isnan(rule.activity[j]) else rule.activity[j]
        rule.activity[j] = rule.decay * old + (1 - rule.decay) * now
        rule.push[j] = rule.strength * (rule.activity[j] - rule.target)
        hidden.bias.gradient[j] -= rule.push[j]


@inner
def _adam(work: Any, parameter: Any, k: int, g: Any) -> Any:
    """Adam's step for the parameters from k on, whose gradient is g."""
    rule = work.optimizer
    mean, square = _mix(load(parameter.memory, k), g, rule.beta1), _mix(load(parameter.square, k), g * g, rule.beta2)
    store(parameter.memory, k, mean)
    store(parameter.square, k, square)
    return item(work.now, SCALE) * mean / (sqrt(square / item(work.now, SQUARE_ONE)) + rule.epsilon)


@inlined
def _strip_gradient(work: Any, left: int, first: int, last: int, room: Any) -> None:
    """⟨v·h⟩ under the data minus under the model, for part of a strip. The rows between the two have weight 0."""
    v, G, h, rows, origin = work.visible.states, room.gradient, room.means, work.counts[0], work.chains.origin
    depth = origin + work.counts[1]
    for start, stop, weight in ((0, rows, 1 / rows), (rows, origin, 0.0), (origin, depth, -1 / work.counts[1])):
        for j in range(0, h.shape[1], lanes(h)):
            factor, means = weight * load(work.hidden.kept, left + j), work.means
            for r in range(start, stop):
                store(h, (r, j), factor * load(means, (r, left + j)))
    if work.data.binary:
        binary_strip(room.bits, depth, h, 0, work.nothing, G, first, 0)
    else:
        dense_strip(v, 1, v.shape[1], depth, h, 0, work.nothing, G, (first, last, np.int64(0)))


@inner
def _l1x_pull(rule: Any, W: np.ndarray, top: int, height: int, left: int, end: int) -> None:
    short_loops()
    for j in range(0, W.shape[1], lanes(W)):
        norm = zero(W)
        for i in range(top, top + height):
            norm += abs(load(W, (i, j)))
        store(rule.pull, left + j, norm)
    for j in range(left, min(left + W.shape[1], end)):
        rule.pull[j] = rule.l1 + rule.l1x * rule.pull[j] ** (rule.x - 1)


@inlined
def _step_strip(work: Any, strip: int, G: np.ndarray) -> None:
    """The step with every option. It also notes what the step does to the biases of a centered model."""
    visible, hidden, rule, W, step = work.visible, work.hidden, work.penalties, work.matrix, work.weights.step
    rate, momentum, decay, adam, centered = (
        work.now[RATE],
        work.now[MOMENTUM],
        rule.l2,
        work.optimizer.adam,
        work.centered,
    )
    mu, nu, shift, pull, push = visible.offset, hidden.offset, work.hidden_shifts, rule.pull, rule.push
    visible_gradient, hidden_gradient, mean = visible.bias.gradient, hidden.bias.gradient, visible.data_mean
    width, penalised, keep = W.shape[1], rule.any, work.now[KEEP] > 0
    top, left = strip * len(G), strip * width
    for j in range(left, left + width, lanes(W)):
        store(shift, j, zero(W))
    for i in range(visible.n):
        moved = zero(W)
        for j in range(left, left + width, lanes(W)):
            k = (top + i) * width + j - left
            w = load(W, k)
            g = load(G, k - top * width) - decay * w
            if penalised:
                g -= sign(w) * load(pull, j) + item(mean, i) * load(push, j)
            if centered:
                g -= item(mu, i) * load(hidden_gradient, j) + item(visible_gradient, i) * load(nu, j)
            change = rate * g
            if adam:
                change = _adam(work, work.weights, k, g)
            elif momentum > 0:
                change += momentum * load(step, k)
            if keep:
                store(step, k, change)
            store(W, k, w + change)
            if centered:
                moved += change * load(nu, j)
                store(shift, j, load(shift, j) + item(mu, i) * change)
        if centered:
            work.visible_shifts[strip, i] = total(moved)


@inner
def update_strip(work: Any, strip: int, rows: tuple[int, int], room: Any) -> None:
    """Find the gradient of some rows of a strip of W, step them, and copy them into the transpose.

    Only a plain step can take fewer than all the rows.
    """
    short_loops()
    W, G, m = work.matrix, room.gradient, work.visible.n
    first, last = rows[0], min(rows[1], m)
    _strip_gradient(work, strip * W.shape[1], first, last, room)
    if work.penalties.l1x:
        _l1x_pull(work.penalties, W, strip * len(G), m, strip * W.shape[1], work.hidden.n)
    if work.plain:
        rate, decay, step, keep = work.now[RATE], work.penalties.l2, work.weights.step, work.now[KEEP] > 0
        for k in range(strip * G.size + first * W.shape[1], strip * G.size + last * W.shape[1], lanes(W)):
            change = rate * (load(G, k - strip * G.size) - decay * load(W, k))
            store(W, k, load(W, k) + change)
            if keep:
                store(step, k, change)
    else:
        _step_strip(work, strip, G)
    transpose_strip(W, strip, (len(G), work.hidden.states.shape[1]), rows, work.chains.transposed)


@inner
def _step(work: Any, parameter: Any) -> None:
    short_loops()
    for j in range(0, len(parameter.value), lanes(parameter.value)):
        if work.optimizer.adam:
            step = _adam(work, parameter, j, load(parameter.gradient, j))
        else:
            step = work.now[RATE] * load(parameter.gradient, j) + work.now[MOMENTUM] * load(parameter.memory, j)
            store(parameter.memory, j, step)
        store(parameter.step, j, step)


@inner
def update_layer(work: Any, layer: Any, shifts: np.ndarray) -> None:
    """Step a layer's own parameters. The rows of `shifts` add up to what centering takes off the bias."""
    short_loops()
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
