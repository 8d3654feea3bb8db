"""Restricted Boltzmann machines, small enough to read.

>>> data = datasets.bars_and_stripes(3)
>>> run = train(RBM.for_data(data, hidden=Bernoulli(4)), data, sampler=PT(), updates=5000)
>>> run.model.log_likelihood(data)
"""

import importlib
import sys
from typing import Any

from . import datasets, mixing
from .annealing import Estimate, ais, reverse_ais
from .gradients import exact_gradient
from .model import RBM, load
from .optimizers import SGD, Adam
from .penalties import L1, L2, L1x, SparsityTarget
from .samplers import CD, FPCD, PCD, PT
from .schedules import Geometric, Linear, Steps
from .state import Run, Settings
from .stopping import EarlyStopping
from .support import moved as _moved
from .support.data import Dataset
from .support.run_files import load_run
from .training import DivergenceError, train
from .units import Bernoulli, Binomial, DoubleReLU, Gaussian, Joined, NoisyReLU, ReLU, Softmax, Spin, Units

__version__ = "0.2.0"

__all__ = [
    "CD", "FPCD", "L1", "L2", "PCD", "PT", "RBM", "SGD", "Adam", "Bernoulli", "Binomial", "Dataset", "DivergenceError",
    "DoubleReLU", "EarlyStopping", "Estimate", "Gaussian", "Geometric", "Joined", "L1x", "Linear", "NoisyReLU", "ReLU",
    "Run", "Settings", "Softmax", "SparsityTarget", "Spin", "Steps", "Units", "ais", "datasets", "exact_gradient",
    "load", "load_run", "mixing", "reverse_ais", "train",
]  # fmt: skip

# These need scikit-learn and torch, which are optional and slow to import.
_OPTIONAL = {"RBMTransformer": ".applications.estimator", "RBMModule": ".applications.torch_layer"}

sys.meta_path.append(_moved.Aliases())


def __getattr__(name: str) -> Any:
    if name in _OPTIONAL:
        return getattr(importlib.import_module(_OPTIONAL[name], __name__), name)
    if f"{__name__}.{name}" in _moved.HOMES:
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
