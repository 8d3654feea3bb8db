"""torch against NumPy, on the CPU and, where there is one, on a CUDA card.

benchmarks/gpu.py runs this file on machines that have only torch, NumPy and pytest, so import nothing else.
"""

import numpy as np
import pytest
import torch
from zoo import DISCRETE, assert_same, every_energy, every_kind, every_kind_and_sampler, exact, machine, rows

from rbm_lib import L1, PCD, RBM, Adam, Bernoulli, L1x, SparsityTarget, ais, exact_gradient, reverse_ais, train

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA card")
pytestmark = pytest.mark.parametrize("backend", ["torch", pytest.param("cuda", marks=[pytest.mark.cuda, needs_card])])


def assert_trains_as_numpy(backend, start, data, **settings):
    runs = [train(start, data, backend=b, kernels=False, record_every=50, **settings) for b in ("numpy", backend)]
    assert runs[1].path == f"{backend} arrays"
    assert all(isinstance(x, np.ndarray) for x in (runs[1].model.arrays() | runs[1].chains).values())
    assert_same(runs[0].model, runs[1].model, 1e-9)
    assert_same(runs[0].chains, runs[1].chains, 1e-8)
    assert_same(runs[0].history, runs[1].history, 1e-8)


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
