"""The one training loop."""

import os
import time
import warnings
from typing import Any

import numpy as np

from . import centering, fast_paths
from .backends import Array, Arrays
from .backends.random import Purpose, Stream
from .gradients import dropout_gradient
from .model import RBM
from .schedules import value_at
from .state import Run
from .support import failures
from .support.checkpoints import Checkpoints
from .support.data import Dataset
from .support.failures import DivergenceError
from .support.history import Recorder, Stop
from .support.preparation import count_updates, prepare
from .support.progress import Cancelled, progress

CHUNK_SECONDS = 0.05
"""Updates run in chunks of about this long. Between two, the loop checks, records and can be stopped.

That costs a pass over the weights, so a large model's chunks are up to twenty times as long.
"""


def update(run: Run, data: Dataset) -> Run:
    """One update. Its number fixes its batch, its random numbers, and the values of any schedules."""
    settings, t = run.settings, run.update
    batch = data.batch(t, settings.batch_size, settings.seed, run.model.weights)
    rate, momentum = value_at(settings.learning_rate, t), value_at(settings.momentum, t)
    return learn(run, batch, Stream(settings.seed, Purpose.UPDATE, t), rate, momentum)


def learn(run: Run, batch: Array, random: Stream, rate: float, momentum: float) -> Run:
    """Learn from one batch: its gradient, the penalties, a step."""
    model, settings, t = run.model, run.settings, run.update
    estimate = dropout_gradient if settings.dropout else settings.gradient
    found = estimate(run, batch, random)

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
    start: RBM | Run,
    data: Any,
    *,
    updates: int | None = None,
    epochs: int | None = None,
    stop: Stop | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Run:
    """Train a model, or go on with a run, for a number of `updates` or `epochs`. No argument is changed.

    `stop(run)` is asked at each record, and ends training by answering True; `EarlyStopping` is one such rule.
    The run is saved to the file `checkpoint` now and then, at an interrupt and at the end.
    The other keywords are the fields of `Settings`: sampler, learning_rate, weight_decay, momentum, centering,
    batch_size, seed, backend and more. A run keeps its settings, except for those given again.
    An interrupt returns the work so far, with `run.interrupted` set. An error carries it as `error.run`.
    """
    run = train_quietly(start, data, updates=updates, epochs=epochs, stop=stop, checkpoint=checkpoint, **settings)
    if run.interrupted:
        warnings.warn(f"Interrupted after update {run.update}. Pass the run to train() to go on.", stacklevel=2)
    return run


def train_quietly(
    start: RBM | Run,
    data: Any,
    *,
    updates: int | None = None,
    epochs: int | None = None,
    stop: Stop | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Run:
    """The loop of `train`, which applications share. It leaves it to its caller to report an interrupt."""
    with fast_paths.setting_up():
        run, rows = prepare(start, data, settings)
    first = run.update
    end = first + count_updates(updates, epochs, rows.batches_per_epoch(run.settings.batch_size))
    recorder, checkpoints = Recorder(run, rows, end, stop), Checkpoints(checkpoint, run)
    is_sound = failures.soundness(run.model)
    seconds = CHUNK_SECONDS * min(20, max(1, run.model.visible.n * run.model.hidden.n / 2**18))

    def on_arrays(run: Run, count: int) -> Run:
        run, deadline = run.replace(path=f"{run.settings.backend} arrays"), time.perf_counter() + 4 * seconds
        for _ in range(count):
            run = update(run, rows)
            if time.perf_counter() > deadline:  # a schedule of k can make updates slower all at once
                break
        return run

    run = recorder.begin(run)
    path, advance = fast_paths.trainer(run, rows, on_arrays) or (f"{run.settings.backend} arrays", on_arrays)
    run, chunk, count = run.replace(path=path).to(run.settings.backend), 1, 0
    try:
        with progress(end - first, "training") as report, np.errstate(all="ignore"):
            run = recorder.record(run)
            while run.remaining:
                count, began = min(chunk, recorder.next_record - run.update), time.perf_counter()
                after = advance(run, count)
                if not is_sound(after.model):
                    break
                run, made, count = after, after.update - run.update, 0
                chunk = max(1, int(made * min(16, seconds / (time.perf_counter() - began))))
                run = recorder.record(run)
                checkpoints.offer(recorder.so_far, run)
                report(made)
    except KeyboardInterrupt:
        return checkpoints.save(recorder.finish(run.replace(interrupted=True)))
    except Exception as error:
        if run.update > first and not isinstance(error, Cancelled):
            failures.keep(recorder.finish(failures.last_sound(run, advance, count, is_sound)), error)
        raise
    if run.remaining:
        raise DivergenceError(recorder.finish(failures.last_sound(run, advance, count, is_sound)))
    return checkpoints.save(recorder.finish(run))
