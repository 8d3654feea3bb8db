"""benchmarks/gpu.py keeps other machines' curves, and never passes off a fallback as replay."""

import json
from argparse import Namespace

import pytest
from zoo import machine

from benchmarks import gpu, gpu_timing
from rbm_lib.fast_paths.replay import graphs
from rbm_lib.support.files import COURSE


def test_curves_replace_only_those_of_the_same_hardware(tmp_path, monkeypatch):
    path, card = tmp_path / "timings.json", {"processor": "Another", "card": "A card"}
    gpu.store(path, card)
    gpu.store(path, gpu.machine("cpu") | {"milliseconds": "old"})
    monkeypatch.setattr(gpu, "HIDDEN_SIZES", [2, 3])
    monkeypatch.setattr(gpu, "can_compile", lambda: False)
    assert gpu.curves(Namespace(device="cpu", backend="torch", repeats=1, seconds=0, updates=4, out=path))
    kept, new = json.loads(path.read_text())
    assert kept == card and new["card"] is None
    assert {way: len(x) for way, x in new["milliseconds"].items()} == {"NumPy arrays": 2, "torch arrays": 2}
    for stored in json.loads((COURSE / "data" / "timings.json").read_text()):
        assert stored.keys() == new.keys()
        assert {len(x) for x in stored["milliseconds"].values()} == {len(stored["hidden"])}


@pytest.mark.parametrize("way", [gpu_timing.CAPTURED, gpu_timing.FUSED])
def test_a_contender_that_falls_back_is_reported_as_failed(way, monkeypatch):
    monkeypatch.setattr(graphs, "fuse", lambda *_: 1 / 0)
    contender = gpu_timing.ours(lambda steps, **way: machine().sample(3, steps, **way), way, "torch")
    gpu_timing.race({way: contender}, 2, 0, None)
    assert ("ZeroDivisionError" in contender.failure) == (way == gpu_timing.FUSED)
