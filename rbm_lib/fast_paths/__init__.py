"""Where compiled kernels take over from the array path. Each function returns None if no kernel applies.

Kernels know the built-in types only, so any subclass runs on arrays. numba is imported when a kernel is first needed.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..units import Bernoulli, Binomial, Gaussian, NoisyReLU, ReLU, Softmax

if TYPE_CHECKING:
    from ..data import Dataset
    from ..model import RBM
    from ..state import Run

UNIT_TYPES = (Bernoulli, Binomial, Gaussian, ReLU, NoisyReLU, Softmax)  # in the order of the kernels' codes


def trainer(run: "Run", data: "Dataset") -> "tuple[str, Callable[[Run, int], Run]] | None":
    """The name of a kernel for this run, and a function that makes a number of updates with it."""
    from ..data import Table

    if not (run.settings.kernels and run.settings.backend == "numpy" and type(data) is Table and _known(run.model)):
        return None
    if not _known_settings(run) or run.model.weights.size > 2**15:
        return None
    from .training import Trainer

    return "compiled kernel", Trainer(run, data)


def _known(model: "RBM") -> bool:
    """Are both layers built-in types, with no method or list of trained arrays changed on the instance?"""
    from ..model import RBM

    return type(model) is RBM and all(
        type(layer) in UNIT_TYPES
        and not any(map(callable, vars(layer).values()))
        and layer.trained == (("bias", "log_variance") if getattr(layer, "learn_variance", False) else ("bias",))
        for layer in (model.visible, model.hidden)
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
