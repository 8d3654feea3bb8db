"""torch.cuda's graphs and streams, acted out on the CPU, with the rules of a real capture.

A capture keeps operations and their arguments, and none of the Python between them. So a number that was read in
Python stays as it was, and a tensor that is swapped for another goes on being used.
"""

from contextlib import contextmanager

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from rbm_lib.fast_paths.replay import graphs

ON_THE_HOST = ("_local_scalar_dense", "lift_fresh", "nonzero", "equal")


class Card:
    """What has been asked of the stand-in."""

    def __init__(self, monkeypatch):
        self.stream = self.default = Stream()
        self.graphs, self.replays = [], 0
        names = {
            "Stream": lambda device: Stream(),
            "current_stream": lambda device: self.stream,
            "stream": self.on,
            "graph_pool_handle": object,
            "CUDAGraph": lambda: Graph(self),
        }
        for name, x in names.items():
            monkeypatch.setattr(torch.cuda, name, x)
        monkeypatch.setattr(graphs, "_is_card", lambda device: True)

    @contextmanager
    def on(self, stream):
        before, self.stream = self.stream, stream
        try:
            yield
        finally:
            self.stream = before


class Stream:
    capturing = False

    def wait_stream(self, other):
        assert not self.capturing

    def synchronize(self):
        assert not self.capturing


class Graph(TorchDispatchMode):
    def __init__(self, card):
        super().__init__()
        self.card, self.operations, self.spoilt = card, [], False
        card.graphs.append(self)

    def capture_begin(self, pool, capture_error_mode):
        assert self.card.stream is not self.card.default and capture_error_mode == "thread_local"
        self.card.stream.capturing = True
        self.__enter__()

    def capture_end(self):
        self.__exit__(None, None, None)
        self.card.stream.capturing = False
        if self.spoilt:
            raise RuntimeError("operation failed due to a previous error during capture")

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        if function.overloadpacket.__name__ in ON_THE_HOST:
            self.spoilt = True
            raise RuntimeError("operation not permitted when stream is capturing")
        result = function(*args, **kwargs or {})
        self.operations.append((function, args, kwargs or {}, result))
        return result

    def replay(self):
        self.card.replays += 1
        fresh = {}

        def current(x):
            return fresh.get(id(x), x)

        for function, args, kwargs, result in self.operations:
            found = function(*tree_map_only(torch.Tensor, current, args), **kwargs)
            fresh.update(zip(map(id, tree_leaves(result)), tree_leaves(found), strict=True))
