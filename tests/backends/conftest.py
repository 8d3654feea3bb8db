"""A stand-in for a card, on torch's fake tensors. benchmarks/gpu.py loads this too, so import nothing else."""

import sys

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

READS = {
    "numpy": lambda x: np.ones(x.shape, str(x.dtype).removeprefix("torch.")),
    "tolist": lambda x: np.ones(x.shape).tolist(),
    "item": lambda x: 1,
    "__float__": lambda x: 1.0,
    "__int__": lambda x: 1,
    "__bool__": lambda x: True,
}


def twin(x, device):
    return torch.empty_strided(x.shape, x.stride(), dtype=x.dtype, device=device)


class Traffic(TorchFunctionMode):
    """Notes each "copy" to the device and each "read" from it, and answers reads with ones."""

    def __init__(self):
        super().__init__()
        self.log, self.parameters = [], []

    def __torch_function__(self, func, types, args=(), kwargs=None):
        name, kwargs = func.__name__, kwargs or {}
        if name in READS:
            self.log.append("read")
            return READS[name](args[0])
        if name == "to" and isinstance(args[1], str):
            if args[0].device.type != args[1]:
                self.log.append("copy" if args[1] == "cuda" else "read")
            return twin(args[0], args[1])
        if name in ("asarray", "as_tensor", "tensor") and "cuda" in str(kwargs.get("device")):
            self.log.append("copy")
            return torch.empty(np.shape(args[0]), dtype=kwargs.get("dtype"), device="cuda")
        if name == "requires_grad_":  # a CPU build aborts in autograd on CUDA, so gradients only get their shapes
            self.parameters.append(args[0])
            return args[0]
        if name == "backward":
            for x in self.parameters:
                x.grad = twin(x, x.device)
            return None
        if name in ("__getitem__", "__setitem__") and args[0].is_cuda:
            # A CPU build cannot index even a fake CUDA tensor, so index a twin. Indices on the host would be copied.
            indices = args[1] if isinstance(args[1], tuple) else (args[1],)
            on_host = any(isinstance(x, torch.Tensor) and not x.is_cuda for x in tree_leaves(args))
            if on_host or any(isinstance(x, list | np.ndarray) for x in indices):
                self.log.append("copy")
            result = func(*tree_map_only(torch.Tensor, lambda x: twin(x, "cpu"), args))
            return None if result is None else twin(result, "cuda")
        return func(*args, **kwargs)


@pytest.fixture
def traffic(monkeypatch):
    for name, module in list(sys.modules.items()):
        if name.startswith("rbm_lib.") and hasattr(module, "check_backend"):
            monkeypatch.setattr(module, "check_backend", lambda backend: None)
    with FakeTensorMode(), Traffic() as mode:
        yield mode.log
