"""Layers and chains, laid out as the kernels want them."""

import math
from typing import Any

import numpy as np

from ..backends.random import Purpose, splitmix
from ..kernels.compiling import on_compile
from ..kernels.products import ROWS
from ..kernels.simd import round_up, zeros
from ..kernels.structs import Struct
from ..progress import notice
from ..units import Units
from . import UNIT_TYPES

on_compile(lambda: notice("Compiling a fast kernel. This takes some seconds, and is kept for next time."))


def stream_key(seed: int, purpose: Purpose) -> int:
    """The key from which a kernel derives each step's `Stream`, as a signed word."""
    return (splitmix(splitmix(int(seed)) + purpose) ^ 2**63) - 2**63


def parameter(dtype: Any, size: int) -> Struct:
    """A flat array of parameters, with everything that training keeps about each."""
    names = ("value", "gradient", "step", "memory", "square", "fast")
    return Struct(**dict(zip(names, zeros(dtype, len(names), size), strict=True)))


def layer(units: Units, rows: int) -> Struct:
    """A layer with room for the states and inputs of so many rows."""
    dtype, n, trials = units.bias.dtype, units.n, getattr(units, "trials", 1)
    bias, log_variance = parameter(dtype, n), parameter(dtype, n)
    variance, floor, kept, offset, data_mean = zeros(dtype, 5, n)
    bias.value[:n], kept[:n], variance[:] = units.bias, 1, 1
    variance[:n], floor[:n] = getattr(units, "variance", 1), getattr(units, "least_log_variance", 0)
    return Struct(
        kind=UNIT_TYPES.index(type(units)),
        n=n,
        size=getattr(units, "categories", trials),
        log_choose=np.array([math.log(math.comb(trials, k)) for k in range(trials + 1)]),
        states=zeros(dtype, round_up(rows, ROWS), n),
        inputs=zeros(dtype, round_up(rows, ROWS), n),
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


def chains(visible: Struct, hidden: Struct, W: np.ndarray, origin: int, count: int, temperatures: int = 1) -> Struct:
    """`count` chains at each temperature, from row `origin` of the layers on. `W` is padded on both axes."""
    dtype, rows = W.dtype, len(visible.states)
    beta = np.ones(rows, dtype)
    if temperatures > 1:
        ladder = 1 - np.arange(temperatures, dtype=dtype) / (temperatures - 1)
        beta[origin : origin + count * temperatures] = ladder.repeat(count)
    return Struct(
        visible=visible,
        hidden=hidden,
        weights=W,
        transposed=zeros(dtype, *W.shape[::-1]),
        origin=origin,
        count=count,
        temperatures=temperatures,
        beta=beta,
        energy=zeros(dtype, rows),
        log_uniform=zeros(dtype, rows),
        place=np.zeros(rows, np.int64),
        swaps=np.zeros(temperatures - 1, dtype),
    )
