"""Faster ways to the array path's results. Each function returns None where none applies.

`chooser.py` picks a path for a run. `replay/` is the path for a card. `compiled.py` says what the kernels can do, and
the rest moves arrays in and out of them.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..backends import Array
from . import compiled, replay
from .chooser import choose
from .compiled import FEW_STEPS, FEW_TERMS, UNIT_TYPES, log_z, setting_up
from .replay import sample_with

if TYPE_CHECKING:
    from ..model import RBM
    from ..state import Run
    from ..support.data import Dataset
    from ..support.failures import Advance

__all__ = ["FEW_STEPS", "FEW_TERMS", "UNIT_TYPES", "anneal", "log_z", "sample", "sample_with", "setting_up", "trainer"]


def trainer(run: "Run", data: "Dataset", on_arrays: "Advance | None" = None) -> "tuple[str, Advance] | None":
    """The name of the fastest path for this run, and a function that makes updates on it, or else with `on_arrays`."""
    return choose([compiled.path(), replay.path()], run, data, on_arrays)


def sample(
    model: "RBM", v: Array, kept: Array | None, steps: int, seed: int, *, often: bool = False
) -> np.ndarray | None:
    """The chains `v` after some Gibbs steps, in which the `kept` units stay as they are."""
    if isinstance(v, np.ndarray):
        return compiled.sample(model, v, kept, steps, seed, often=often)
    return replay.sample(model, v, kept, steps, seed)


def anneal(model: "RBM", base: "RBM", v: Array, betas: np.ndarray, seed: int) -> np.ndarray | None:
    """The log weights of `annealing.anneal`."""
    return (compiled if isinstance(v, np.ndarray) else replay).anneal(model, base, v, betas, seed)
