"""A rival of the ratings RBM: an autoencoder that is trained by backpropagation on the ratings that exist."""

from typing import Any

import numpy as np

from ..backends import Array, check_backend, namespace, to_backend
from ..backends.special import expit as sigmoid
from ..support import checks
from . import limits
from .sparse_rows import as_ratings

__all__ = ["fill_in"]

BIAS_DECAY = 5.0
"""The penalty on each user's and film's bias, as in `baselines.factorisation_rmse`."""


def fill_in(
    known: Any,
    hidden: int = 50,
    decay: float = 30.0,
    updates: int = 100,
    learning_rate: float = 0.01,
    seed: int = 0,
    backend: str = "numpy",
) -> np.ndarray:
    """A dense table of predicted stars, from one layer of sigmoid units between a row and its reconstruction.

    Input and target are what the users' and films' biases leave of the ratings, with 0 in the gaps. Adam lowers half
    the squared error at the known ratings, plus `decay` times half the squared weights. Each update takes every row.
    """
    check_backend(backend)
    table, hidden = as_ratings(known, "known"), checks.whole_number("hidden", hidden, most=limits.UNITS)
    decay, learning_rate = checks.number("decay", decay), checks.number("learning_rate", learning_rate)
    updates, (users, films) = checks.whole_number("updates", updates), table.shape
    if not table.nnz:
        raise ValueError("known holds only zeros, which mean 'not rated'. Give it some ratings.")
    size = 40 * (users * films + (users + films) * hidden)
    checks.fits_in_memory(f"A dense table of {users:,} × {films:,}", size, "Use fewer rows or columns.")
    stars = table.toarray().astype(np.float32)
    seen, base = stars > 0, _biases(stars)
    x, rng = seen * (stars - base), np.random.default_rng(checks.whole_number("seed", seed, least=0))
    start = [rng.normal(0, 0.01, (films, hidden)), np.zeros(hidden), rng.normal(0, 0.01, (hidden, films))]
    parameters = [to_backend(part.astype(np.float32), backend) for part in [*start, np.zeros(films)]]
    _descend(parameters, to_backend(x, backend), to_backend(seen, backend), decay, updates, learning_rate)
    up, c, down, b = (to_backend(part, "numpy") for part in parameters)
    return np.clip(base + sigmoid(x @ up + c) @ down + b, 0.5, 5)


def _descend(parameters: list[Array], x: Array, seen: Array, decay: float, updates: int, learning_rate: float) -> None:
    """Adam, in place, at a rate that falls to zero over the second half."""
    xp = namespace(x)
    means, squares = ([xp.zeros_like(part) for part in parameters] for _ in range(2))
    for t in range(1, updates + 1):
        rate = learning_rate * min(1, 2 * (updates + 1 - t) / updates)
        for part, g, mean, square in zip(
            parameters, _gradient(parameters, x, seen, decay), means, squares, strict=True
        ):
            mean += 0.1 * (g - mean)
            square += 0.001 * (g * g - square)
            part -= rate * mean / (1 - 0.9**t) / (xp.sqrt(square / (1 - 0.999**t)) + 1e-8)


def _biases(stars: np.ndarray) -> np.ndarray:
    """The mean + a bias for each user + one for each film, by alternating least squares."""
    seen = stars > 0
    mean, user = stars[seen].mean(), np.zeros((len(stars), 1))
    for _ in range(10):
        film = (seen * (stars - mean - user)).sum(axis=0) / (BIAS_DECAY + seen.sum(axis=0))
        user = ((seen * (stars - mean - film)).sum(axis=1) / (BIAS_DECAY + seen.sum(axis=1)))[:, None]
    return (mean + user + film).astype(stars.dtype)


def _gradient(parameters: list[Array], x: Array, seen: Array, decay: float) -> list[Array]:
    """Backpropagation. A gap has no error, so it sends nothing back."""
    up, c, down, b = parameters
    h = sigmoid(x @ up + c)
    error = seen * (h @ down + b - x)
    back = error @ down.T * h * (1 - h)
    return [x.T @ back + decay * up, back.sum(axis=0), h.T @ error + decay * down, error.sum(axis=0) + BIAS_DECAY * b]
