"""torch against NumPy, on the CPU and, where there is one, on a CUDA card. On the CPU, replay runs uncaptured.

benchmarks/gpu.py runs this file on machines that have only torch, NumPy and pytest, so import nothing else.
"""

import numpy as np
import pytest
import torch
from zoo import DISCRETE, assert_same, every_energy, every_kind, every_kind_and_sampler, exact, machine, rows

from rbm_lib import (
    CD,
    L1,
    PCD,
    PT,
    RBM,
    Adam,
    Bernoulli,
    L1x,
    Linear,
    ReLU,
    SparsityTarget,
    ais,
    exact_gradient,
    reverse_ais,
    train,
)
from rbm_lib.fast_paths import replay
from rbm_lib.fast_paths.replay import driver, recording
from rbm_lib.support.progress import on_notice

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA card")
pytestmark = pytest.mark.parametrize("backend", ["torch", pytest.param("cuda", marks=[pytest.mark.cuda, needs_card])])


def assert_trains_as_numpy(backend, start, data, path=None, **settings):
    ways = {"kernels": False}, {"backend": backend, "kernels": path is not None}
    runs = [train(start, data, record_every=50, **way, **settings) for way in ways]
    assert runs[1].path == (path or f"{backend} arrays")
    assert all(isinstance(x, np.ndarray) for x in (runs[1].model.arrays() | runs[1].chains).values())
    assert_same(runs[0].model, runs[1].model, 1e-9)
    for name in ("chains", "offsets", "optimizer_memory", "penalty_memory", "step", "history"):
        assert_same(getattr(runs[0], name), getattr(runs[1], name), 1e-8)


@every_kind_and_sampler
def test_the_same_updates(kind, sampler, backend):
    updates = 100 if kind == "bernoulli" or type(sampler) is PCD else 6
    settings = {"batch_size": 4, "momentum": 0.5, "weight_decay": 0.01, "centering": "aa", "learning_rate": 0.005}
    assert_trains_as_numpy(backend, machine(kind), rows(kind), sampler=sampler, updates=updates, **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"optimizer": Adam()},
        {"dropout": 0.3},
        {"penalties": [L1(0.01), L1x(0.01), SparsityTarget(0.1)]},
        {"gradient": exact_gradient},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_the_same_updates_with_each_option(settings, backend):
    assert_trains_as_numpy(backend, machine(), rows(), updates=30, batch_size=4, **settings)


def test_a_run_can_move_between_back_ends(backend):
    settings = {"sampler": PCD(), "batch_size": 4, "momentum": 0.5, "centering": "dd", "kernels": False}
    run = train(train(machine(), rows(), updates=7, **settings), rows(), updates=7, backend=backend)
    run = train(run, rows(), updates=7, backend="numpy")
    assert_same(run.model, train(machine(), rows(), updates=21, **settings).model, 1e-12)


def test_float32_at_the_size_of_mnist(backend):
    data = np.random.default_rng(0).random((100, 784)) < 0.13
    start = RBM.for_data(data, Bernoulli(400))
    here, there = (train(start, data, updates=1, backend=b, kernels=False).step["weights"] for b in ("numpy", backend))
    assert there.dtype == np.float32
    assert np.linalg.norm(there - here) < 0.05 * np.linalg.norm(here)  # rounding may flip a few samples


@every_kind
def test_the_same_samples(kind, backend):
    model = machine(kind)
    for options in [{}, {"start": rows(kind, 20), "clamp": model.visible.groups() == 0}]:
        found = model.sample(20, 5, backend=backend, **options)
        np.testing.assert_allclose(found, model.sample(20, 5, **options), atol=1e-9)


@pytest.mark.parametrize("kind", DISCRETE)
def test_exact_log_z(kind, backend):
    assert machine("relu", kind).log_z(backend=backend) == pytest.approx(exact("relu", kind).log_z, abs=1e-8)


@every_energy
def test_the_same_annealing_weights(kind, backend):
    model, data = machine(kind), rows(kind)
    for method in (ais, reverse_ais):
        here, there = (method(model, data, steps=10, backend=b, kernels=False) for b in ("numpy", backend))
        np.testing.assert_allclose(there.log_weights, here.log_weights, atol=1e-9)


def test_data_may_be_a_tensor_on_the_device(backend):
    tensor = torch.tensor(rows(), device="cuda" if backend == "cuda" else "cpu", requires_grad=True)
    assert machine().log_likelihood(tensor) == machine().log_likelihood(rows())


