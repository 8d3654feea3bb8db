"""Where compiled kernels take over from the array path. Each function returns None if none applies."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .data import Dataset
    from .state import Run


def trainer(run: "Run", data: "Dataset") -> "tuple[str, Callable[[Run, int], Run]] | None":
    """The name of a kernel for this run, and a function that makes a number of updates with it."""
    return None
