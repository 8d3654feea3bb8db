"""On a card, the array path's own step is recorded once, as a CUDA graph, and then replayed without Python.

Whatever changes from step to step (rows, random keys, rates, β) lies in tables on the card, and is read at a counter.
This file says what replay takes on, and imports no torch. Each function returns None for the rest.

`jobs.py` puts training, sampling and annealing in one shape, `tables.py` makes their tables, `recording.py` runs them,
`graphs.py` talks to CUDA and the compiler, `check.py` compares with plain steps, and `driver.py` falls back.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ...backends import Array, Arrays, backend_of, to_backend
from ...support.data import Dataset, Table
from ...units import Bernoulli, Binomial, DoubleReLU, Gaussian, Joined, NoisyReLU, ReLU, Softmax, Spin
from .. import built_in
from ..chooser import Path

if TYPE_CHECKING:
    from ...model import RBM
    from ...samplers import Sampler
    from ...state import Run

NAME = "replay"

UNIT_TYPES = (Bernoulli, Binomial, DoubleReLU, Gaussian, Joined, NoisyReLU, ReLU, Softmax, Spin)

BACKEND = "cuda"
"""Tests and benchmarks set this to "torch", where the same step runs from the same tables, uncaptured."""

FEW_STEPS = 200
"""Recording and checking make some fifty plain steps, which a shorter job would hardly win back."""


@cache
def path() -> Path:
    """Replay, and the settings that it implements."""
    own = {"backend": lambda backend: backend == BACKEND, "sampler": _is_steady}
    return Path(NAME, built_in.settings() | own, _trainer)


def _trainer(run: "Run", data: Dataset) -> "Callable[[Run, int], Run | None] | None":
    if type(data) is not Table or data.on_backend is None or not _takes(run.model, data.on_backend, run.remaining):
        return None
    from .driver import Trainer

    return Trainer(data)


def sample(model: "RBM", v: Array, kept: Array | None, steps: int, seed: int) -> np.ndarray | None:
    """The chains `v` after some Gibbs steps, in which the `kept` units stay as they are."""
    if not _takes(model, v, steps):
        return None
    from . import driver, jobs

    end = driver.walk(jobs.Gibbs(model, kept, steps, seed), {"chains/visible": v}, "sampling")
    return None if end is None else to_backend(end["chains/visible"], "numpy")


def sample_with(sampler: "Sampler", model: "RBM", chains: Arrays, steps: int, seed: int) -> Array | None:
    """A sampler's samples, after some steps from `chains`."""
    if not (_is_steady(sampler) and _takes(model, chains["visible"], steps)):
        return None
    from . import driver, jobs

    end = driver.walk(jobs.Sampling(sampler, model, steps, seed), jobs.flat(chains=chains), "sampling")
    return None if end is None else sampler.read(jobs.part(end, "chains"))[0].clone()


def anneal(model: "RBM", base: "RBM", v: Array, betas: np.ndarray, seed: int) -> np.ndarray | None:
    """The log weights of `annealing.anneal`."""
    if not (_takes(model, v, len(betas) - 1) and built_in.is_made_of(base, UNIT_TYPES)):
        return None
    from . import driver, jobs

    start = {"chains/visible": v, "total": v.new_zeros(len(v)).double()}
    end = driver.walk(jobs.Annealing(model, base, v, betas, seed), start, "annealing")
    return None if end is None else to_backend(end["total"], "numpy")


def _takes(model: "RBM", x: Array, steps: int) -> bool:
    return backend_of(x) == BACKEND and steps >= FEW_STEPS and built_in.is_made_of(model, UNIT_TYPES)


def _is_steady(sampler: Any) -> bool:
    """Is it built in, and free of schedules? A graph would keep their first values for ever."""
    return built_in.settings()["sampler"](sampler) and not any(map(callable, vars(sampler).values()))
