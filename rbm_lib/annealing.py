"""Annealed importance sampling (Neal 2001; Salakhutdinov and Murray 2008) and its reverse (Burda et al. 2015).

Both walk through the machines with energy β·E + (1 − β)·E₀, where the base machine E₀ has no weights and so a known Z.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from . import fast_paths
from .backends import Array, check_backend, double, like, to_backend
from .backends.random import Purpose, Stream
from .backends.special import logsumexp
from .likelihood import log_weights
from .model import RBM
from .sampling import gibbs_step, independent
from .support import checks
from .support.data import moments
from .support.inputs import check_data, check_energy, check_normalisable, check_rows, on_host
from .support.progress import progress
from .units import Units


@dataclass(frozen=True, eq=False)
class Estimate:
    """An estimate of ln Z."""

    log_z: float  # the estimate of ln Z, in nats
    interval: tuple[float, float]  # 95%, judged by the weights' spread alone: too narrow if the run was too short
    log_weights: np.ndarray  # one per chain; their exponentials average to Z (forward) or to 1/Z (reverse)
    model: RBM  # the model whose Z it is

    @property
    def effective_chains(self) -> float:
        """(Σw)² / Σw²: how many of the chains carry the estimate."""
        return float(np.exp(2 * logsumexp(self.log_weights) - logsumexp(2 * self.log_weights)))

    def log_likelihood(self, data: Any) -> float:
        """The mean of −F(v) − ln Z over the rows of `data`, with this estimate for ln Z."""
        table = check_data(self.model.visible, data, states=True)
        return float(log_weights(self.model.map(double), table).mean()) - self.log_z

    def __repr__(self) -> str:
        return f"Estimate(log_z={self.log_z:.3f}, interval=({self.interval[0]:.3f}, {self.interval[1]:.3f}))"


def ais(
    model: RBM,
    data: Any = None,
    chains: int = 100,
    steps: int = 10_000,
    seed: int = 0,
    *,
    backend: str = "numpy",
    kernels: bool = True,
) -> Estimate:
    """Estimate ln Z by annealing from the base to the model. Too few `steps` tend to make it too low.

    The base's visible layer is fitted to `data`, which is far better, or else it is the model's own.
    """
    checks.instance("model", model, RBM, "run.model")
    model, chains = on_host(model), checks.whole_number("chains", chains, least=2)
    base = _base(model, data, chains, steps, seed, backend)
    v = independent(base.visible, chains, Stream(seed, Purpose.START))
    climb = anneal(model, base, v, np.linspace(0, 1, int(steps) + 1), seed, backend, kernels)
    return _estimate(model, climb + _base_log_z(base), sign=1)


def reverse_ais(
    model: RBM,
    start: Any,
    data: Any = None,
    steps: int = 10_000,
    seed: int = 0,
    *,
    backend: str = "numpy",
    kernels: bool = True,
) -> Estimate:
    """Estimate ln Z by melting one chain from each row of `start` down to the base.

    If the rows are samples of the model, too few `steps` tend to make it too high, so with `ais` it brackets ln Z.
    If they are test data, `log_weights − F(start)` is the estimate of each row's ln p(v) known as RAISE. It
    tends to be low, but like `ais` it can miss a deep valley far from the data, so their agreement is no proof.
    """
    checks.instance("model", model, RBM, "run.model")
    model = on_host(model)
    v = check_rows(model.visible, start, "start", model.weights.dtype, states=True)
    base = _base(model, data, checks.whole_number("The number of rows in start", len(v), least=2), steps, seed, backend)
    v = gibbs_step(model, model.hidden_input(v), Stream(seed, Purpose.START))
    descent = anneal(model, base, v, np.linspace(1, 0, int(steps) + 1), seed, backend, kernels)
    return _estimate(model, descent - _base_log_z(base), sign=-1)


def anneal(model: RBM, base: RBM, v: Array, betas: np.ndarray, seed: int, backend: str, kernels: bool) -> np.ndarray:
    """Each chain's log weight: at every change of β add the change in −F(v), then take a Gibbs step."""
    model, base = model.to(backend), base.to(backend)
    v, total = like(v, model.weights), 0.0
    if kernels and (found := fast_paths.anneal(model, base, v, betas, seed)) is not None:
        return found
    after = between(model, base, float(betas[0]))
    with progress(len(betas) - 1, "annealing") as advance:
        for step, (old, new) in enumerate(pairwise(map(float, betas))):
            before, after = after, between(model, base, new)
            v, gain = anneal_step(before, after, old, new, v, Stream(seed, Purpose.ANNEAL, step))
            total += gain
            advance(1)
    return to_backend(total, "numpy")


def between(model: RBM, base: RBM, beta: float) -> RBM:
    """The machine at β, except that its weights stay unscaled: it is cheaper to scale the inputs."""
    return RBM(model.weights, model.visible.mix(base.visible, beta), model.hidden.mix(base.hidden, beta))


def anneal_step(before: RBM, after: RBM, old: float, new: float, v: Array, random: Stream) -> tuple[Array, Array]:
    """As β goes from `old` to `new`: the chains after a Gibbs step, and the change in −F(v) before it."""
    vW = v @ after.weights
    I = new * vW + after.hidden.bias
    gain = double(after.log_weight(v, I)) - double(before.log_weight(v, old * vW + before.hidden.bias))
    return after.visible.draw(after.visible_input(new * after.hidden.draw(I, random)), random), gain


def _base(model: RBM, data: Any, chains: int, steps: int, seed: int, backend: str) -> RBM:
    checks.whole_number("steps", steps, most=checks.MAX_ANNEALING_STEPS)
    checks.whole_number("seed", seed, least=0)
    checks.chains_fit(chains, *model.weights.shape)
    check_backend(backend)
    check_energy(model, "AIS")
    check_normalisable(model)
    visible = model.visible if data is None else model.visible.fit(*moments(check_data(model.visible, data)))
    hidden: Units = model.hidden.replace({"bias": 0 * model.hidden.bias})
    return RBM(0 * model.weights, visible, hidden).astype(model.weights.dtype)


def _base_log_z(base: RBM) -> float:
    base = base.map(double)
    return float(sum(layer.cumulant(layer.bias).sum() for layer in (base.visible, base.hidden)))


def _estimate(model: RBM, log_w: np.ndarray, sign: int) -> Estimate:
    log_mean = float(logsumexp(log_w)) - math.log(len(log_w))
    error = 1.96 * float(np.exp(log_w - log_mean).std(ddof=1)) / math.sqrt(len(log_w))
    return Estimate(sign * log_mean, (sign * log_mean - error, sign * log_mean + error), log_w, model)
