"""Each unit type against enumeration or quadrature of its own definition."""

import math

import numpy as np
import pytest
from oracles import Finite, conditional, finite_differences, layer_grid, log_sum, sigmoid
from zoo import DISCRETE, KINDS, every_energy, every_kind, rows

import rbm_lib
from rbm_lib import RBM, Bernoulli, Binomial, Gaussian, Joined, NoisyReLU, Softmax, Units, train
from rbm_lib.backends import to_backend
from rbm_lib.backends.random import Stream

INPUTS = [-1000, -100, -31, -29, -8, -1, 0, 0.5, 3, 29, 31, 1000]
EVEN = (np.arange(4096) + 0.5) / 4096  # stands in for uniform numbers, with an error of 1/N rather than 1/√N


def test_the_list_of_kinds_has_every_public_unit_type():
    public = {x for x in vars(rbm_lib).values() if isinstance(x, type) and issubclass(x, Units)} - {Units}
    assert public <= {type(layer) for layer, _ in KINDS.values()}


@every_energy
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_cumulant_mean_and_sampler(kind, dtype, backend):
    layer, laws = KINDS[kind]

    def moved(x):
        return to_backend(np.array(x, dtype=dtype), backend)

    layer = layer.replace({name: moved(x) for name, x in layer.arrays().items()})
    close = {"rtol": 1e-5 if dtype == np.float32 else 1e-8, "atol": 1e-6 if dtype == np.float32 else 1e-12}
    grain = np.concatenate([[3 / len(EVEN) * isinstance(law, Finite)] * law.width for law in laws])
    for size in INPUTS:
        I = size + np.arange(layer.n) / 4
        cumulant, mean, variance = conditional(laws, I)
        draws = layer.sample(moved([I] * len(EVEN)), moved(np.repeat(EVEN[:, None], layer.n, axis=1)))
        found = [to_backend(x, "numpy") for x in (layer.cumulant(moved([I])), layer.mean(moved([I])), draws)]
        assert all(x.dtype == dtype for x in found)
        np.testing.assert_allclose(found[0].sum(), cumulant, **close)
        np.testing.assert_allclose(found[1][0], mean, **close)
        draws = found[2].astype(float)
        assert (abs(draws.mean(axis=0) - mean) <= 1e-3 * abs(mean) + grain + 1e-6 * variance**0.5).all(), size
        assert (abs(draws.var(axis=0) - variance) <= 5e-3 * variance + 3 * grain).all(), size
        layer.check(draws, "draws")
        layer.check_states(draws, "draws")


@every_energy
def test_potential_and_cumulant_make_a_normalised_distribution(kind):
    layer, laws = KINDS[kind]
    x, log_weights = layer_grid(laws)
    I = np.linspace(-1, 1, layer.n)
    assert layer.cumulant(I).sum() == pytest.approx(log_sum(log_weights + x @ I), abs=1e-9)
    expected = [
        sum(
            -law.log_weights[(law.points == own).all(axis=1)][0] if isinstance(law, Finite) else law.potential(own[0])
            for law, own in zip(laws, np.split(row, np.cumsum([law.width for law in laws])[:-1]), strict=True)
        )
        for row in rows(kind)
    ]
    np.testing.assert_allclose(layer.potential(rows(kind)).sum(axis=1), expected, atol=1e-12)


@every_energy
def test_gradients_in_a_units_own_parameters(kind):
    layer, x = KINDS[kind][0], rows(kind, 1)
    for method in ("potential", "cumulant"):
        found = getattr(layer, f"{method}_gradient")(x)
        assert found.keys() == set(layer.trained) - {"bias"}
        for name, gradient in found.items():

            def value(theta, name=name, method=method):
                return getattr(layer.replace({name: theta}), method)(x).sum()

            np.testing.assert_allclose(gradient[0], finite_differences(value, layer.arrays()[name]), atol=1e-8)


@every_kind
def test_a_fitted_layer_has_the_datas_means(kind):
    data = rows(kind, 200)
    layer = KINDS[kind][0].fit(data.mean(axis=0), data.var(axis=0))
    np.testing.assert_allclose(layer.mean(layer.bias), data.mean(axis=0), atol=1e-8)