@pytest.fixture
def replayed(backend, monkeypatch):
    """Replay takes even short jobs, and refills its tables often. It must have served, and not complained."""
    monkeypatch.setattr(replay, "BACKEND", backend)
    monkeypatch.setattr(replay, "FEW_STEPS", 1)
    monkeypatch.setattr(recording, "TABLE_STEPS", 7)
    monkeypatch.setattr(recording, "UNROLL", 2 if backend == "torch" else recording.UNROLL)  # for a quicker check
    monkeypatch.setenv("RBM_FUSE", "0")
    driver.latest.clear()
    heard = []
    with on_notice(heard.append):
        yield
    assert [text for text in heard if "failed" in text] == []
    assert driver.latest


@every_kind_and_sampler
def test_the_same_replayed_updates(kind, sampler, backend, replayed):
    settings = {"batch_size": 4, "momentum": 0.5, "weight_decay": 0.01, "centering": "aa", "learning_rate": 0.005}
    assert_trains_as_numpy(backend, machine(kind), rows(kind), "replay", sampler=sampler, updates=12, **settings)


OPTIONS = {
    "adam": {"optimizer": Adam(), "learning_rate": Linear({0: 0.0, 30: 0.02})},
    "dropout": {"dropout": 0.3, "sampler": CD()},
    "penalties": {"penalties": [L1(0.01), L1x(0.01), L1x(0.01, 3), SparsityTarget(0.1)], "centering": "d0"},
    "schedules": {"learning_rate": lambda t: 1 / (9 + t), "momentum": Linear({5: 0.0, 30: 0.9})},
    "ladder": {"sampler": PT([1, 0.6, 0], k=2)},
    "one batch": {"batch_size": 33},
    "whole batches": {"batch_size": 3},
    "large k": {"sampler": PCD(k=40), "updates": 4},
}


@pytest.mark.parametrize("name", OPTIONS)
def test_the_same_replayed_updates_with_each_option(name, backend, replayed):
    settings = {"sampler": PCD(), "updates": 40, "batch_size": 2} | OPTIONS[name]
    assert_trains_as_numpy(backend, machine(), rows(count=33), "replay", **settings)


@every_kind
def test_the_same_replayed_samples(kind, backend, replayed):
    model = machine(kind)
    clamped = {"start": rows(kind, 6), "clamp": model.visible.groups() == 0}
    for options in [{}, clamped, {"sampler": PT(3) if model.has_energy else PCD(2)}]:
        driver.latest.clear()
        found = model.sample(6, 10, backend=backend, **options)
        assert driver.latest
        np.testing.assert_allclose(found, model.sample(6, 10, **options), atol=1e-9)


@every_energy
def test_the_same_replayed_annealing_weights(kind, backend, replayed):
    model, data = machine(kind), rows(kind)
    for method in (ais, reverse_ais):
        driver.latest.clear()
        here, there = (method(model, data, steps=10, backend=b) for b in ("numpy", backend))
        assert driver.latest
        np.testing.assert_allclose(there.log_weights, here.log_weights, atol=1e-9)


def test_a_replayed_run_goes_on_here_or_on_another_back_end(backend, replayed):
    settings = {"sampler": PCD(), "batch_size": 4, "optimizer": Adam(), "centering": "dd"}
    run = train(machine(), rows(), updates=7, kernels=False, **settings)
    for way in [{"backend": backend, "kernels": True}, {}, {"backend": "numpy", "kernels": False}]:
        run = train(run, rows(), updates=7, **way)
    assert_same(run.model, train(machine(), rows(), updates=28, kernels=False, **settings).model, 1e-9)


@pytest.fixture
def fusing(backend):
    if backend == "torch":
        pytest.skip("compiling takes too long for every test run; `benchmarks/gpu.py --device cpu` does it")


@pytest.mark.parametrize(("hidden", "sampler"), [(Bernoulli(400), PCD()), (ReLU(100), PT(4))], ids=["PCD", "PT"])
def test_fused_float32_updates_pass_their_check(hidden, sampler, backend, fusing, replayed, monkeypatch):
    monkeypatch.setenv("RBM_FUSE", "1")
    data = np.random.default_rng(0).random((1000, 784)) < 0.13
    assert train(RBM.for_data(data, hidden), data, sampler=sampler, updates=30, backend=backend).path == "fused replay"


def test_the_same_fused_results(backend, fusing, replayed, monkeypatch):
    monkeypatch.setenv("RBM_FUSE", "1")
    assert_trains_as_numpy(backend, machine(), rows(), "fused replay", updates=30, batch_size=4, **OPTIONS["adam"])
    here, there = (ais(machine(), rows(), steps=30, backend=b) for b in ("numpy", backend))
    np.testing.assert_allclose(there.log_weights, here.log_weights, atol=1e-9)
