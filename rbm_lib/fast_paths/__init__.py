"""Where compiled kernels take over from the array path. Each function returns None if no kernel applies.

Kernels know the built-in types only, so any subclass runs on arrays. numba is imported when a kernel is first needed.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from ..units import Bernoulli, Binomial, Gaussian, NoisyReLU, ReLU, Softmax

if TYPE_CHECKING:
    from ..data import Dataset
    from ..model import RBM
    from ..state import Run

UNIT_TYPES = (Bernoulli, Binomial, Gaussian, ReLU, NoisyReLU, Softmax)  # in the order of the kernels' codes

FEW_STEPS, FEW_TERMS = 200, 2**22
"""Shorter walks and smaller sums end on arrays before a kernel would have loaded."""


def trainer(run: "Run", data: "Dataset") -> "tuple[str, Callable[[Run, int], Run]] | None":
    """The name of a kernel for this run, and a function that makes a number of updates with it."""
    from ..data import Table

    if not (run.settings.kernels and run.settings.backend == "numpy" and type(data) is Table and _known(run.model)):
        return None
    if not _known_settings(run):
        return None
    from .training import Trainer

    return "compiled kernel", Trainer(run, data)


def sample(model: "RBM", v: np.ndarray, kept: np.ndarray | None, steps: int, seed: int) -> np.ndarray | None:
    """The chains `v` after some Gibbs steps, in which the `kept` units stay as they are."""
    if steps < FEW_STEPS or not _known(model):
        return None
    from . import walks

    return walks.sample(model, v, kept, steps, seed)


def anneal(model: "RBM", base: "RBM", v: np.ndarray, betas: np.ndarray, seed: int) -> np.ndarray | None:
    """The log weights of `annealing.anneal`, for a base whose hidden layer is the model's without its bias."""
    if len(betas) <= FEW_STEPS or not (_known(model) and _known(base)) or type(model.hidden) is Softmax:
        return None
    expected = model.hidden.arrays() | {"bias": 0 * model.hidden.bias}
    if not all(np.array_equal(x, expected.get(name, ())) for name, x in base.hidden.arrays().items()):
        return None
    from . import walks

    return walks.anneal(model, base, v, betas, seed)


def log_z(model: "RBM") -> float | None:
    """ln Z by listing the visible states of a float64 model."""
    if model.visible.count_states() * model.hidden.n < FEW_TERMS or not isinstance(model.weights, np.ndarray):
        return None
    if not _known(model) or type(model.hidden) not in (Bernoulli, Binomial):
        return None
    from . import enumeration

    return enumeration.log_z(model)


def _known(model: "RBM") -> bool:
    """Are both layers built-in types, with no method or list of trained arrays changed on the instance?"""
    from ..model import RBM

    dtypes = {x.dtype.name for x in model.arrays().values()}
    return (
        type(model) is RBM
        and dtypes in ({"float32"}, {"float64"})
        and all(
            type(layer) in UNIT_TYPES
            and not any(map(callable, vars(layer).values()))
            and layer.trained == (("bias", "log_variance") if getattr(layer, "learn_variance", False) else ("bias",))
            for layer in (model.visible, model.hidden)
        )
    )


def _known_settings(run: "Run") -> bool:
    from ..gradients import sampled_gradient
    from ..optimizers import SGD, Adam
    from ..penalties import L1, L2, L1x, SparsityTarget
    from ..samplers import CD, FPCD, PCD, PT

    settings, penalties = run.settings, [type(penalty) for penalty in run.settings.penalties]
    return (
        settings.gradient is sampled_gradient
        and type(settings.sampler) in (CD, PCD, FPCD, PT)
        and type(settings.optimizer) in (SGD, Adam)
        and set(penalties) <= {L1, L2, L1x, SparsityTarget}
        and penalties.count(L1x) <= 1
    )
