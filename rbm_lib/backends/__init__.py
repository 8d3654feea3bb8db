"""Where arrays live: NumPy, torch on the CPU, or torch on a CUDA card.

The core is written once, with NumPy's names: `xp = namespace(x)` gives the functions that suit `x`.
"""

import os
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""A NumPy array or a torch tensor."""

Arrays: TypeAlias = dict[str, Array]

BACKENDS = ("numpy", "torch", "cuda")


def namespace(x: Array) -> Any:
    """The module of array functions for `x`."""
    if not hasattr(x, "is_cuda"):
        return np
    from . import torch_api

    return torch_api


def backend_of(x: Array) -> str:
    """The back end on which `x` lives."""
    return "numpy" if namespace(x) is np else "cuda" if x.is_cuda else "torch"


def check_backend(backend: str) -> None:
    """Refuse a back end that this machine cannot run."""
    if backend not in BACKENDS:
        raise ValueError(f"Unknown backend {backend!r}. Choose one of {', '.join(map(repr, BACKENDS))}.")
    if backend == "numpy":
        return
    try:
        import torch
    except ImportError as error:
        raise RuntimeError(
            f"backend={backend!r} needs PyTorch, which is not installed. Install torch, or use backend='numpy'."
        ) from error
    if backend == "cuda" and not torch.cuda.is_available():
        cause = "finds no CUDA card" if torch.version.cuda else "was built without CUDA"
        raise RuntimeError(
            f"backend='cuda' is not available: this PyTorch {cause}. Use backend='numpy' or 'torch' here; "
            "on a machine with an NVIDIA card, set up with `python run.py --cuda`."
        )


def chosen_backend() -> str:
    """The back end that the environment variable RBM_BACKEND names, or "numpy". The chapters ask; `train` does not."""
    backend = os.environ.get("RBM_BACKEND") or "numpy"
    try:
        check_backend(backend)
    except (ValueError, RuntimeError) as error:
        raise type(error)(f"The environment variable RBM_BACKEND is {backend!r}. {error}") from None
    return backend


def native(x: np.ndarray) -> np.ndarray:
    """`x` as compiled code assumes it: aligned, in the machine's byte order, and with True stored as the byte 1."""
    if x.dtype == bool and x.view(np.uint8).max(initial=0) > 1:  # Pillow stores 255
        return np.asarray(x.view(np.uint8) != 0)
    return x if x.dtype.isnative and x.flags.aligned else x.astype(x.dtype.newbyteorder("="))


def to_backend(x: Array, backend: str) -> Array:
    """`x` on the given back end, sharing its memory where that is possible."""
    if backend == "numpy":
        return x.detach().cpu().numpy() if hasattr(x, "is_cuda") else x
    import torch

    if isinstance(x, np.ndarray):
        x = np.require(native(x), requirements=["C", "W"])
        x = torch.from_numpy(x.copy() if min(x.strides, default=0) < 0 else x)  # one reversed row counts as C-ordered
    return x.to("cuda" if backend == "cuda" else "cpu")


class Resident:
    """A fixed array of the host's. It goes to a device when it is first needed there, and stays."""

    def __init__(self, array: np.ndarray) -> None:
        self.copies: Arrays = {"numpy": array}

    def beside(self, reference: Array) -> Array:
        """The array, in its own number type, where `reference` lives."""
        if (backend := backend_of(reference)) not in self.copies:
            self.copies[backend] = to_backend(self.copies["numpy"], backend)
        return self.copies[backend]

    def __reduce__(self) -> tuple[type, tuple[np.ndarray]]:
        return Resident, (self.copies["numpy"],)  # a pickle must open on a machine without the device


def like(values: Any, reference: Array) -> Array:
    """Host values as an array with the type and device of `reference`."""
    if isinstance(values, np.ndarray) and namespace(reference) is not np:
        values = to_backend(values, "torch")
    return namespace(reference).asarray(values, dtype=reference.dtype, device=reference.device)


def cast(x: Array, reference: Array) -> Array:
    """`x` with the number type of `reference`."""
    return namespace(x).astype(x, reference.dtype, copy=False)


def double(x: Array) -> Array:
    """`x` in float64."""
    xp = namespace(x)
    return xp.astype(x, xp.float64, copy=False)
