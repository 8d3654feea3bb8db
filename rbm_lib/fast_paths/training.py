"""Driving the training kernel: a run goes in, rows and schedules are served to it, and a run comes out."""

from functools import partial

import numpy as np

from ..backends.random import Purpose
from ..kernels import threads, turns
from ..kernels.random import shuffle_words
from ..kernels.simd import zeros
from ..kernels.training import FINISH, PREPARE, SAMPLE, SWAP, train
from ..samplers import CD, FPCD
from ..state import Run
from ..support import checks
from ..support.data import Table
from . import layout, workspace
from .built_in import values_from

SHARE = 2**19
"""The least work that pays for a thread, in weights times rows."""

MOST_THREADS = 16
"""Each thread reads all the weights and builds its own tables, so more would mostly repeat each other's work."""

ENTRIES = 2**18
"""The most row numbers, or converted numbers of the data, that one call of the kernel is given."""

CALL = 2**34
"""The most work in one call of the kernel, in multiply-adds. Between two calls it can be stopped."""


class Trainer:
    """Call it with a run and the most updates to make. It keeps its arrays from one call to the next."""

    def __init__(self, run: Run, data: Table) -> None:
        self.data, self.settings = data, run.settings
        self.work = workspace.workspace(run, data)
        self.views = workspace.views(run, self.work)
        self.loaded: Run | None = None
        size = run.model.weights.size * len(self.work.visible.states)
        parts = 1 if size < 2 * SHARE else min(threads.available(), size // SHARE, MOST_THREADS)
        self.work.board = turns.board(parts)
        self.rooms = [workspace.room(self.work) for _ in range(parts)]
        self.most_steps = max(1, CALL // (layout.step_cost(run.model) * len(self.work.visible.states)))
        self.work.span[1] = self.most_steps

    def __call__(self, run: Run, count: int) -> Run:
        loaded, self.loaded = self.loaded, None
        if run is not loaded:
            self._load(run)
        t, end, sampler = run.update, run.update + count, self.settings.sampler
        schedules = self.settings.learning_rate, self.settings.momentum, sampler.k, getattr(sampler, "boost", 0)
        while t < end:
            plan = np.empty((self._serve(t, end - t), 5))
            for column, setting in enumerate(schedules):
                plan[:, column] = values_from(setting, t, len(plan))
            if callable(sampler.k):
                worst = int((~np.isfinite(plan[:, 2]) | (plan[:, 2] > checks.MAX_K)).argmax())
                checks.scheduled_k(plan[worst, 2], t + worst)
                plan[:, 2] = np.maximum(1, plan[:, 2].round())
                fitting = max(1, int(plan[:, 2].cumsum().searchsorted(self.most_steps)))
                if fitting < len(plan):  # k has risen since the number of updates was chosen
                    plan, end = plan[:fitting], t + fitting
            # A step is stored only if something reads it: momentum, fast weights, or the run that is returned.
            plan[:, 4], plan[-1, 4] = bool(self.settings.momentum) or isinstance(sampler, FPCD), True
            self._train(t, plan)
            t += len(plan)
        self.loaded = self._unload(run, end)
        return self.loaded

    def _train(self, t: int, plan: np.ndarray) -> None:
        if plan[0, 2] <= self.most_steps:
            self._call(t, plan, (PREPARE, FINISH))
            return
        for k in range(len(plan)):  # an update that is too long for one call
            self._call(t + k, plan[k : k + 1], (PREPARE, PREPARE))
            for done in range(0, int(plan[k, 2]), self.most_steps):
                self.work.span[0] = done
                self._call(t + k, plan[k : k + 1], (SAMPLE, SAMPLE))
            self.work.span[0] = 0
            self._call(t + k, plan[k : k + 1], (SWAP, FINISH))

    def _call(self, t: int, plan: np.ndarray, stages: tuple[int, int]) -> None:
        if (count := len(self.rooms)) > 1:
            train(self.work, t, plan[:0], stages, 0, 1, self.rooms[0])  # compile here, where the notice is heard
            self.work.board.counters[:] = 0
        call = partial(train, self.work, t, plan, stages)
        threads.in_parallel([partial(call, thread, count, room) for thread, room in enumerate(self.rooms)])

    def _load(self, run: Run) -> None:
        for field, views in self.views.items():
            arrays = run.model.arrays() if field == "model" else getattr(run, field)
            for name, x in views.items():
                if field != "step" and (field != "chains" or self.work.chains.count):
                    if name not in arrays:
                        x[...] = np.nan if name == "activity" else 0
                    else:
                        x[...] = layout.to_strips(arrays[name]) if "weights" in name else arrays[name]
        self.work.chains.transposed[...] = layout.to_strips(run.model.weights.T)

    def _unload(self, run: Run, update: int) -> Run:
        m, n = run.model.weights.shape
        state = {
            field: {name: layout.from_strips(x, m, n) if "weights" in name else x.copy() for name, x in views.items()}
            for field, views in self.views.items()
        }
        if not self.work.optimizer.adam:
            state["step"] = {"weights": state["optimizer_memory"]["weights"]} | state["step"]
        if isinstance(self.settings.sampler, CD):
            state["chains"] = {name: x[: self.work.counts[1]] for name, x in state["chains"].items()}
        return run.replace(update=update, model=run.model.replace(state.pop("model")), **state)

    def _serve(self, t: int, count: int) -> int:
        """Point the kernel at the rows of up to `count` updates from `t` on, and say of how many."""
        source, table, dtype = self.work.data, self.data.table, self.work.matrix.dtype
        size, per_epoch, N = source.batch_size, source.batches, len(table)
        direct = isinstance(table, np.ndarray) and table.flags.c_contiguous
        direct &= table.dtype in (np.bool_, np.uint8, dtype)
        if per_epoch == 1:
            count = min(count, ENTRIES)
            if len(source.order):
                return count
            order = self.data.order(0, self.settings.seed, source.order)
        else:
            count = min(count, max(1, ENTRIES // (size if direct else size * table.shape[1])))
            (epoch, place), (last, last_place) = divmod(t, per_epoch), divmod(t + count - 1, per_epoch)
            if last > epoch and N * (last - epoch + 1) <= 2 * ENTRIES:
                words = zeros(np.int32, last - epoch + 1, N)
                shuffle_words(layout.stream_key(self.settings.seed, Purpose.SHUFFLE), epoch, words)
                order = words[:, :N].argsort(axis=1).ravel()[: (last - epoch) * N + (last_place + 1) * size]
            else:
                count = min(count, per_epoch - place)
                order = self.data.order(epoch, self.settings.seed, source.order)[: (place + count) * size]
            order = order[place * size :]
        if not (direct and isinstance(table, np.ndarray)):
            table, order = np.ascontiguousarray(table[order], dtype), np.arange(len(order))
        source.order, source.served[:] = order.astype(np.int64, copy=False), 0
        if table.dtype == dtype:
            source.reals = table
        else:
            source.bytes = table.view(np.uint8)
        return count
