"""The core's counter-based random numbers, a vector at a time. A key is the bits of an int64."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .compiling import entry
from .simd import Lanes, Vector, lanes, primitive, spread, store

SPREAD, MIX_1, MIX_2 = 0x61C88647, 0x21F0AAAD, 0x735A2D97


@primitive(lambda key, number: types.int64)
def derive(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    """derive(key, number): SplitMix64 of their sum. It gives a purpose's key for a step, and a step's for a draw."""
    x = spread(builder, builder.add(*values), 1) + 0x9E3779B97F4A7C15
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB
    return builder.extract_element((x ^ (x >> 31)).value, ir.IntType(32)(0))


def _hash(builder: Any, key: Any, index: Any, count: int) -> Vector:
    words = (key, builder.lshr(key, key.type(32)), index)
    low, high, start = (builder.trunc(word, ir.IntType(32)) for word in words)
    x = spread(builder, builder.add(builder.mul(start, start.type(SPREAD)), low), count)
    x += [lane * SPREAD % 2**32 for lane in range(count)]
    x = (x ^ (x >> 16)) * MIX_1 ^ spread(builder, high, count)
    return (x ^ (x >> 15)) * MIX_2


@primitive(lambda key, index, array: Lanes(array.dtype))
def uniform(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    """uniform(key, index, array): a draw's uniform numbers from `index` on, in the array's type."""
    like = Vector(builder, context.get_value_type(sig.return_type)(None))
    return (like.from_integers(_hash(builder, values[0], values[1], like.count) >> 9) * 2.0**-23 + 2.0**-24).value


@primitive(lambda key, index: Lanes(types.int32))
def _words(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    return _hash(builder, values[0], values[1], sig.return_type.count).value


@entry
def shuffle_words(key: int, epoch: int, out: np.ndarray) -> None:
    """Fill each row with the words whose sorting shuffles an epoch, from `epoch` on."""
    for row in range(out.shape[0]):
        draw = derive(derive(key, epoch + row), 0)
        for index in range(0, out.shape[1], lanes(out)):
            store(out, (row, index), _words(draw, index))
