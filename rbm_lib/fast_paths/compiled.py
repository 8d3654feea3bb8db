"""What the compiled kernels can do. Each function returns None if no kernel applies.

Kernels know the built-in types only, so any subclass runs on arrays. numba is imported when a kernel is first needed.
"""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np

from ..kernels import Unavailable
from ..support.data import Dataset, Table
from ..support.progress import notice
from ..units import Bernoulli, Binomial, Gaussian, NoisyReLU, ReLU, Softmax, Units
from . import built_in
from .chooser import Path

if TYPE_CHECKING:
    from ..model import RBM
    from ..state import Run

UNIT_TYPES = (Bernoulli, Binomial, Gaussian, ReLU, NoisyReLU, Softmax)  # in the order of the kernels' codes

FEW_STEPS, FEW_TERMS = 200, 2**22
"""Shorter walks and smaller sums end on arrays before a kernel would have loaded."""

_failures: list[Exception] = []  # once a kernel has failed to build, none is tried again


@cache
def path() -> Path:
    """The training kernel, and the settings that it implements."""
    from ..penalties import L1x

    known = built_in.settings()
    implements = known | {
        "backend": lambda backend: backend == "numpy",
        "sampler": lambda given: known["sampler"](given) and isinstance(getattr(given, "temperatures", 1), int),
        "penalties": lambda given: known["penalties"](given) and sum(type(x) is L1x for x in given) <= 1,
    }
    return Path("compiled kernel", implements, _trainer)


def _trainer(run: "Run", data: Dataset) -> "Callable[[Run, int], Run | None] | None":
    if type(data) is not Table or not _known(run.model) or (kernel := _call("training", "Trainer", run, data)) is None:
        return None
    return partial(_unless_unavailable, kernel)


def setting_up() -> AbstractContextManager[None]:
    """For the few products that come before training: they must leave the other cores free for the kernel."""
    return import_module("..kernels.threads", __package__).blas_asleep() if can_compile() else nullcontext()


def sample(
    model: "RBM", v: np.ndarray, kept: np.ndarray | None, steps: int, seed: int, *, often: bool = False
) -> np.ndarray | None:
    """The chains `v` after some Gibbs steps, in which the `kept` units stay as they are.

    A walk that is made `often` repays the kernel's loading even if it is short.
    """
    if steps < (FEW_STEPS // 16 if often else FEW_STEPS) or not _known(model):
        return None
    return _call("walks", "sample", model, v, kept, steps, seed)


def anneal(model: "RBM", base: "RBM", v: np.ndarray, betas: np.ndarray, seed: int) -> np.ndarray | None:
    """The log weights of `annealing.anneal`, for a base whose hidden layer is the model's without its bias."""
    if len(betas) <= FEW_STEPS or not (_known(model) and _known(base)) or type(model.hidden) is Softmax:
        return None
    expected = model.hidden.arrays() | {"bias": 0 * model.hidden.bias}
    if not all(np.array_equal(x, expected.get(name, ())) for name, x in base.hidden.arrays().items()):
        return None
    return _call("walks", "anneal", model, base, v, betas, seed)


def log_z(model: "RBM") -> float | None:
    """ln Z by listing the visible states of a float64 model."""
    if model.visible.count_states() * model.hidden.n < FEW_TERMS or not isinstance(model.weights, np.ndarray):
        return None
    if not _known(model) or type(model.hidden) not in (Bernoulli, Binomial):
        return None
    return _call("enumeration", "log_z", model)


def _call(module: str, function: str, *arguments: Any) -> Any:
    """Call a function of this package, whose import is the first thing that a changed numba can break."""

    def call() -> Any:
        try:
            found = import_module(f".{module}", __package__)
        except Exception as error:
            raise Unavailable from error
        return getattr(found, function)(*arguments)

    return _unless_unavailable(call)


def _unless_unavailable(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return None if _failures else function(*arguments)
    except Unavailable as error:
        _failures.append(error)
        cause = f"{type(error.__cause__).__name__}: {error.__cause__}".splitlines()[0]
        notice(
            f"The fast kernels cannot be built with this numba ({cause}), so the work runs on arrays, which is slower. "
            "Upgrade rbm_lib, or install an older numba."
        )
        return None


@cache
def can_compile() -> bool:
    """Is numba there and switched on, with the packages that the kernels need?"""
    return os.environ.get("NUMBA_DISABLE_JIT", "0") == "0" and all(map(find_spec, ("numba", "scipy", "threadpoolctl")))


def _known(model: "RBM") -> bool:
    """Is it made of built-in types, in one NumPy number type, with no method or list of trained arrays swapped out?"""

    def trains_as_usual(layer: Units) -> bool:
        return layer.trained == (("bias", "log_variance") if getattr(layer, "learn_variance", False) else ("bias",))

    if not (can_compile() and built_in.is_made_of(model, UNIT_TYPES)):
        return False
    if not (trains_as_usual(model.visible) and trains_as_usual(model.hidden)):
        return False
    return {x.dtype for x in model.arrays().values()} in ({np.dtype(np.float32)}, {np.dtype(np.float64)})
