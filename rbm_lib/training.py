"""The one training loop."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from . import centering, fast_paths
from .backends import Arrays, namespace
from .backends.random import Purpose, Stream
from .data import Dataset
from .gradients import dropout_gradient
from .history import Recorder
from .model import RBM
from .preparation import count_updates, prepare
from .progress import progress
from .schedules import value_at
from .state import Run

CHUNK_SECONDS = 0.05
"""Updates run in chunks of about this long. Between two, the loop checks, records and can be stopped.

That costs a pass over the weights, so a large model's chunks are up to twenty times as long.
"""


class DivergenceError(FloatingPointError):
    """The parameters stopped being finite at `update`. `run` is the run just before."""

    def __init__(self, run: Run) -> None:
        self.run, self.update = run, run.update + 1
        rate = value_at(run.settings.learning_rate, run.update)
        super().__init__(
            f"Training diverged at update {self.update}: the parameters are no longer finite. Try a learning rate "
            f"below {rate:g}, less momentum or some weight decay, and standardise real-valued data."
        )

    def __reduce__(self) -> tuple[type, tuple[Run]]:
        return type(self), (self.run,)


def update(run: Run, data: Dataset) -> Run:
    """One update: a batch, its gradient, the penalties, a step."""
    model, settings, t = run.model, run.settings, run.update
    batch = data.batch(t, settings.batch_size, settings.seed, model.weights)
    estimate = dropout_gradient if settings.dropout else settings.gradient
    found = estimate(run, batch, Stream(settings.seed, Purpose.UPDATE, t))

    gradient = dict(found.parameters)
    penalty_memory: Arrays = {}
    for penalty in settings.all_penalties:
        pull, memory = penalty.apply(model.weights, found, run.penalty_memory)
        gradient |= {name: gradient[name] - x for name, x in pull.items()}
        penalty_memory |= memory

    offsets = run.offsets
    if offsets:
        offsets = centering.slide(settings.centering, offsets, found, settings.sliding)
        gradient = centering.center(gradient, offsets)
    rate, momentum = value_at(settings.learning_rate, t), value_at(settings.momentum, t)
    step, optimizer_memory = settings.optimizer.step(gradient, run.optimizer_memory, rate, momentum)
    if offsets:
        step = centering.uncenter(step, offsets)

    old = model.arrays()
    model = model.replace({name: old[name] + change for name, change in step.items()})
    return run.replace(
        model=RBM(model.weights, model.visible.constrained(), model.hidden.constrained()),
        update=t + 1,
        chains=settings.sampler.follow(found.chains, step, t),
        offsets=offsets,
        optimizer_memory=optimizer_memory,
        penalty_memory=penalty_memory,
        step=step,
    )


def train(
    start: RBM | Run, data: Any, *, updates: int | None = None, epochs: int | None = None, **settings: Any
) -> Run:
    """Train a model, or go on with a run, for a number of `updates` or `epochs`. No argument is changed.

    The other keywords are the fields of `Settings`: sampler, learning_rate, weight_decay, momentum, centering,
    batch_size, seed, backend and more. A run keeps its settings, except for those given again.
    An interrupt returns the work so far, with `run.interrupted` set.
    """
    run, rows = prepare(start, data, settings)
    end = run.update + count_updates(updates, epochs, rows.batches_per_epoch(run.settings.batch_size))
    recorder = Recorder(run, rows, end)

    def on_arrays(run: Run, count: int) -> Run:
        for _ in range(count):
            run = update(run, rows)
        return run

    path, advance = fast_paths.trainer(run, rows) or (f"{run.settings.backend} arrays", on_arrays)
    run, chunk = run.replace(path=path, interrupted=False).to(run.settings.backend), 1
    seconds = CHUNK_SECONDS * min(20, max(1, run.model.visible.n * run.model.hidden.n / 2**18))
    try:
        with progress(end - run.update, "training") as report, np.errstate(all="ignore"):
            recorder.record(run)
            while run.update < end:
                count, began = min(chunk, recorder.next_record - run.update), time.perf_counter()
                after = advance(run, count)
                if not _is_finite(after.model):
                    raise DivergenceError(recorder.finish(_last_finite(run, advance, count)))
                run, chunk = after, max(1, int(count * min(16, seconds / (time.perf_counter() - began))))
                recorder.record(run)
                report(count)
    except KeyboardInterrupt:
        warnings.warn(f"Interrupted after update {run.update}. Pass the run to train() to go on.", stacklevel=2)
        run = run.replace(interrupted=True)
    return recorder.finish(run)


def _is_finite(model: RBM) -> bool:
    return all(namespace(x).isfinite(x).all() for x in model.arrays().values())


def _last_finite(run: Run, advance: Callable[[Run, int], Run], count: int) -> Run:
    """Bisect a chunk that failed. The random numbers depend only on the update, so it fails the same way."""
    while count > 1:
        half = advance(run, count // 2)
        run, count = (half, count - count // 2) if _is_finite(half.model) else (run, count // 2)
    return run
