"""AIS and reverse AIS against exact values of ln Z."""

import numpy as np
import pytest
from zoo import WITH_ENERGY, exact, machine, rows

from rbm_lib import RBM, Bernoulli, Gaussian, Joined, ReLU, ais, reverse_ais

PAIRS = sorted(
    {pair for kind in WITH_ENERGY for pair in [(kind, kind), (kind, "bernoulli"), ("bernoulli", kind)]}
    | {("gaussian", "relu"), ("relu", "learned")}
)


@pytest.mark.parametrize(("visible", "hidden"), PAIRS)
@pytest.mark.parametrize("steps", [2, 12])
def test_both_directions_are_unbiased_at_any_length(visible, hidden, steps):
    """With two steps, a chain sampled at the wrong temperature or a misplaced weight cannot hide."""
    model, truth = machine(visible, hidden), exact(visible, hidden)
    chains, data = 12_000 // steps, None if steps == 12 else 0.5 * (truth.draw(50) + truth.draw(50).mean(axis=0))
    if data is not None and not truth.discrete:
        data = truth.draw(50)  # a base narrower than the model would give weights without a variance
    forward = ais(model, data, chains, steps, kernels=False)
    backward = reverse_ais(model, truth.draw(chains), data, steps, kernels=False)
    for estimate in (forward, backward):
        standard_error = (estimate.interval[1] - estimate.log_z) / 1.96
        assert abs(estimate.log_z - truth.log_z) < 4.5 * standard_error < 0.15


def test_two_gaussian_layers_against_the_closed_form():
    rng = np.random.default_rng(0)
    W, bias = 0.15 * rng.normal(size=(6, 4)), rng.normal(size=10)
    model = RBM.from_arrays(W, bias[:6], bias[6:], Gaussian(6, 0.5, learn_variance=True), Gaussian(4, 2.0))
    precision = np.block([[2 * np.eye(6), -W], [-W.T, np.eye(4) / 2]])
    log_z = (bias @ np.linalg.solve(precision, bias) - np.linalg.slogdet(precision / (2 * np.pi))[1]) / 2
    data = model.sample(200, steps=30)
    assert ais(model, data, 200, 200, kernels=False).log_z == pytest.approx(log_z, abs=0.1)
    assert reverse_ais(model, data, data, 200, kernels=False).log_z == pytest.approx(log_z, abs=0.1)


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    intervals = np.array([ais(machine(), steps=4, seed=seed, kernels=False).interval for seed in range(200)])
    assert 0.88 < ((intervals[:, 0] < exact().log_z) & (exact().log_z < intervals[:, 1])).mean() < 0.995


def test_the_base_is_fitted_to_the_data_or_else_is_the_models_visible_layer():
    model = RBM.from_arrays(np.zeros((2, 1)), np.log([3, 1 / 3]), [0])
    for data, perfect in [(None, True), ([[0.75, 0.25]], True), ([[0.5, 0.5]], False)]:
        estimate = ais(model, data, steps=3, kernels=False)
        assert (np.ptp(estimate.log_weights) < 1e-12) == perfect == (estimate.effective_chains > 99.99)


def test_an_estimates_likelihood_and_weights_in_float32():
    model = machine().astype(np.float32)
    estimate = ais(model, steps=100, kernels=False)
    assert estimate.log_weights.dtype == np.float64
    assert estimate.log_likelihood(rows()) == pytest.approx(model.log_likelihood(rows()), abs=0.05)


@pytest.mark.parametrize("visible", [Gaussian(2), ReLU(2), Joined([Gaussian(1), Bernoulli(1)])], ids=repr)
@pytest.mark.parametrize("hidden", [Gaussian(1), ReLU(1)], ids=repr)
def test_an_infinite_z_is_reported(visible, hidden):
    def model(w):  # (v² + h²)/2 − wvh is bounded below only for w < 1
        return RBM.from_arrays([[w], [0]], [0, 0], [0], visible, hidden)

    start = np.ones((2, 2))
    for ask in [lambda m: ais(m, steps=1), lambda m: reverse_ais(m, start, steps=1), lambda m: m.sample(1), RBM.log_z]:
        with pytest.raises(ValueError, match=r"no finite Z.*weight decay"):
            ask(model(1.02))
    with pytest.raises(ValueError, match="no finite Z"):
        model(1e200).sample(1)
    assert np.isfinite(ais(model(0.98), steps=2, kernels=False).log_z)


def test_negative_weights_between_relu_layers_leave_z_finite():
    model = RBM.from_arrays([[-3.0]], [0], [0], ReLU(1), ReLU(1))
    log_z = np.log(np.arccosh(3) / np.sqrt(8))  # ∬ exp(−v²/2 − h²/2 − 3vh) over the positive quadrant
    assert ais(model, chains=1000, steps=30, kernels=False).log_z == pytest.approx(log_z, abs=0.04)


def test_units_without_an_energy_are_refused():
    for method in (ais, reverse_ais):
        with pytest.raises(ValueError, match=r"no exact energy.*Use ReLU"):
            method(machine("bernoulli", "noisy"), rows())
