"""Faster ways to the array path's results. Each function returns None where none applies.

`chooser.py` picks a path for a run, `compiled.py` says what the kernels can do, and the rest moves arrays in and out.
"""

from typing import TYPE_CHECKING

from . import compiled
from .chooser import choose
from .compiled import FEW_STEPS, FEW_TERMS, UNIT_TYPES, anneal, log_z, sample, setting_up

if TYPE_CHECKING:
    from ..state import Run
    from ..support.data import Dataset
    from ..support.failures import Advance

__all__ = ["FEW_STEPS", "FEW_TERMS", "UNIT_TYPES", "anneal", "log_z", "sample", "setting_up", "trainer"]


def trainer(run: "Run", data: "Dataset", on_arrays: "Advance | None" = None) -> "tuple[str, Advance] | None":
    """The name of the fastest path for this run, and a function that makes updates on it, or else with `on_arrays`."""
    return choose([compiled.path()], run, data, on_arrays)
