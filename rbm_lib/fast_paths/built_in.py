"""The library's own types, which are all that a faster path can know: a reader's code may do anything."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from ..schedules import Geometric, Linear, Setting, Steps
from ..units import Units
from .chooser import anything, one_of

if TYPE_CHECKING:
    from ..model import RBM


def settings() -> dict[str, Callable[[Any], bool]]:
    """A test for each setting that every path implements. A path adds its back end, and narrows what it must."""
    from ..gradients import sampled_gradient
    from ..optimizers import SGD, Adam
    from ..penalties import L1, L2, L1x, SparsityTarget
    from ..samplers import CD, FPCD, PCD, PT

    is_penalty = one_of({L1: "strength", L2: "strength", L1x: "strength x", SparsityTarget: "strength target decay"})
    any_value = ("learning_rate", "batch_size", "weight_decay", "momentum", "sliding", "dropout", "seed")
    return dict.fromkeys(any_value, anything) | {
        "kernels": bool,
        "gradient": lambda gradient: gradient is sampled_gradient,
        "centering": lambda centering: centering in ("00", "d0", "dd", "aa"),
        "sampler": one_of({CD: "k", PCD: "k chains", FPCD: "k chains boost fast_decay", PT: "k chains temperatures"}),
        "optimizer": one_of({SGD: "", Adam: "beta1 beta2 epsilon"}),
        "penalties": lambda given: all(map(is_penalty, given)),
    }


def is_made_of(model: "RBM", types: Collection[type]) -> bool:
    """Are its layers, and any parts of them, of exactly these types, with no method swapped out?"""
    from ..model import RBM

    def known(layer: Units) -> bool:
        is_whole = type(layer) in types and not any(map(callable, vars(layer).values()))
        return is_whole and all(map(known, getattr(layer, "parts", ())))

    return type(model) is RBM and known(model.visible) and known(model.hidden)


def values_from(setting: Setting, first: int, count: int) -> Any:
    """A setting's values at `count` updates from `first` on, or the one number that it is."""
    if not callable(setting):
        return setting
    if type(setting) in (Steps, Linear, Geometric):
        return setting(np.arange(first, first + count))  # type: ignore[arg-type]
    return [float(setting(t)) for t in range(first, first + count)]
