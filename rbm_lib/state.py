"""What a training run is: its settings, and everything that it needs to go on as if never stopped."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import checks
from .backends import Arrays, check_backend, to_backend
from .centering import CENTERINGS
from .gradients import GradientFunction, sampled_gradient
from .model import RBM
from .optimizers import SGD, Optimizer
from .penalties import L2, Penalty
from .samplers import CD, Sampler
from .schedules import Setting, values_to_check


@dataclass(frozen=True)
class Settings:
    """The keyword arguments of `train`."""

    learning_rate: Setting  # η; by default at most the smaller of the two layers' `learning_rate`
    batch_size: int  # by default 100, or all the rows if there are fewer
    sampler: Sampler = field(default_factory=CD)
    weight_decay: float = 0.0  # λ
    momentum: Setting = 0.0  # α
    centering: str = "00"
    sliding: float = 0.01  # ζ
    penalties: Sequence[Penalty] = ()
    dropout: float = 0.0
    optimizer: Optimizer = field(default_factory=SGD)
    gradient: GradientFunction = sampled_gradient
    seed: int = 0
    backend: str = "numpy"
    kernels: bool = True  # False keeps to the array path
    monitors: Mapping[str, Callable[["Run"], Any]] = field(default_factory=dict)  # each adds a curve to the history
    likelihood: bool | None = None  # record the exact log-likelihood? By default, if that is cheap
    record_every: int | None = None  # by default, about a hundred records a call

    def __post_init__(self) -> None:
        for rate in values_to_check(self.learning_rate):
            checks.number("learning_rate", rate)
        for momentum in values_to_check(self.momentum):
            if checks.number("momentum", momentum, below=1) and not isinstance(self.optimizer, SGD):
                raise ValueError("momentum belongs to SGD. Leave it out: Adam has its own, called beta1.")
        checks.number_field(self, "weight_decay")
        checks.number_field(self, "sliding", most=1)
        checks.number_field(self, "dropout", below=1)
        checks.whole_number("batch_size", self.batch_size)
        checks.whole_number("seed", self.seed, least=0)
        if self.record_every is not None:
            checks.whole_number("record_every", self.record_every)
        checks.choice("centering", self.centering, CENTERINGS)
        checks.instance("sampler", self.sampler, Sampler, "PCD(k=1)")
        checks.instance("optimizer", self.optimizer, Optimizer, "Adam()")
        checks.instance("penalties", self.penalties, Sequence, "[L1(1e-4)]")
        for penalty in self.penalties:
            checks.instance("Each penalty", penalty, Penalty, "L1(1e-4)")
        if not callable(self.gradient):
            raise TypeError("gradient must be a function of (run, batch, random), such as exact_gradient.")
        if not isinstance(self.monitors, Mapping) or not all(map(callable, self.monitors.values())):
            raise TypeError(
                'monitors maps names to functions of the run: {"top": lambda run: run.model.weights.max()}.'
            )
        if "update" in self.monitors:
            raise ValueError('The history already has a curve named "update". Give the monitor another name.')
        check_backend(self.backend)

    @property
    def all_penalties(self) -> Sequence[Penalty]:
        return [*self.penalties, L2(self.weight_decay)] if self.weight_decay else self.penalties


@dataclass(frozen=True, eq=False)
class Run:
    """The result of `train`. Pass it back to `train` to go on."""

    model: RBM
    settings: Settings
    update: int = 0  # updates made so far; with the seed, it fixes the place in the epoch and the random numbers
    chains: Arrays = field(default_factory=dict)  # the sampler's
    offsets: Arrays = field(default_factory=dict)  # centering's μ ("visible") and ν ("hidden")
    optimizer_memory: Arrays = field(default_factory=dict)
    penalty_memory: Arrays = field(default_factory=dict)
    step: Arrays = field(default_factory=dict)  # the last update's change to each parameter
    history: dict[str, np.ndarray] = field(default_factory=dict)  # curves of equal length, against "update"
    path: str = ""  # which code made the updates
    interrupted: bool = False

    def replace(self, **changes: Any) -> "Run":
        return Run(**vars(self) | changes)

    def to(self, backend: str) -> "Run":
        """The run with its arrays on another back end."""
        names = ("chains", "offsets", "optimizer_memory", "penalty_memory", "step")
        moved = {name: {key: to_backend(x, backend) for key, x in getattr(self, name).items()} for name in names}
        return self.replace(model=self.model.to(backend), **moved)

    def __repr__(self) -> str:
        text = f"{self.model!r}, {self.update:,} updates of {self.settings.sampler!r} on {self.path}"
        if "log_likelihood" in self.history:
            label = "log-likelihood" if self.model.has_energy else "proxy log-likelihood"
            text += f", {label} {self.history['log_likelihood'][-1]:.3f}"
        return f"Run({text}{', interrupted' * self.interrupted})"
