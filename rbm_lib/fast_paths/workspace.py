"""The training kernel's arrays, and where each part of a run lies in them."""

from typing import Any

import numpy as np

from ..backends import Arrays
from ..backends.random import Purpose
from ..kernels import binary, turns
from ..kernels.dense import ROWS
from ..kernels.simd import round_up, zeros
from ..kernels.structs import Struct
from ..optimizers import Adam
from ..penalties import L1, L2, L1x, SparsityTarget
from ..samplers import CD, FAST, FPCD, PT
from ..state import Run, Settings
from ..support.data import Table
from ..support.sparse import values_in
from . import layout


def workspace(run: Run, data: Table) -> Struct:
    """All that the kernel reads and writes for this run, not yet loaded with its values."""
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
    across = layout.strips(dtype, visible.n)[0]
    transposed = zeros(dtype, height // across * columns, across)
    adam = settings.optimizer if isinstance(settings.optimizer, Adam) else Adam()
    return Struct(
        visible=visible,
        hidden=hidden,
        weights=weights,
        matrix=weights.value.reshape(shape),
        thinned=thinned.reshape(shape),
        chains=layout.chains(visible, hidden, felt.reshape(shape), transposed, origin, count, temperatures),
        means=zeros(dtype, origin + (count or size), columns),
        nothing=zeros(dtype, width),
        visible_shifts=zeros(dtype, columns // width, height),
        hidden_shifts=zeros(dtype, 1, columns),
        centered=bool(run.offsets),
        plain=not (run.offsets or settings.penalties or settings.momentum or adam is settings.optimizer),
        dropout=float(settings.dropout),
        has_fast=has_fast,
        fast_decay=float(getattr(sampler, "fast_decay", 0)),
        key=layout.stream_key(settings.seed, Purpose.UPDATE),
        board=turns.board(1),
        now=np.zeros(7),
        span=np.zeros(2, np.int64),  # of an update's Gibbs steps: how many are done, and the most that one call takes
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
            binary=visible.binary and layout.is_binary(values_in(data.table)),
            served=np.zeros(2, np.int64),  # where this batch begins and ends in the order
            batch_size=size,
            batches=data.batches_per_epoch(size),
            order=np.zeros(0, np.int64),
            bytes=np.zeros((0, 0), np.uint8),
            reals=np.zeros((0, 0), dtype),
        ),
    )


def room(work: Struct) -> Struct:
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
        any=bool(settings.penalties),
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


def views(run: Run, work: Struct) -> dict[str, Arrays]:
    """For each field of the run, where the kernel keeps its arrays."""
    (m, n), sampler, chains = run.model.weights.shape, run.settings.sampler, work.chains
    layers = {"visible": work.visible, "hidden": work.hidden}

    def each(part: str) -> Arrays:
        found = {"weights": getattr(work.weights, part).reshape(work.matrix.shape)}
        for side, layer in layers.items():
            for name in getattr(run.model, side).trained:
                found[f"{side}.{name}"] = getattr(getattr(layer, name), part)[: layer.n]
        return found

    step = each("step")
    if work.optimizer.adam:
        memory = {"mean.one": work.optimizer.ones[:1], "square.one": work.optimizer.ones[1:]}
        memory |= {f"mean.{name}": x for name, x in each("memory").items()}
        memory |= {f"square.{name}": x for name, x in each("square").items()}
    else:
        memory = each("memory") | {"weights": step.pop("weights")}  # for the weights, the two are the same

    rows = slice(chains.origin, chains.origin + (chains.count * chains.temperatures or run.settings.batch_size))
    states = {"visible": work.visible.states[rows, :m], "input": work.hidden.inputs[rows, :n]}
    if isinstance(sampler, PT):
        states = {name: x.reshape(chains.temperatures, chains.count, -1) for name, x in states.items()}
        states["swaps"] = chains.swaps
    if isinstance(sampler, FPCD):
        states |= {f"fast.{name}": each("fast")[name] for name in FAST}
    return {
        "model": each("value"),
        "step": step,
        "chains": states,
        "offsets": {side: layers[side].offset[: layers[side].n] for side in run.offsets},
        "optimizer_memory": memory,
        "penalty_memory": {"activity": work.penalties.activity[:n]} if work.penalties.has_target else {},
    }
