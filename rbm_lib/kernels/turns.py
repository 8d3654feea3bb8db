"""How threads share a job's stages without leaving the kernel. Waking a thread from Python takes as long as a stage.

A stage is cut into pieces. Each thread claims its own piece, then any that is still unclaimed, and waits until all are
done. So no thread waits for another that has not arrived, and on a busy machine one thread simply does it all.
"""

import ctypes
import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from .compiling import inner
from .simd import address, primitive, zeros
from .structs import Struct

LINE = 16
"""Words between two counters, so that no two share a cache line."""

_WORD = ir.IntType(64)


def board(pieces: int) -> Struct:
    """The count of finished pieces, then the last turn in which each piece was claimed. Zero it before each job."""
    if sys.platform == "win32":
        give_way = ctypes.windll.kernel32.SwitchToThread
    else:
        give_way = ctypes.CDLL(None).sched_yield
    return Struct(counters=zeros(np.int64, (1 + pieces) * LINE), give_way=ctypes.cast(give_way, ctypes.c_void_p).value)


def _atomic(operation: str) -> Any:
    @primitive(lambda array, index, x: types.int64)
    def apply(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return builder.atomic_rmw(operation, address(context, builder, sig, values, _WORD), values[2], "acq_rel")

    return apply


_raise_to, _add = _atomic("max"), _atomic("add")  # each returns the old value


@primitive(lambda array, index: types.int64)
def _read(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    return builder.load_atomic(address(context, builder, sig, values, _WORD), "acquire", 8)


@primitive(lambda function: types.none)
def _call(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    builder.call(builder.inttoptr(values[0], ir.FunctionType(ir.IntType(32), []).as_pointer()), [])
    return context.get_dummy_value()


@inner
def claim(board: Any, piece: int, turn: int) -> bool:
    """Is this thread the first to ask for the piece in this turn? Turns count up from 1."""
    return _raise_to(board.counters, (1 + piece) * LINE, turn) < turn


@inner
def finish(board: Any, mine: int, total: int) -> None:
    """Report so many pieces done, and wait until `total` have been since the job began."""
    if mine:
        _add(board.counters, 0, mine)
    while _read(board.counters, 0) < total:
        _call(board.give_way)  # if the thread that we wait for needs this core, it gets it
