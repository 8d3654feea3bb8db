"""Special functions for NumPy arrays and torch tensors, accurate far into the tails."""

import math
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from . import Array, cast, double, namespace, to_backend

TAIL = 30.0
"""Below −TAIL the cut normal switches to its tail expansions: Φ underflows near −37."""


def _special(name: str, x: Array) -> Array:
    return _on_host(name)(x) if namespace(x) is np else getattr(namespace(x).special, name)(x)


@cache
def _on_host(name: str) -> Any:
    """SciPy's function. A GPU machine may have only torch, whose function then stands in."""
    try:
        import scipy.special
    except ImportError:
        return lambda x: _special(name, to_backend(np.asarray(x), "torch")).numpy()
    return getattr(scipy.special, name)


def sigmoid(x: Array) -> Array:
    """1 / (1 + exp(−x))."""
    if namespace(x) is not np:
        return x.sigmoid()
    with np.errstate(over="ignore"):  # several times faster than SciPy's expit
        return 1 / (1 + np.exp(-x))


def expit(x: Array) -> Array:
    """SciPy's sigmoid, which on NumPy rounds differently from `sigmoid`."""
    return _special("expit", x)


def softplus(x: Array) -> Array:
    """ln(1 + exp(x)), without overflow."""
    if namespace(x) is not np:  # autograd would give the formula below a slope of 1 at x = 0
        return x.logaddexp(x.new_zeros(()))
    return np.clip(x, 0.0, None) + np.log1p(np.exp(-abs(x)))


def logsumexp(x: Array) -> Array:
    """ln Σ exp(x) along the last axis, without overflow."""
    xp = namespace(x)
    top = xp.max(x, axis=-1)
    return top + xp.log(xp.sum(xp.exp(x - top[..., None]), axis=-1))


def log_gamma(x: Array) -> Array:
    """ln (x − 1)!"""
    return _special("gammaln", x)


@cache
def log_choose(n: int) -> tuple[float, ...]:
    """ln C(n, k) for k from 0 to n, each from the exact whole number."""
    return tuple(map(math.log, accumulate(range(n), lambda ways, k: ways * (n - k) // (k + 1), initial=1)))


def normal_cdf(x: Array) -> Array:
    """Φ(x)."""
    return _special("erfc", -x / math.sqrt(2)) / 2


def normal_quantile(u: Array) -> Array:
    """Φ⁻¹(u)."""
    return _special("ndtri", u)


def cut_normal_cumulant(x: Array) -> Array:
    """ln ∫₀^∞ exp(xh − h²/2) dh = x²/2 + ln Φ(x) + ln(2π)/2."""
    xp, z = namespace(x), double(x)
    below = xp.log(_special("erfcx", -xp.clip(z, None, TAIL) / math.sqrt(2)) / 2)
    return cast(xp.where(z < TAIL, below, z * z / 2) + math.log(2 * math.pi) / 2, x)


def cut_normal_mean(x: Array) -> Array:
    """The mean of N(x, 1) cut at zero: x + φ(x)/Φ(x). Far below zero the two terms cancel, so a series takes over."""
    xp, z = namespace(x), double(x)
    direct = z + math.sqrt(2 / math.pi) / _special("erfcx", -xp.clip(z, -TAIL, TAIL) / math.sqrt(2))
    r = -1 / xp.clip(z, None, -TAIL)
    series = r * (1 + r * r * (-2 + r * r * (10 + r * r * (-74 + r * r * 706))))
    return cast(xp.where(z > -TAIL, direct, series), x)


def cut_normal_sample(x: Array, u: Array) -> Array:
    """The value that N(x, 1) cut at zero exceeds with probability `u`."""
    xp, z, u = namespace(x), double(x), double(u)
    direct = z - normal_quantile(u * normal_cdf(xp.clip(z, -TAIL, None)))
    a = -xp.clip(z, None, -TAIL)
    rate, e = a + 1 / a, -xp.log(u)  # in the tail, −ln u = rate·h + h²/2 up to terms in 1/a⁴
    tail = 2 * e / (rate + xp.sqrt(rate * rate + 2 * e))
    return cast(xp.clip(xp.where(z > -TAIL, direct, tail), 0.0, None), x)