@every_energy
def test_mixing_two_layers_mixes_their_energies(kind):
    first, x, rng = KINDS[kind][0], rows(kind), np.random.default_rng(0)
    second = first.replace({name: a + rng.normal(size=a.shape) for name, a in first.arrays().items()})
    a, b, mixed = (layer.potential(x) - layer.bias * x for layer in (first, second, first.mix(second, 0.3)))
    np.testing.assert_allclose(mixed, 0.3 * a + 0.7 * b, atol=1e-12)


@pytest.mark.parametrize("kind", DISCRETE)
@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_states_are_listed_once_each_with_the_last_unit_fastest(kind, backend):
    layer, laws = KINDS[kind]
    states = layer.states(to_backend(np.arange(layer.count_states()), backend))
    np.testing.assert_array_equal(to_backend(states, "numpy"), layer_grid(laws)[0])


def test_a_softmax_site_is_one_draw_and_sites_are_independent():
    p = np.array([0.2, 0.3, 0.5])
    sites = Softmax(2, 3).draw(np.log(np.tile(p, (40_000, 2))), Stream(0)).reshape(-1, 2, 3)
    assert (sites.sum(axis=2) == 1).all()
    np.testing.assert_allclose(sites[:, 0].T @ sites[:, 1] / len(sites), np.outer(p, p), atol=0.01)


@pytest.mark.parametrize("I", [-1000, -3, 0, 1, 1000])
def test_a_binomial_of_many_trials_in_float32(I):
    draws = Binomial(1, 255).sample(np.full((len(EVEN), 1), I, np.float32), EVEN[:, None].astype(np.float32))
    assert draws.mean() == pytest.approx(255 * sigmoid(I), rel=1e-3)
    assert draws.var() == pytest.approx(255 * sigmoid(I) * sigmoid(-I), rel=5e-3)


@pytest.mark.parametrize("I", [-1000.0, -2.0, 0.0, 1.5, 1000.0])
def test_noisy_relu_follows_its_definition(I):
    z = np.linspace(-9, 9, 20_001)
    x, p = np.maximum(0, I + math.sqrt(sigmoid(I)) * z), np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()
    inputs = np.full((len(EVEN), 1), I, np.float32)
    draws = NoisyReLU(1).sample(inputs, EVEN[:, None].astype(np.float32))
    assert NoisyReLU(1).mean(inputs)[0, 0] == pytest.approx(p @ x, rel=1e-3, abs=1e-7)
    assert draws.mean() == pytest.approx(p @ x, rel=1e-3, abs=1e-6)
    assert (draws == 0).mean() == pytest.approx(p @ (x == 0), abs=1e-3)


@pytest.mark.parametrize(("mean", "deviation"), [(0, 0), (1, 0), (-5, 0), (9, 0), (5, 0.3)])
@pytest.mark.parametrize("joined", [False, True])
def test_a_learned_variance_is_stable_on_a_constant_or_narrow_column(mean, deviation, joined):
    data = np.random.default_rng(0).normal([0, 0, mean], [1, 1, deviation], (200, 3))
    visible = Gaussian(3, learn_variance=True)
    start = RBM.for_data(data, Bernoulli(3), Joined([visible]) if joined else visible)
    run = train(start, data, updates=200, record_every=5, kernels=False)
    curve, layer = run.history["log_likelihood"], run.model.visible.parts[0] if joined else run.model.visible
    assert curve.min() > curve[0] - 0.5
    assert layer.variance.min() > 0.00999
    assert run.model.sample(400, steps=10)[:, 2].mean() == pytest.approx(mean, abs=0.3)


def test_a_learned_variance_finds_the_datas_and_a_fixed_one_stays():
    data = np.random.default_rng(0).normal(0, [0.5, 2], (500, 2))
    for learn, expected in [(True, data.var(axis=0)), (False, [1, 1])]:
        start = RBM.from_arrays(np.zeros((2, 1)), [0, 0], [-20], Gaussian(2, learn_variance=learn))
        model = train(start, data, updates=600, learning_rate=0.03, kernels=False).model
        np.testing.assert_allclose(model.visible.variance, expected, rtol=0.1)
