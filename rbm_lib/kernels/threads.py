"""Sharing work between cores. Kernels release the GIL, so plain threads do."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_asleep: list[list[int]] = []  # for each caller within `blas_asleep`, the thread counts that the last one restores


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int) -> ThreadPoolExecutor:  # threads do not survive a fork, so each process has its own
    return ThreadPoolExecutor(thread_name_prefix="rbm-kernel")


def _blas_threads() -> list[int]:
    return _asleep[0] if _asleep else [library.num_threads for library in _blas().lib_controllers]


def available() -> int:
    """As many threads as both NumPy and numba may use, so that joblib's and threadpoolctl's limits hold here too."""
    import numba

    with _lock:
        return min([numba.config.NUMBA_NUM_THREADS, *_blas_threads()])


@contextmanager
def blas_asleep() -> Iterator[None]:
    """Keep NumPy's products in one thread. Once woken, OpenBLAS's threads spin on every core for about 0.1 s."""
    with _lock:
        _asleep.append(before := _blas_threads())
    try:
        _blas().limit(limits=1)
        yield
    finally:
        with _lock:
            _asleep.pop()
            for library, count in zip(_blas().lib_controllers, () if _asleep else before, strict=False):
                library.set_num_threads(count)


def in_parallel(tasks: Sequence[Callable[[], Any]]) -> None:
    """Run the tasks at once, the first in this thread, and wait for them."""
    others = [(task, _pool(os.getpid()).submit(task)) for task in tasks[1:]]
    try:
        tasks[0]()
    except BaseException:  # such as an interrupt. No task may go on writing to the caller's arrays
        wait([future for _, future in others if not future.cancel()])
        raise
    for task, future in others:
        if future.cancel():  # on a busy machine it may not have begun
            task()
        else:
            future.result()
