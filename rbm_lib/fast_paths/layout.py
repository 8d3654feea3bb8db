"""Layers and chains, laid out as the kernels want them."""

from typing import Any

import numpy as np

from ..backends import random
from ..backends.special import log_choose
from ..kernels.compiling import on_compile
from ..kernels.dense import ROWS, STRIP
from ..kernels.simd import BYTES, round_up, zeros
from ..kernels.structs import Struct
from ..model import RBM
from ..support.checks import blocks
from ..support.progress import COMPILING, notice
from ..units import Units
from .compiled import UNIT_TYPES

on_compile(lambda: notice(COMPILING))


def stream_key(seed: int, purpose: random.Purpose) -> int:
    """The key from which a kernel derives each step's `Stream`, as a signed word."""
    return (random.stream_key(seed, purpose) ^ 2**63) - 2**63


def strips(dtype: Any, n: int) -> tuple[int, int]:
    """The width of the strips of a matrix with n columns, and n padded to whole strips."""
    lanes = BYTES // np.dtype(dtype).itemsize
    width = min(round_up(n, lanes), STRIP * lanes)
    return width, round_up(n, width)


def to_strips(W: np.ndarray) -> np.ndarray:
    """A matrix as the kernels store it."""
    (_, height), (width, columns) = (strips(W.dtype, size) for size in W.shape)
    out = zeros(W.dtype, columns // width * height, width)
    for strip, left in zip(out.reshape(-1, height, width), range(0, columns, width), strict=True):
        strip[: len(W), : W.shape[1] - left] = W[:, left : left + width]
    return out


def from_strips(x: np.ndarray, m: int, n: int) -> np.ndarray:
    """A copy of the m × n matrix that is stored in x."""
    if n <= x.shape[1]:
        return x[:m, :n].copy()
    width, out = x.shape[1], np.empty((m, n), x.dtype)
    pieces, whole = x.reshape(-(-n // width), -1, width)[:, :m], n // width
    out[:, : whole * width].reshape(m, whole, width)[:] = pieces[:whole].swapaxes(0, 1)
    out[:, whole * width :] = pieces[-1, :, : n % width]
    return out


def parameter(dtype: Any, size: int) -> Struct:
    """A flat array of parameters, with everything that training keeps about each."""
    names = ("value", "gradient", "step", "memory", "square", "fast")
    return Struct(**dict(zip(names, zeros(dtype, len(names), size), strict=True)))


def is_binary(table: np.ndarray) -> bool:
    """Does the table hold only 0 and 1?"""
    return all((table[rows] == (table[rows] > 0)).all() for rows in blocks(*table.shape))


def step_cost(model: RBM) -> int:
    """About what one chain's Gibbs step costs, in multiply-adds. A binomial draw takes an exp for each trial."""
    m, n = model.weights.shape
    trials = sum((units.n + 16) * getattr(units, "trials", 0) for units in (model.visible, model.hidden))
    return (m + 32) * (n + 32) + 16 * trials


def sums_bits(model: RBM, units: Units) -> bool:
    """Do this layer's states suit binary products? They must be bits, and the model wide enough for it to pay."""
    return units.limits == (0, 1) and min(model.weights.shape) >= 32


def layer(model: RBM, units: Units, rows: int) -> Struct:
    """One of the model's layers, with room for the states and inputs of so many rows."""
    dtype, n, trials = units.bias.dtype, units.n, getattr(units, "trials", 1)
    padded = strips(dtype, n)[1]
    bias, log_variance = parameter(dtype, padded), parameter(dtype, padded)
    variance, floor, kept, offset, data_mean = zeros(dtype, 5, padded)
    bias.value[:n], kept[:n], variance[:] = units.bias, 1, 1
    variance[:n], floor[:n] = getattr(units, "variance", 1), getattr(units, "least_log_variance", 0)
    return Struct(
        kind=UNIT_TYPES.index(type(units)),
        n=n,
        binary=sums_bits(model, units),
        size=getattr(units, "categories", trials),
        log_choose=np.array(log_choose(trials)),
        states=zeros(dtype, round_up(rows, ROWS), padded),
        inputs=zeros(dtype, round_up(rows, ROWS), padded),
        bias=bias,
        felt_bias=bias.value,  # what the chains feel, which under FPCD is more
        log_variance=log_variance,
        variance=variance,
        learns_variance="log_variance" in units.trained,
        floor=floor,  # of the log-variance
        kept=kept,  # 0 for padding and for units that dropout has removed
        data_mean=data_mean,
        offset=offset,
        sliding=0.0,
        model_share=0.0,  # of the target that the offsets slide to
    )


def chains(
    visible: Struct,
    hidden: Struct,
    W: np.ndarray,
    transposed: np.ndarray,
    origin: int,
    count: int,
    temperatures: int = 1,
) -> Struct:
    """`count` chains at each temperature, from row `origin` of the layers on. `W` is in strips."""
    dtype, rows = W.dtype, len(visible.states)
    beta = np.ones(rows, dtype)
    if temperatures > 1:
        ladder = 1 - np.arange(temperatures, dtype=dtype) / (temperatures - 1)
        beta[origin : origin + count * temperatures] = ladder.repeat(count)
    return Struct(
        visible=visible,
        hidden=hidden,
        weights=W,
        transposed=transposed,
        origin=origin,
        count=count,
        temperatures=temperatures,
        beta=beta,
        energy=zeros(dtype, rows),
        log_uniform=zeros(dtype, rows),
        place=np.zeros(rows, np.int64),
        swaps=np.zeros(temperatures - 1, dtype),
    )
