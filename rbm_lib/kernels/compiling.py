"""How kernels are compiled, cached and announced."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.registry import CPUDispatcher

# Kernels allocate nothing, so they run without numba's reference counting, which would cost more than a small update.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_entries: list[Any] = []


class _Inner(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:  # numba would compile again for each constant argument
        return super().get_call_template(tuple(map(numba.types.unliteral, args)), kws)


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only other kernels call."""
    return _Inner(function, targetoptions={"nopython": True, "no_cpython_wrapper": True} | _OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function as part of each caller. With a single caller, that compiles sooner and runs faster."""
    return numba.njit(function, inline="always")


def entry(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk if any place can be written."""
    # numba would notice an edit only in the function's own file. The name of the cache covers the others.
    function.__qualname__ += "_" + _SOURCES.hexdigest()[:8]
    try:
        compiled = numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:
        compiled = numba.njit(function, nogil=True, **_OPTIONS)
    _entries.append(compiled)
    return compiled


def on_compile(callback: Callable[[], None]) -> None:
    """Call `callback`, in the waiting thread, whenever an entry is not in the cache and has to be compiled."""

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"] in _entries:
                callback()

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Listener())
