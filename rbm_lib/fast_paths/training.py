"""A run's state, copied into the training kernel's arrays and back."""

from functools import partial
from typing import Any

import numpy as np

from ..backends import Arrays
from ..backends.random import Purpose
from ..data import Table
from ..kernels import binary, threads
from ..kernels.dense import ROWS
from ..kernels.random import shuffle_words
from ..kernels.simd import round_up, zeros
from ..kernels.structs import Struct
from ..kernels.training import CONTRAST, FINISH, PREPARE, SAMPLE, STEP_WEIGHTS, train
from ..optimizers import Adam
from ..penalties import L1, L2, L1x, SparsityTarget
from ..samplers import CD, FAST, FPCD, PT
from ..schedules import Geometric, Linear, Setting, Steps
from ..state import Run, Settings
from . import layout

SHARE = 2**23
"""The least work that pays for a thread, in weights times rows."""

ENTRIES = 2**18
"""The most row numbers, or converted numbers of the data, that one call of the kernel is given."""


class Trainer:
    """Call it with a run and a number of updates. It keeps its arrays from one call to the next."""

    def __init__(self, run: Run, data: Table) -> None:
        self.data, self.settings = data, run.settings
        self.work = _workspace(run, data)
        self.views = _views(run, self.work)
        self.loaded: Run | None = None
        size = run.model.weights.size * len(self.work.visible.states)
        parts = 1 if size < 2 * SHARE else min(threads.available(), size // SHARE)
        self.rooms = [_room(self.work) for _ in range(parts)]

    def __call__(self, run: Run, count: int) -> Run:
        loaded, self.loaded = self.loaded, None
        if run is not loaded:
            self._load(run)
        t, end, sampler = run.update, run.update + count, self.settings.sampler
        schedules = self.settings.learning_rate, self.settings.momentum, sampler.k, getattr(sampler, "boost", 0)
        while t < end:
            plan = np.empty((self._serve(t, end - t), 5))
            for column, setting in enumerate(schedules):
                plan[:, column] = _values(setting, t, len(plan))
            if callable(sampler.k):
                plan[:, 2] = np.maximum(1, plan[:, 2].round())
            # A step is stored only if something reads it: momentum, fast weights, or the run that is returned.
            plan[:, 4], plan[-1, 4] = bool(self.settings.momentum) or isinstance(sampler, FPCD), True
            self._train(t, plan)
            t += len(plan)
        m, n = run.model.weights.shape
        state = {
            field: {name: layout.from_strips(x, m, n) if "weights" in name else x.copy() for name, x in views.items()}
            for field, views in self.views.items()
        }
        if isinstance(sampler, CD):
            state["chains"] = {name: x[: self.work.counts[1]] for name, x in state["chains"].items()}
        self.loaded = run.replace(update=end, model=run.model.replace(state.pop("model")), **state)
        return self.loaded

    def _train(self, t: int, plan: np.ndarray) -> None:
        parts = len(self.rooms)
        if parts == 1:
            train(self.work, t, plan, (PREPARE, FINISH), 0, 1, self.rooms[0])
            return

        for k in range(len(plan)):
            for stage in (PREPARE, SAMPLE, CONTRAST, STEP_WEIGHTS, FINISH):
                rooms = self.rooms if stage in (SAMPLE, STEP_WEIGHTS) else self.rooms[:1]
                call = partial(train, self.work, t + k, plan[k : k + 1], (stage, stage))
                threads.in_parallel([partial(call, part, parts, room) for part, room in enumerate(rooms)])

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

    def _serve(self, t: int, count: int) -> int:
        """Point the kernel at the rows of up to `count` updates from `t` on, and say of how many."""
        source, table, dtype = self.work.data, self.data.table, self.work.matrix.dtype
        size, per_epoch, N = source.batch_size, source.batches, len(table)
        direct = table.flags.c_contiguous and table.dtype in (np.bool_, np.uint8, dtype)
        if per_epoch == 1:
            count = min(count, ENTRIES)
            if len(source.order):
                return count
            order = self.data.order(0, self.settings.seed, table)
        else:
            count = min(count, max(1, ENTRIES // (size if direct else size * table.shape[1])))
            (epoch, place), (last, last_place) = divmod(t, per_epoch), divmod(t + count - 1, per_epoch)
            if last > epoch and N * (last - epoch + 1) <= 2 * ENTRIES:
                words = zeros(np.int32, last - epoch + 1, N)
                shuffle_words(layout.stream_key(self.settings.seed, Purpose.SHUFFLE), epoch, words)
                order = words[:, :N].argsort(axis=1).ravel()[: (last - epoch) * N + (last_place + 1) * size]
            else:
                count = min(count, per_epoch - place)
                order = self.data.order(epoch, self.settings.seed, table)[: (place + count) * size]
            order = order[place * size :]
        if not direct:
            table, order = np.ascontiguousarray(table[order], dtype), np.arange(len(order))
        source.order, source.served[0] = order.astype(np.int64, copy=False), 0
        if table.dtype == dtype:
            source.reals = table
        else:
            source.bytes = table.view(np.uint8)
        return count


def _values(setting: Setting, first: int, count: int) -> Any:
    if not callable(setting):
        return setting
    if type(setting) in (Steps, Linear, Geometric):
        return setting(np.arange(first, first + count))  # type: ignore[arg-type]
    return [float(setting(t)) for t in range(first, first + count)]


def _workspace(run: Run, data: Table) -> Struct:
    model, settings, sampler = run.model, run.settings, run.settings.sampler
    dtype, size, has_fast = model.weights.dtype, int(settings.batch_size), isinstance(sampler, FPCD)
    count = 0 if isinstance(sampler, CD) else run.chains["input"].shape[-2]  # CD's chains come and go with the batch
    temperatures, origin = int(getattr(sampler, "temperatures", 1)), round_up(size, ROWS)
    rows = origin + (count or size) * temperatures
    visible, hidden = layout.layer(model, model.visible, rows), layout.layer(model, model.hidden, rows)
    for layer, letter in zip((visible, hidden), settings.centering, strict=True):
        layer.sliding, layer.model_share = float(settings.sliding) * (letter != "0"), 0.5 * (letter == "a")
        if has_fast:
            layer.felt_bias = zeros(dtype, len(layer.kept))
    height, (width, columns) = len(visible.kept), layout.strips(dtype, hidden.n)
    shape = columns // width * height, width
    weights = layout.parameter(dtype, shape[0] * shape[1])
    thinned = zeros(dtype, weights.value.size) if settings.dropout else weights.value
    felt = zeros(dtype, weights.value.size) if has_fast else thinned
    adam = settings.optimizer if isinstance(settings.optimizer, Adam) else Adam()
    return Struct(
        visible=visible,
        hidden=hidden,
        weights=weights,
        matrix=weights.value.reshape(shape),
        thinned=thinned.reshape(shape),
        chains=layout.chains(
            visible, hidden, felt.reshape(shape), layout.to_strips(model.weights.T), origin, count, temperatures
        ),
        means=zeros(dtype, origin + (count or size), columns),
        nothing=zeros(dtype, width),
        visible_shifts=zeros(dtype, columns // width, height),
        hidden_shifts=zeros(dtype, 1, columns),
        centered=bool(run.offsets),
        dropout=float(settings.dropout),
        has_fast=has_fast,
        fast_decay=float(getattr(sampler, "fast_decay", 0)),
        key=layout.stream_key(settings.seed, Purpose.UPDATE),
        now=np.zeros(7),
        counts=np.zeros(2, np.int64),
        penalties=_penalties(settings, dtype, hidden.n),
        optimizer=Struct(
            adam=adam is settings.optimizer,
            beta1=float(adam.beta1),
            beta2=float(adam.beta2),
            epsilon=float(adam.epsilon),
            ones=np.zeros(2, dtype),
        ),
        data=Struct(
            rows=len(data),
            binary=visible.binary and layout.is_binary(data.table),
            served=np.zeros(1, np.int64),
            batch_size=size,
            batches=data.batches_per_epoch(size),
            order=np.zeros(0, np.int64),
            bytes=np.zeros((0, 0), np.uint8),
            reals=np.zeros((0, 0), dtype),
        ),
    )


def _room(work: Struct) -> Struct:
    """One thread's scratch."""
    (rows, m), (depth, n), width, dtype = (
        work.visible.states.shape,
        work.means.shape,
        work.matrix.shape[1],
        work.matrix.dtype,
    )
    bits = binary.scratch(dtype, (rows, m), (rows, n), (m, depth))
    return Struct(bits=bits, gradient=zeros(dtype, m, width), means=zeros(dtype, depth, width))


def _penalties(settings: Settings, dtype: Any, n: int) -> Struct:
    def strength(kind: type) -> float:
        return float(sum(penalty.strength for penalty in settings.all_penalties if type(penalty) is kind))

    power = next((penalty for penalty in settings.penalties if isinstance(penalty, L1x)), L1x(0))
    target = next((penalty for penalty in settings.penalties if isinstance(penalty, SparsityTarget)), None)
    pull, push, activity = zeros(dtype, 3, layout.strips(dtype, n)[1])
    pull[:n] = strength(L1)
    return Struct(
        l2=strength(L2),
        l1=strength(L1),
        l1x=strength(L1x),
        x=float(power.x),
        has_target=target is not None,
        strength=strength(SparsityTarget),
        target=float(target.target if target else 0),
        decay=float(target.decay if target else 0),
        pull=pull,  # on each unit's weights, times their sign
        push=push,  # on each unit's mean input
        activity=activity,
    )


def _views(run: Run, work: Struct) -> dict[str, Arrays]:
    """For each field of the run, where the kernel keeps its arrays."""
    (m, n), sampler, chains = run.model.weights.shape, run.settings.sampler, work.chains
    layers = {"visible": work.visible, "hidden": work.hidden}

    def each(part: str) -> Arrays:
        found = {"weights": getattr(work.weights, part).reshape(work.matrix.shape)}
        for side, layer in layers.items():
            for name in getattr(run.model, side).trained:
                found[f"{side}.{name}"] = getattr(getattr(layer, name), part)[: layer.n]
        return found

    if work.optimizer.adam:
        memory = {"mean.one": work.optimizer.ones[:1], "square.one": work.optimizer.ones[1:]}
        memory |= {f"mean.{name}": x for name, x in each("memory").items()}
        memory |= {f"square.{name}": x for name, x in each("square").items()}
    else:
        memory = each("memory") | {"weights": each("step")["weights"]}

    rows = slice(chains.origin, chains.origin + (chains.count * chains.temperatures or run.settings.batch_size))
    states = {"visible": work.visible.states[rows, :m], "input": work.hidden.inputs[rows, :n]}
    if isinstance(sampler, PT):
        states = {name: x.reshape(chains.temperatures, chains.count, -1) for name, x in states.items()}
        states["swaps"] = chains.swaps
    if isinstance(sampler, FPCD):
        states |= {f"fast.{name}": each("fast")[name] for name in FAST}
    return {
        "model": each("value"),
        "step": each("step"),
        "chains": states,
        "offsets": {side: layers[side].offset[: layers[side].n] for side in run.offsets},
        "optimizer_memory": memory,
        "penalty_memory": {"activity": work.penalties.activity[:n]} if work.penalties.has_target else {},
    }
