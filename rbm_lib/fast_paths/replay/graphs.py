"""All that replay asks of CUDA and of torch's compiler."""

import gc
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import torch

Work = Callable[[], Any]

_lock = threading.Lock()  # torch allows one capture at a time in a process, and widgets work in threads


def capture(works: Sequence[Work], device: torch.device) -> list[Work]:
    """For each piece of work, a function that replays it from a graph. Each is also run once, for real.

    The work must leave its results in tensors that were there before: the graphs share their scratch memory. Keep them
    all or drop them all, since in some versions of torch a dropped graph frees its stream's cuBLAS workspace.
    """
    if not _is_card(device):
        return list(works)
    with _lock:
        side, pool, graphs = torch.cuda.Stream(device), torch.cuda.graph_pool_handle(), []
        side.wait_stream(torch.cuda.current_stream(device))
        try:
            with torch.cuda.stream(side):
                for work in works:  # libraries load, and make their workspaces for this stream, at the first call
                    work()
                side.synchronize()
                torch.cuda.empty_cache()  # a capture cannot reclaim cached memory
                for work in works:
                    graphs.append(torch.cuda.CUDAGraph())
                    _record(work, graphs[-1], pool)
        finally:
            side.synchronize()
    return [graph.replay for graph in graphs]


def _is_card(device: torch.device) -> bool:
    return device.type == "cuda"


def _record(work: Work, graph: Any, pool: Any) -> None:
    """Unlike `torch.cuda.graph`, this keeps the first error, which ending a spoilt capture would hide."""
    collects = gc.isenabled()
    gc.disable()  # collecting an old graph is a call to CUDA that would spoil this capture
    try:
        graph.capture_begin(pool=pool, capture_error_mode="thread_local")  # other threads may go on using the card
        work()
    except BaseException:
        with suppress(Exception):
            graph.capture_end()
        raise
    else:
        graph.capture_end()
    finally:
        if collects:
            gc.enable()


def fuse(function: Callable[..., None], tensors: Sequence[torch.Tensor]) -> Callable[..., None]:
    """A function of tensors, compiled into few kernels. It is run, here, so that no compiling falls in a capture.

    Tracing first leaves the compiler a bare list of operations, with none of the library's Python.
    """
    from torch.fx.experimental.proxy_tensor import make_fx

    compiled = torch.compile(make_fx(function)(*tensors).forward, fullgraph=True, dynamic=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "TensorFloat32")  # its advice to lower the precision
        compiled(*tensors)
    return compiled
