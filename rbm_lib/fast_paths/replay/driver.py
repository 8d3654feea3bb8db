"""Choosing between a fused recording, a plain one and none, and going on when one fails."""

import os
import textwrap
import time
from collections.abc import Callable
from typing import Any

import torch

from ...backends import Arrays
from ...state import Run
from ...support.data import Table
from ...support.progress import notice, progress
from ...training import CHUNK_SECONDS, update
from . import NAME, check
from .jobs import Job, Training
from .recording import Cost, Recording, cost_of

FUSE_STEPS, FUSE_NUMBERS = 100_000, 2**21
"""Compiling is taken to be repaid by so many steps. A step counts once more for every so many numbers that it draws.

The choice never depends on a clock, so that the same call takes the same path and gives the same result.
"""

FUSE_CALLS = 2000
"""A longer step would take minutes to compile."""

latest: dict[str, Any] = {}
"""Of the last recording to pass its check: its "path", and its seconds to "compile", "capture" and "check"."""


class Trainer:
    """Call it with a run and the most updates to make. From its first failure on, it answers None."""

    def __init__(self, data: Table) -> None:
        self.data = data
        self.job: Training | None = None
        self.recording: Recording | None = None

    def __call__(self, run: Run, count: int) -> Run | None:
        if self.job is None:
            self.job = Training(run, self.data)
            self.recording = _record(self.job, self.job.state(update(run, self.data)))
        if self.recording is None:
            return None
        state, run = self.job.state(run), run.replace(path=_name(self.recording))
        if not self.recording.fits(state):
            return update(run, self.data)
        found = _or_none(self.recording.advance, state, range(run.update, run.update + count))
        if found is None:
            self.recording = None
            return None
        return self.job.with_arrays(run, found, run.update + count)


def walk(job: Job, state: Arrays, label: str) -> Arrays | None:
    """The state after all the job's steps, which go in chunks so that they can be stopped."""
    if (recording := _record(job, state)) is None:
        return None
    steps, chunk = job.steps, 1
    with progress(len(steps), label) as advance:
        while steps:
            now, steps, began = steps[:chunk], steps[chunk:], time.perf_counter()
            if (state := _or_none(recording.advance, state, now)) is None:
                return None
            chunk = max(1, int(chunk * min(16, CHUNK_SECONDS / (time.perf_counter() - began))))
            advance(len(now))
    return state


def _record(job: Job, state: Arrays) -> Recording | None:
    if (cost := _or_none(cost_of, job, state)) is None:
        return None
    if _repays_fusing(job, cost):
        notice("Compiling a fused step for this long job. This can take a minute.")
        fused = _or_none(_checked, job, state, cost, True, failure="Fusing failed ({}), so the work goes on unfused.")
        if fused is not None:
            return fused
    return _or_none(_checked, job, state, cost, False)


def _repays_fusing(job: Job, cost: Cost) -> bool:
    if (asked := os.environ.get("RBM_FUSE")) in ("0", "1"):
        return asked == "1"
    return cost.calls <= FUSE_CALLS and len(job.steps) * (1 + cost.numbers / FUSE_NUMBERS) >= FUSE_STEPS


def _checked(job: Job, state: Arrays, cost: Cost, fused: bool) -> Recording | None:
    recording = Recording(job, state, cost, fused)
    with recording.timing("check"):
        if not check.passes(recording, state):
            return None
    latest.update(recording.seconds, path=_name(recording))
    return recording


def _name(recording: Recording) -> str:
    return f"fused {NAME}" if recording.fused else NAME


def _or_none(
    function: Callable[..., Any],
    *arguments: Any,
    failure: str = "Replay failed ({}), so the work goes on with plain steps, which is slower. Nothing is lost.",
) -> Any:
    try:
        with torch.no_grad():
            return function(*arguments)
    except Exception as error:
        notice(failure.format(textwrap.shorten(f"{type(error).__name__}: {error}", 300)))
        return None
