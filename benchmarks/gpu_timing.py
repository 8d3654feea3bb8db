"""The contenders of gpu.py, and how one is timed."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks import peers
from rbm_lib import PCD, RBM, train
from rbm_lib.fast_paths import replay
from rbm_lib.fast_paths.replay import driver
from rbm_lib.support.progress import on_notice

DEFAULT, NUMPY, ARRAYS, CAPTURED, FUSED = "the default", "NumPy arrays", "torch arrays", "replay", "fused replay"
STAGES = ("compile", "capture", "check")


@dataclass
class Contender:
    """Work that makes a given number of steps, from arrays on the host to a result on the host."""

    work: Callable[[int], Any]
    unit: int = 1  # its steps come in multiples of this
    least: int = 4  # and are at least so many
    path: str | None = None  # the kind of replay that must serve it
    steps: int = 0  # in each timed call
    times: list[float] = field(default_factory=list)  # of each timed call, in milliseconds a step
    stages: dict[str, float] = field(default_factory=dict)  # the first call's seconds to compile, capture and check
    result: Any = None
    failure: str = ""

    def warm_up(self, seconds: float, steps: int | None) -> None:
        """After a call that loads and compiles, time one of so many steps, or else of about so many seconds."""
        taken = self._call(self.least)
        taken = self._call(steps or self.steps * seconds / taken)
        while steps is None and taken < seconds / 2:
            taken = self._call(self.steps * seconds / taken)
        self.times.append(1000 * taken / self.steps)

    def time(self) -> None:
        """Time one more call."""
        self.times.append(1000 * self._call(self.steps) / self.steps)

    def _call(self, steps: float) -> float:
        if self.failure:
            return math.inf
        self.steps, heard = self.unit * math.ceil(max(steps, self.least) / self.unit), list[str]()
        driver.latest.clear()
        with on_notice(heard.append):
            began = time.perf_counter()
            self.result = self.work(self.steps)  # reading the result back waits for the device
            taken = time.perf_counter() - began
        if driver.latest.get("path") != self.path:
            self.failure = " ".join(text for text in heard if "failed" in text) or "It took another path."
            return math.inf
        stages = {name: driver.latest[name] for name in STAGES if self.path}
        self.stages = self.stages or stages
        return taken - sum(stages.values())


def race(contenders: dict[str, Contender], repeats: int, seconds: float, steps: int | None) -> None:
    """Time each of them so often, taking turns."""
    for contender in contenders.values():
        contender.warm_up(seconds, steps)
    for _ in range(repeats - 1):
        for contender in contenders.values():
            contender.time()


def ours(call: Callable[..., Any], way: str, backend: str, unit: int = 1, least: int = 4) -> Contender:
    """`call(steps, backend=, kernels=)` in one of the library's ways. `backend` is where torch computes."""

    def work(steps: int) -> Any:
        with _replaying(backend, way == FUSED):
            where = "numpy" if way in (DEFAULT, NUMPY) else backend
            return call(steps, backend=where, kernels=way not in (NUMPY, ARRAYS))

    return Contender(work, unit, least, way if way in (CAPTURED, FUSED) else None)


@contextmanager
def _replaying(backend: str, fused: bool) -> Iterator[None]:
    with patch.multiple(replay, BACKEND=backend, FEW_STEPS=1), patch.dict(os.environ, RBM_FUSE=str(int(fused))):
        yield


def training(start: RBM, data: np.ndarray, batch: int) -> Callable[..., RBM]:
    """PCD-1 with a plain step and no history, as a call for `ours`."""
    settings: dict[str, Any] = {"sampler": PCD(), "batch_size": batch, "learning_rate": peers.RATE, "likelihood": False}
    return lambda updates, **way: train(start, data, updates=updates, record_every=updates, **settings, **way).model


def plain_torch(start: RBM, data: np.ndarray, batch: int, updates: int, device: str) -> RBM:
    """PCD-1 as one would write it by hand. Like `train`, it begins and ends with arrays on the host."""
    W, b, c = (torch.tensor(x, device=device) for x in (start.weights, start.visible.bias, start.hidden.bias))
    rows, generator = torch.as_tensor(data, device=device), torch.Generator(device).manual_seed(0)
    h_model = torch.sigmoid(rows[:batch] @ W + c)
    for update in range(updates):
        place = update % (len(rows) // batch)
        if place == 0:
            order = torch.randperm(len(rows), generator=generator, device=device)
        v_data = rows[order[place * batch : (place + 1) * batch]]
        h_data = torch.sigmoid(v_data @ W + c)
        h = torch.bernoulli(h_model, generator=generator)
        v_model = torch.bernoulli(torch.sigmoid(h @ W.T + b), generator=generator)
        h_model = torch.sigmoid(v_model @ W + c)
        W += peers.RATE / batch * (v_data.T @ h_data - v_model.T @ h_model)
        b += peers.RATE * (v_data - v_model).mean(0)
        c += peers.RATE * (h_data - h_model).mean(0)
    return RBM.from_arrays(W.cpu(), b.cpu(), c.cpu())
