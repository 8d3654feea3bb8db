"""Exact answers by brute force, written from the definitions and sharing no formula with the library.

A law describes one unit, or one softmax site. Its `grid` gives points x and the log of each one's weight exp(−U(x)),
which for a continuous unit includes the weight of a quadrature rule. Only NumPy is imported: see benchmarks/gpu.py.
"""

import itertools
import math
from functools import cache

import numpy as np

legendre = cache(np.polynomial.legendre.leggauss)


class Finite:
    def __init__(self, points, multiplicities=None):
        self.points = np.array(points, dtype=float).reshape(len(points), -1)
        self.log_weights = np.log(multiplicities or np.ones(len(points)))
        self.width = self.points.shape[1]

    def grid(self, I=None):
        return self.points, self.log_weights


class Line:
    """The real numbers from `low` up, under a potential."""

    width = 1

    def __init__(self, potential, low=-math.inf):
        self.potential, self.low = potential, low

    def grid(self, I=None):
        """A coarse rule for moderate inputs, or a fine one round the peak that the input `I` makes."""
        if I is None and self.low == -math.inf:
            x, weights = np.linspace(-14, 14, 41), 0.7
        else:
            low, high = (self.low, 12) if I is None else self._peak(I[0])
            x, weights = legendre(30 if I is None else 100)
            x, weights = low + (x + 1) * (high - low) / 2, weights * (high - low) / 2
        return x[:, None], np.log(weights) - self.potential(x)

    def _peak(self, I):
        low, high = max(self.low, -1e4), 1e4
        for _ in range(8):
            x = np.linspace(low, high, 101)
            density = I * x - self.potential(x)
            (inside,) = np.nonzero(density > density.max() - 40)
            low, high = x[max(inside[0] - 1, 0)], x[min(inside[-1] + 1, 100)]
        return low, high


class Kinked:
    """All real numbers, under a potential with a kink at zero: each side has a rule of its own."""

    width = 1

    def __init__(self, potential):
        self.potential = potential

    def grid(self, I=None):
        above, own_above = Line(self.potential, low=0).grid(I)
        below, own_below = Line(lambda x: self.potential(-x), low=0).grid(None if I is None else -I)
        return np.vstack([-below, above]), np.concatenate([own_below, own_above])


def log_sum(x, axis=None):
    top = x.max(axis=axis, keepdims=True)
    return (top + np.log(np.exp(x - top).sum(axis=axis, keepdims=True))).squeeze(axis)


def conditional(laws, I):
    """A layer's cumulant, and each unit's mean and variance, given the inputs `I`."""
    cumulant, means, variances = 0.0, [], []
    for law, own in zip(laws, np.split(I, np.cumsum([law.width for law in laws])[:-1]), strict=True):
        x, log_weights = law.grid(own)
        log_weights = log_weights + x @ own
        p = np.exp(log_weights - log_sum(log_weights))
        cumulant += log_sum(log_weights)
        means.append(p @ x)
        variances.append(p @ (x - p @ x) ** 2)
    return cumulant, np.concatenate(means), np.concatenate(variances)


def layer_grid(laws):
    grids = [law.grid() for law in laws]
    choices = np.array(list(itertools.product(*(range(len(x)) for x, _ in grids)))).T
    chosen = [(x[rows], log_weights[rows]) for (x, log_weights), rows in zip(grids, choices, strict=True)]
    return np.hstack([x for x, _ in chosen]), sum(log_weights for _, log_weights in chosen)


class Exact:
    """A model's distribution, from the table of exp(−E) over every pair (v, h)."""

    def __init__(self, model, visible_laws, hidden_laws):
        (self.v, own_v), (h, own_h) = layer_grid(visible_laws), layer_grid(hidden_laws)
        joint = self.v @ model.weights @ h.T + (own_h + h @ model.hidden.bias)
        marginal = log_sum(joint, axis=1) + own_v + self.v @ model.visible.bias
        self.log_z = float(log_sum(marginal))
        self.p = np.exp(marginal - self.log_z)
        self.discrete = all(isinstance(law, Finite) for law in visible_laws)

    def draw(self, count, seed=0):
        return self.v[np.random.default_rng(seed).choice(len(self.v), count, p=self.p)]

    def misfit(self, samples, given=None):
        """The largest error, in standard errors, of the samples' state frequencies or first two moments.

        `given` picks the points of the grid to condition on.
        """
        p = self.p if given is None else self.p * given / (self.p @ given)

        def features(x):
            if self.discrete:
                return (x[:, None] == self.v).all(axis=2).astype(float)
            return np.hstack([x, (x[:, None] * x[:, :, None]).reshape(len(x), -1)])

        exact = features(self.v)
        mean = p @ exact
        error = np.sqrt(p @ (exact - mean) ** 2 / len(samples)) + 1 / len(samples)
        return (abs(features(samples).mean(axis=0) - mean) / error).max()


def finite_differences(function, x, step=1e-5):
    gradient = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        change = np.zeros_like(x)
        change[index] = step
        gradient[index] = (function(x + change) - function(x - change)) / (2 * step)
    return gradient


def sigmoid(x):
    return (1 + np.tanh(x / 2)) / 2
