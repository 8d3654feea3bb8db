"""Sharing work between cores. Kernels release the GIL, so plain threads do."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numba
from threadpoolctl import ThreadpoolController


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int) -> ThreadPoolExecutor:  # threads do not survive a fork, so each process has its own
    return ThreadPoolExecutor(thread_name_prefix="rbm-kernel")


def available() -> int:
    """As many threads as both NumPy and numba may use, so that joblib's and threadpoolctl's limits hold here too."""
    return min([numba.config.NUMBA_NUM_THREADS, *(library.num_threads for library in _blas().lib_controllers)])


def in_parallel(tasks: Sequence[Callable[[], Any]]) -> None:
    """Run the tasks at once, the first in this thread, and wait for them."""
    others = [(task, _pool(os.getpid()).submit(task)) for task in tasks[1:]]
    tasks[0]()
    for task, future in others:
        if future.cancel():  # on a busy machine it may not have begun
            task()
        else:
            future.result()
