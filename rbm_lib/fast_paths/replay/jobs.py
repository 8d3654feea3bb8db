"""Training, sampling and annealing in the one shape that can be recorded. Each step is the lesson's own function."""

import dataclasses
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch

from ...annealing import anneal_step, between
from ...backends import Array, Arrays, cast
from ...backends.random import Purpose, Stream
from ...gradients import Gradient, contrast, statistics
from ...model import RBM
from ...samplers import CD, Sampler
from ...sampling import clamped_step
from ...state import STATE, Run
from ...support.data import Table
from ...training import learn, update
from ..built_in import values_from
from . import tables


def flat(**parts: Arrays) -> Arrays:
    """Several dicts of arrays as one, with names such as "model/weights"."""
    return {f"{prefix}/{name}": x for prefix, arrays in parts.items() for name, x in arrays.items()}


def part(arrays: Arrays, prefix: str) -> Arrays:
    """One of the dicts that went into `flat`."""
    return {name.partition("/")[2]: x for name, x in arrays.items() if name.startswith(f"{prefix}/")}


class Job(ABC):
    """Steps that differ only in the contents of their arrays."""

    short_every = 0  # every so many steps, one has a short batch, and so a graph of its own

    def __init__(self, model: RBM, steps: range, seed: int, purpose: Purpose, fixed: Arrays) -> None:
        self.model, self.steps, self.seed, self.purpose = model, steps, seed, purpose
        self.fixed = fixed  # what every step reads and none changes
        self.terms: dict[str, float] = {}  # for an array that adds up differences of large terms, their size

    def tables(self, steps: range) -> Arrays:
        """What these steps need besides their random keys, with a row for each."""
        return {}

    def is_short(self, t: int) -> bool:
        """Has step `t` a short batch?"""
        return bool(self.short_every) and (t + 1) % self.short_every == 0

    @abstractmethod
    def step(self, given: Arrays, random: Stream, short: bool) -> Arrays:
        """The next state, and any other results. `given` has the state, the fixed arrays and a row of each table."""

    def plain(self, state: Arrays, t: int, drawn: Arrays) -> Arrays:
        """Step `t` as the array path makes it, but with any `drawn` chains in place of its own."""
        return self.step(state | self.fixed, Stream(self.seed, self.purpose, t), False) | drawn


class Gibbs(Job):
    """`sampling.sample`, free or clamped."""

    def __init__(self, model: RBM, kept: Array | None, steps: int, seed: int) -> None:
        fixed = flat(model=model.arrays()) | ({} if kept is None else {"kept": kept})
        super().__init__(model, range(steps), seed, Purpose.SAMPLE, fixed)

    def step(self, given: Arrays, random: Stream, short: bool) -> Arrays:
        model = self.model.replace(part(given, "model"))
        return {"chains/visible": clamped_step(model, given["chains/visible"], given.get("kept"), random)}


class Sampling(Job):
    """`sampling.sample` with a sampler."""

    def __init__(self, sampler: Sampler, model: RBM, steps: int, seed: int) -> None:
        super().__init__(model, range(steps), seed, Purpose.SAMPLE, flat(model=model.arrays()))
        self.sampler = sampler

    def step(self, given: Arrays, random: Stream, short: bool) -> Arrays:
        model = self.model.replace(part(given, "model"))
        return flat(chains=self.sampler.advance(model, part(given, "chains"), None, 0, random))


class Annealing(Job):
    """`annealing.anneal`."""

    def __init__(self, model: RBM, base: RBM, v: Array, betas: np.ndarray, seed: int) -> None:
        fixed = flat(model=model.arrays(), base=base.arrays())
        super().__init__(model, range(len(betas) - 1), seed, Purpose.ANNEAL, fixed)
        self.base, self.betas = base, betas
        self.terms["total"] = max(
            sum(model.weights.shape), *(float(x.log_weight(v).abs().max()) for x in (model, base))
        )

    def tables(self, steps: range) -> Arrays:
        betas = self.betas[steps.start : steps.stop + 1]
        return {"betas": torch.from_numpy(np.stack([betas[:-1], betas[1:]], axis=1, dtype=float))}

    def step(self, given: Arrays, random: Stream, short: bool) -> Arrays:
        model, base = self.model.replace(part(given, "model")), self.base.replace(part(given, "base"))
        old, new = given["betas"][0], given["betas"][1]
        before, after = between(model, base, old), between(model, base, new)
        v, gain = anneal_step(before, after, old, new, given["chains/visible"], random)
        return {"chains/visible": v, "total": given["total"] + gain}

    def plain(self, state: Arrays, t: int, drawn: Arrays) -> Arrays:
        return super().plain(state | {"betas": self.betas[t : t + 2].tolist()}, t, drawn)


class Training(Job):
    """`training.update`, for the updates that `run` has still to make."""

    def __init__(self, run: Run, data: Table) -> None:
        steps = range(run.update, run.update + run.remaining)
        super().__init__(run.model, steps, run.settings.seed, Purpose.UPDATE, {"data": data.on_backend})
        self.run, self.data, self.settings = run, data, run.settings
        self.last_batch = len(data) % run.settings.batch_size
        self.short_every = data.batches_per_epoch(run.settings.batch_size) if self.last_batch else 0

    def state(self, run: Run) -> Arrays:
        """What the next update reads of a run. CD starts its chains anew."""
        unread = ("step/", "chains/") if type(self.settings.sampler) is CD else "step/"
        return {name: x for name, x in _arrays(run).items() if not name.startswith(unread)}

    def with_arrays(self, run: Run, arrays: Arrays, update: int) -> Run:
        """The run as it is after so many updates, when it has these arrays."""
        model = run.model.replace(part(arrays, "model"))
        return run.replace(update=update, model=model, **{name: part(arrays, name) for name in STATE})

    def tables(self, steps: range) -> Arrays:
        settings, values = self.settings, np.empty((len(steps), 2))
        for column, setting in enumerate((settings.learning_rate, settings.momentum)):
            values[:, column] = values_from(setting, steps.start, len(steps))
        rows = tables.batches(len(self.data), settings.batch_size, self.seed, steps, self.model.weights.device)
        return {"rows": rows, "values": torch.from_numpy(values)}

    def step(self, given: Arrays, random: Stream, short: bool) -> Arrays:
        run, settings, values = self.with_arrays(self.run, given, 0), self.settings, given["values"]
        batch = cast(given["data"][given["rows"][: self.last_batch] if short else given["rows"]], run.model.weights)
        momentum: Any = _Unread(values[1]) if callable(settings.momentum) else float(settings.momentum)
        return _arrays(learn(run, batch, random, values[0], momentum))

    def plain(self, state: Arrays, t: int, drawn: Arrays) -> Arrays:
        def from_drawn(run: Run, batch: Array, random: Stream) -> Gradient:
            chains = run.chains | part(drawn, "chains")
            negative = statistics(run.model, *run.settings.sampler.read(chains))
            return contrast(statistics(run.model, batch), negative, chains)

        settings = dataclasses.replace(self.settings, gradient=from_drawn) if drawn else self.settings
        return _arrays(update(self.with_arrays(self.run, state, t).replace(settings=settings), self.data))


def _arrays(run: Run) -> Arrays:
    return flat(model=run.model.arrays(), **{name: getattr(run, name) for name in STATE})


class _Unread:
    """A factor on the card. It counts as true, where a tensor would be read back to answer `if momentum`."""

    def __init__(self, value: Array) -> None:
        self.value = value

    def __mul__(self, x: Array) -> Array:
        return self.value * x
