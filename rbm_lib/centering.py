"""Centering: learn as if the energy held (v − μ)ᵀW(h − ν), while storing an ordinary RBM.

Each letter of a centering's name says what one layer's offsets follow: 0 nothing, d the mean under the data, a the
average of the means under the data and the model. The visible layer comes first.
"""

from typing import TYPE_CHECKING

import numpy as np

from .backends import Arrays

if TYPE_CHECKING:
    from .gradients import Gradient
    from .model import RBM

CENTERINGS = ("00", "d0", "dd", "aa")


def initial_offsets(centering: str, model: "RBM", data_mean: np.ndarray) -> Arrays:
    """μ starts at the data's mean and ν at the units' mean with no input. Zeros would break flip invariance."""
    nu = model.hidden.mean(0 * model.hidden.bias)
    return {"visible": data_mean.astype(nu.dtype), "hidden": 0 * nu if centering[1] == "0" else nu}


def slide(centering: str, offsets: Arrays, gradient: "Gradient", sliding: float) -> Arrays:
    """Move the offsets toward their targets by the sliding factor ζ."""
    means = {"visible": gradient.visible_mean, "hidden": gradient.hidden_mean}
    moved = dict(offsets)
    for letter, (side, target) in zip(centering, means.items(), strict=True):
        if letter == "a":  # a bias's gradient is ⟨x⟩_d − ⟨x⟩_m
            target = target - gradient.parameters[f"{side}.bias"] / 2
        if letter != "0":
            moved[side] = offsets[side] + sliding * (target - offsets[side])
    return moved


def center(gradient: Arrays, offsets: Arrays) -> Arrays:
    """The gradient of the centered model: ⟨(v − μ)(h − ν)ᵀ⟩_d − ⟨(v − μ)(h − ν)ᵀ⟩_m for the weights."""
    mu, nu = offsets["visible"][:, None], offsets["hidden"]
    weights = gradient["weights"] - mu * gradient["hidden.bias"] - gradient["visible.bias"][:, None] * nu
    return gradient | {"weights": weights}


def uncenter(step: Arrays, offsets: Arrays) -> Arrays:
    """A step of the centered model as a step of the ordinary one, whose biases are b − Wν and c − Wᵀμ."""
    return step | {
        "visible.bias": step["visible.bias"] - step["weights"] @ offsets["hidden"],
        "hidden.bias": step["hidden.bias"] - offsets["visible"] @ step["weights"],
    }
