"""The model's formulas, its starts, and the public interface as a reader first meets it."""

import numpy as np
import pytest
from oracles import conditional, log_sum, sigmoid
from zoo import KINDS, assert_same, distance, every_energy, every_kind, machine, rows

from rbm_lib import (
    CD,
    PCD,
    PT,
    RBM,
    Bernoulli,
    Binomial,
    Gaussian,
    NoisyReLU,
    ReLU,
    Softmax,
    ais,
    datasets,
    load,
    train,
)
from rbm_lib.initialisation import INITIALISATIONS


def test_the_public_interface(tmp_path):
    layers = [Bernoulli(2), Gaussian(2, variance=1.0, learn_variance=False), Binomial(2, trials=3), ReLU(2)]
    assert [layer.n for layer in [*layers, NoisyReLU(2), Softmax(sites=2, categories=3)]] == [2, 2, 2, 2, 2, 6]
    assert (CD(), PCD(), PT()) == (CD(k=1), PCD(k=1, chains=None), PT(temperatures=10, k=1))

    data = datasets.bars_and_stripes(3)
    start = RBM.for_data(data, hidden=Bernoulli(4), seed=0)
    run = train(
        start, data, sampler=PCD(k=1), updates=200, learning_rate=0.1, weight_decay=0.0, momentum=0.0,
        centering="dd", batch_size=16, seed=0, backend="numpy", kernels=False,
    )  # fmt: skip
    run = train(run, data, updates=100)
    model = run.model
    assert run.path == "numpy arrays"
    assert run.history["update"][[0, -1]].tolist() == [0, 300]
    assert run.history["log_likelihood"][-1] == pytest.approx(model.log_likelihood(data))
    assert model.log_likelihood(data) == pytest.approx(-model.free_energy(data).mean() - model.log_z())
    assert (model.weights.shape, model.visible.bias.shape, model.hidden.bias.shape) == ((9, 4), (9,), (4,))
    assert model.visible_mean(model.hidden_mean(data)).shape == (16, 9)
    assert model.sample(100, steps=10, seed=0).shape == model.sample(100, steps=10, start=data[:1]).shape == (100, 9)
    estimate = ais(model, data=data, chains=100, steps=100, seed=0, kernels=False)
    assert estimate.interval[0] < estimate.log_z < estimate.interval[1]
    assert estimate.log_weights.shape == (100,)
    model.save(tmp_path / "model.npz")
    assert_same(load(tmp_path / "model.npz"), RBM.from_arrays(model.weights, model.visible.bias, model.hidden.bias))


def test_a_binary_models_energy_and_free_energy():
    model, v = machine(), rows()
    W, b, c = model.weights, model.visible.bias, model.hidden.bias
    states = np.array(list(np.ndindex(2, 2, 2)), dtype=float)
    energies = np.array([-v @ b - h @ c - v @ W @ h for h in states])
    np.testing.assert_allclose([model.energy(v, h) for h in states], energies, atol=1e-12)
    np.testing.assert_allclose(model.free_energy(v), -log_sum(-energies, axis=0))
    np.testing.assert_allclose(model.hidden_mean(v), sigmoid(v @ W + c))


@every_energy
def test_conditional_means_on_either_side(kind):
    model, other = machine("bernoulli", kind), machine(kind, "bernoulli")
    x, laws = np.array([1.0, 0.0, 1.0]), KINDS[kind][1]
    np.testing.assert_allclose(model.hidden_mean([x])[0], conditional(laws, x @ model.weights + model.hidden.bias)[1])
    np.testing.assert_allclose(other.visible_mean([x])[0], conditional(laws, other.weights @ x + other.visible.bias)[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_huge_weights_do_not_overflow(dtype):
    model = RBM.from_arrays(np.array([[1e4, -1e4]], dtype), [0], [0, 0])
    assert model.free_energy([[1]]) == pytest.approx([-1e4])
    assert model.hidden_mean([[1]]).tolist() == [[1, 0]]
    assert model.log_likelihood([[0]]) == pytest.approx(np.log(4) - 1e4)


@every_kind
def test_a_float32_model_answers_in_float32(kind):
    model, data = machine(kind).astype(np.float32), rows(kind)
    answers = model.free_energy(data), model.hidden_mean(data), model.visible_mean(data), model.sample(2, 2)
    assert {x.dtype for x in answers} == {np.dtype(np.float32)}


def test_small_starts_are_float64_and_large_ones_float32():
    assert RBM.for_data(np.eye(9), Bernoulli(4)).weights.dtype == np.float64
    assert RBM.for_data(np.eye(784), Bernoulli(16)).weights.dtype == np.float32


def test_a_start_has_the_datas_log_odds_and_finite_biases_for_constant_columns():
    start = RBM.for_data([[0, 1, 1], [0, 1, 0], [0, 1, 0]], Bernoulli(2))
    np.testing.assert_allclose(sigmoid(start.visible.bias), [0.001, 0.999, 1 / 3])
    assert not start.hidden.bias.any()


def test_a_centered_start_leaves_the_mean_inputs_alone():
    data = rows()
    plain, centered = (RBM.for_data(data, Bernoulli(4), centered=flag) for flag in (False, True))
    np.testing.assert_allclose(centered.hidden_mean([data.mean(axis=0)]), 0.5)
    np.testing.assert_allclose(centered.visible_mean([[0.5] * 4])[0], data.mean(axis=0))
    np.testing.assert_array_equal(centered.weights, plain.weights)


@pytest.mark.parametrize("init", INITIALISATIONS)
def test_each_initialisation_has_its_spread_and_follows_its_seed(init):
    glorot = np.sqrt(2 / 400)
    spread = {
        "glorot_uniform": glorot,
        "glorot_normal": glorot,
        "hinton": 0.01,
        "fan_in": np.sqrt(0.1 / 900),
        "zeros": 0,
    }
    first, again, other = (RBM.for_data(np.eye(300), Bernoulli(100), init=init, seed=seed) for seed in (0, 0, 1))
    assert first.weights.std() == pytest.approx(spread[init], rel=0.02)
    assert abs(first.weights.mean()) <= 0.03 * spread[init]
    assert_same(first, again)
    assert (distance(first, other) > 0) == (init != "zeros")


def test_a_model_shares_no_memory_with_its_arguments():
    W, b, c, hidden = np.ones((2, 2)), np.ones(2), np.ones(2), Bernoulli(2)
    for model in [RBM.from_arrays(W, b, c, hidden=hidden), RBM.for_data(W, hidden)]:
        assert not any(np.shares_memory(x, y) for x in model.arrays().values() for y in (W, b, c, hidden.bias))
    assert not hidden.bias.any()
