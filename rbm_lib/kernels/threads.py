"""Sharing work between cores. Kernels release the GIL, so plain threads do."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_limiting = threading.RLock()  # two limits that overlapped would restore the wrong number


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int) -> ThreadPoolExecutor:  # threads do not survive a fork, so each process has its own
    return ThreadPoolExecutor(thread_name_prefix="rbm-kernel")


def available() -> int:
    """As many threads as both NumPy and numba may use, so that joblib's and threadpoolctl's limits hold here too."""
    import numba

    with _limiting:
        return min([numba.config.NUMBA_NUM_THREADS, *(library.num_threads for library in _blas().lib_controllers)])


@contextmanager
def blas_asleep() -> Iterator[None]:
    """Keep NumPy's products in this thread. Once woken, OpenBLAS's threads spin on every core for about 0.1 s."""
    with _limiting, _blas().limit(limits=1):
        yield


def in_parallel(tasks: Sequence[Callable[[], Any]]) -> None:
    """Run the tasks at once, the first in this thread, and wait for them."""
    others = [(task, _pool(os.getpid()).submit(task)) for task in tasks[1:]]
    tasks[0]()
    for task, future in others:
        if future.cancel():  # on a busy machine it may not have begun
            task()
        else:
            future.result()
