"""Rows with holes, exactly. A hole is a unit that nobody has seen, so it is summed out like a hidden one.

Given h the visible units are independent. A known cell x adds I·x − U(x) to the log-weight of h, and a hole adds its
cumulant Γ(I), which is the log of that weight summed over all that the hole could hold:

    ln w(row, h) = c·h + Σ_known (I·x − U(x)) + Σ_holes Γ(I),        I = b + Wh.

The hidden layer is small enough to list its states. A row of nothing but holes sums to Z, so the model's phase of the
gradient is the data's phase of one more row. Rows are arrays of visible units, with NaN in the holes.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from ...backends import Array, cast, namespace
from ...backends.random import Stream
from ...backends.special import logsumexp
from ...gradients import Gradient
from ...model import RBM
from ...state import Run
from ...support import checks
from ...units import Units


class States:
    """Every state of a model's hidden layer, and what each says about the visible one, which is `Joined`."""

    def __init__(self, model: RBM) -> None:
        self.model, self.xp, W = model, namespace(model.weights), model.weights
        self.h = cast(model.hidden.states(self.xp.arange(int(model.hidden.count_states()), device=W.device)), W)
        self.I = model.visible_input(self.h)
        self.cells = _first_units(model.visible, W)
        self.cumulants = model.visible.cumulant(self.I)

    def log_weights(self, rows: Array) -> Array:
        """ln w for each row and each state."""
        holes = self.xp.isnan(rows)
        x = self.xp.where(holes, 0, rows)
        potentials = self.xp.where(holes, 0, self.model.visible.potential(x)).sum(axis=1, keepdims=True)
        summed_out = cast(holes[:, self.cells], x) @ self.cumulants.T
        return self.h @ self.model.hidden.bias + x @ self.I.T - potentials + summed_out

    def posterior(self, rows: Array) -> Array:
        """p(h | the known cells) for each row and each state."""
        log_w = self.log_weights(rows)
        w = self.xp.exp(self.xp.clip(log_w - self.xp.max(log_w, axis=1, keepdims=True), -60, None))  # no slow underflow
        return w / w.sum(axis=1, keepdims=True)

    def log_probability(self, rows: np.ndarray) -> np.ndarray:
        """ln p(the known cells) of each row."""
        log_z = logsumexp(self.log_weights(np.full((1, rows.shape[1]), np.nan)))
        return np.concatenate([logsumexp(self.log_weights(block)) for block in self._blocks(rows)]) - log_z

    def expected(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The mean, given each row's known cells, of `values`, which has a row for each state."""
        return np.concatenate([self.posterior(block) @ values for block in self._blocks(rows)])

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each row, a state of h given its known cells, and then every visible unit given that state."""
        passed = (self.posterior(x).cumsum(axis=1)[:, :-1] <= rng.random((len(x), 1)) for x in self._blocks(rows))
        chosen = np.concatenate([block.sum(axis=1) for block in passed])
        return self.model.visible.sample(self.I[chosen], 1 - rng.random(rows.shape))

    def _blocks(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        return (rows[block] for block in checks.blocks(len(rows), len(self.h)))


def gradient(run: Run, batch: Array, random: Stream) -> Gradient:
    """The exact gradient of the mean of ln p(known cells), for `train(..., gradient=)`."""
    states, visible = States(run.model), run.model.visible
    xp, h, I = states.xp, states.h, states.I
    rows = xp.concat([batch, xp.full_like(batch[:1], np.nan)])
    share = xp.concat([xp.full_like(batch[:, :1], 1 / len(batch)), xp.full_like(batch[:1, :1], -1)])
    q, holes = share * states.posterior(rows), xp.isnan(rows)
    x, in_holes, means = xp.where(holes, 0, rows), q.T @ cast(holes, q), visible.mean(I)

    pull = q.T @ x + in_holes * means  # ∂/∂I in each state: a known cell counts as itself, and a hole as its mean
    found = {"weights": pull.T @ h, "visible.bias": pull.sum(axis=0), "hidden.bias": q.sum(axis=0) @ h}
    of_known = visible.potential_gradient(x)
    for name, of_holes in visible.cumulant_gradient(I).items():  # the learned variances
        own = _part(visible, name)
        known = xp.where(holes[:, own], 0, share * of_known[name])
        found[f"visible.{name}"] = (in_holes[:, own] * of_holes).sum(axis=0) - known.sum(axis=0)
    return Gradient(found, found["visible.bias"] - q[-1] @ means, found["hidden.bias"] - q[-1] @ h, run.chains)


def _first_units(layer: Units, reference: Array) -> Array:
    """Each cell's first unit. The numbers are made where `reference` lives, and not copied there."""
    xp, alike = namespace(reference), groupby(np.unique(layer.groups(), return_counts=True)[1].tolist())
    widths = xp.concat([xp.full((len([*cells]),), width, device=reference.device) for width, cells in alike])
    return widths.cumsum(0) - widths


def _part(joined: Any, name: str) -> slice:
    """The units that an array such as "0.log_variance" belongs to."""
    return joined.columns[int(name.partition(".")[0])]
