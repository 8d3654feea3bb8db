"""The pseudo-likelihood against the full table of probabilities, and the reconstruction error against arithmetic."""

import numpy as np
import pytest

from rbm_lib import RBM, Bernoulli, Binomial, Gaussian, Joined, NoisyReLU, ReLU, Softmax
from rbm_lib.likelihood import distribution
from rbm_lib.measures import pseudo_likelihood, reconstruction_error

VISIBLE = [Bernoulli(4), Binomial(3, 3), Softmax(2, 3), Joined([Binomial(1, 2), Softmax(2, 3), Bernoulli(2)])]
HIDDEN = [Bernoulli(3), ReLU(2), Gaussian(2, variance=0.5), Softmax(1, 3)]


def random_model(visible, hidden, scale=0.7):
    rng = np.random.default_rng(0)
    W, b, c = (scale * rng.normal(size=size) for size in [(visible.n, hidden.n), visible.n, hidden.n])
    return RBM.from_arrays(W, b, c, visible, hidden)


@pytest.mark.parametrize("hidden", HIDDEN, ids=repr)
@pytest.mark.parametrize("visible", VISIBLE, ids=repr)
def test_pseudo_likelihood_matches_conditionals_read_from_the_table(visible, hidden):
    model = random_model(visible, hidden)
    states, p = distribution(model)
    chosen = np.random.default_rng(1).integers(len(states), size=12)
    groups, expected = visible.groups(), 0.0
    for row in chosen:
        for group in np.unique(groups):
            same_elsewhere = (states == states[row])[:, groups != group].all(axis=1)
            expected += np.log(p[row] / p[same_elsewhere].sum()) / len(chosen)
    assert pseudo_likelihood(model, states[chosen]) == pytest.approx(expected, rel=1e-10)


def test_without_weights_it_is_the_likelihood_even_over_several_blocks():
    rng = np.random.default_rng(0)
    model = RBM.from_arrays(np.zeros((600, 2)), rng.normal(size=600), [1, -1])
    data = rng.random((1000, 600)) < 0.3
    assert pseudo_likelihood(model, data) == pytest.approx(model.log_likelihood(data), rel=1e-10)
    on = 1 / (1 + np.exp(-model.visible.bias))
    assert reconstruction_error(model, data) == pytest.approx(((data - on) ** 2).sum(axis=1).mean(), rel=1e-10)


def test_huge_float32_weights_do_not_overflow():
    model = RBM.from_arrays(np.float32([[2000], [2000]]), [-1000, -1000], [-2000])
    assert pseudo_likelihood(model, [[1, 1], [0, 0]]) == pytest.approx(0)
    assert pseudo_likelihood(model, [[1, 0]]) == pytest.approx(-2 * (1000 - np.log(2)))


def test_reconstruction_error_by_hand():
    binary = RBM.from_arrays([[np.log(3)], [0]], [np.log(3) / 4, 0], [0])  # h = 3/4, so the means are 3/4 and 1/2
    assert reconstruction_error(binary, [[1, 0]]) == pytest.approx(1 / 16 + 1 / 4)
    real = RBM.from_arrays([[2.0], [0.0]], [1, -1], [0], Gaussian(2))  # h = 1/2, so the means are 2 and −1
    assert reconstruction_error(real, [[0, 3], [0, -1]]) == pytest.approx((20 + 4) / 2)


@pytest.mark.parametrize(
    ("visible", "hidden", "data", "message"),
    [
        (Gaussian(2), Bernoulli(2), [[0, 1]], "continuous"),
        (Joined([Bernoulli(1), ReLU(1)]), Bernoulli(2), [[0, 1]], "continuous"),
        (Bernoulli(2), NoisyReLU(2), [[0, 1]], "no exact energy"),
        (Bernoulli(2), Bernoulli(2), [[0.5, 1]], "Binarise"),
        (Bernoulli(2), Bernoulli(2), [[0, 1, 1]], "wrong width"),
    ],
)
def test_pseudo_likelihood_refuses_with_the_reason(visible, hidden, data, message):
    with pytest.raises(ValueError, match=message):
        pseudo_likelihood(random_model(visible, hidden), data)


@pytest.mark.parametrize("measure", [pseudo_likelihood, reconstruction_error])
def test_arguments_in_the_wrong_order_are_refused(measure):
    with pytest.raises(TypeError, match=r"run\.model"):
        measure([[0, 1]], random_model(Bernoulli(2), Bernoulli(2)))
