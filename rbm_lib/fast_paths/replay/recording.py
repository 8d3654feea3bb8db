"""A job's step, tied to buffers that never move, so that it can be recorded and run again."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from ...backends import Array, Arrays
from ...backends.random import Stream
from . import graphs, tables
from .jobs import Job

MOST_CALLS = 20_000
"""A step of more calls to torch, which takes a k of some hundreds, is not recorded."""

UNROLL, UNROLLED_CALLS = 8, 2000
"""A graph holds up to so many steps, as far as they fit in so many calls."""

TABLE_STEPS, TABLE_ENTRIES = 1024, 2**22
"""The tables hold up to so many steps, as far as they fit in so many numbers, and are then filled again."""


class Cost(NamedTuple):
    """What one step takes."""

    calls: int  # to torch
    draws: int  # from its stream
    numbers: int  # in all those draws


class _TooLong(Exception):
    pass


class _CountedStream(Stream):
    numbers = 0

    def _bits(self, count: int, reference: Array) -> Array:
        self.numbers += count
        return super()._bits(count, reference)


class _CountedCalls(TorchFunctionMode):
    calls = 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.calls += function.__name__ != "__get__"  # such as x.shape
        if self.calls > MOST_CALLS:
            raise _TooLong
        return function(*args, **kwargs or {})


def cost_of(job: Job, state: Arrays) -> Cost | None:
    """Found by making a step. None if that is too long to record."""
    row = {name: x[0].to(job.model.weights.device) for name, x in job.tables(job.steps[:1]).items()}
    random = _CountedStream(job.seed)
    try:
        with _CountedCalls() as counted:
            job.step(state | job.fixed | row, random, False)
    except _TooLong:
        return None
    return Cost(counted.calls, random.draws, random.numbers)


class Recording:
    """Makes a job's steps from any state that is shaped like the first."""

    def __init__(self, job: Job, state: Arrays, cost: Cost, fused: bool) -> None:
        self.job, self.cost, self.fused, self.device = job, cost, fused, job.model.weights.device
        self.seconds = {"compile": 0.0, "capture": 0.0, "check": 0.0}
        self.unroll = max(1, min(UNROLL, UNROLLED_CALLS // cost.calls, (job.short_every or UNROLL + 1) - 1))
        self.counter = torch.zeros(1, dtype=torch.int64, device=self.device)
        self.state, first = _copies(state), self._tables(job.steps[:1])
        self.length = max(self.unroll, min(TABLE_STEPS, TABLE_ENTRIES // sum(x.numel() for x in first.values())))
        self.tables = {name: x.to(self.device)[[0] * self.length] for name, x in first.items()}
        row = {name: x[0].clone() for name, x in self.tables.items()}

        self.results: dict[bool, Arrays] = {}  # what a step gives beyond the next state
        self.steps: dict[bool, Callable[..., None]] = {}
        for short in (False, True) if job.short_every else (False,):
            found = job.step(self.state | job.fixed | row, tables.TableStream(row["keys"]), short)
            self.results[short] = _copies({name: x for name, x in found.items() if name not in state})
            buffers = self.results[short] | self.state | job.fixed
            self.steps[short] = _in_place(job, [*buffers, *row], len(self.results[short]), short)
            if fused:
                with self.timing("compile"):
                    self.steps[short] = graphs.fuse(self.steps[short], [*buffers.values(), *row.values()])
            self.steps[short] = partial(self.steps[short], *buffers.values())

        kinds = sorted({(short, 1) for short in self.steps} | {(False, self.unroll)})
        works = [partial(_run, self.steps[short], count, self.counter, self.tables) for short, count in kinds]
        with self.timing("capture"):
            self.graphs = dict(zip(kinds, graphs.capture(works, self.device), strict=True))

    def fits(self, state: Arrays) -> bool:
        """Is it shaped like the recorded state? A run's first update may add to it."""
        return {name: x.shape for name, x in state.items()} == {name: x.shape for name, x in self.state.items()}

    def advance(self, state: Arrays, steps: range) -> Arrays:
        """The arrays after these steps. They are copies, so any earlier result can be gone on from again."""
        for name, x in self.state.items():
            x.copy_(state[name])
        for first in range(0, len(steps), self.length):
            self._replay(steps[first : first + self.length])
        found = _copies(self.state | self.results[self.job.is_short(steps[-1])])
        self.wait()
        return found

    def wait(self) -> None:
        """Wait for the card, by reading from it."""
        self.counter.item()

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Add the time of a block to `seconds`."""
        began = time.perf_counter()
        yield
        self.wait()
        self.seconds[stage] += time.perf_counter() - began

    def _tables(self, steps: range) -> Arrays:
        keys = tables.keys(self.job.seed, self.job.purpose, np.arange(steps.start, steps.stop), self.cost.draws)
        return self.job.tables(steps) | {"keys": keys}

    def _replay(self, steps: range) -> None:
        for name, x in self._tables(steps).items():
            self.tables[name][: len(steps)].copy_(x)
        self.counter.zero_()
        t, every = steps.start, self.job.short_every
        while t < steps.stop:
            alike = min(steps.stop - t, every - 1 - t % every if every else self.unroll)
            count = self.unroll if alike >= self.unroll else 1
            self.graphs[self.job.is_short(t), count]()
            t += count


def _copies(arrays: Arrays) -> Arrays:
    return {name: x.clone(memory_format=torch.contiguous_format) for name, x in arrays.items()}


def _in_place(job: Job, names: list[str], unread: int, short: bool) -> Callable[..., None]:
    """The job's step as a function of bare tensors, into which it writes. It does not read the first few."""

    def step(*tensors: torch.Tensor) -> None:
        buffers = dict(zip(names, tensors, strict=True))
        given = {name: buffers[name] for name in names[unread:]}
        for name, x in job.step(given, tables.TableStream(given["keys"]), short).items():
            if x is not buffers[name]:
                buffers[name].copy_(x)

    return step


def _run(step: Callable[..., None], count: int, counter: torch.Tensor, columns: Arrays) -> None:
    """Some steps from the counter on. It stays out of the compiled step, where a wrong index would stop the card."""
    places = (counter + torch.arange(count, device=counter.device)) % len(columns["keys"])
    rows = [x.index_select(0, places) for x in columns.values()]
    for place in range(count):
        step(*(x[place] for x in rows))
    counter.add_(count)
