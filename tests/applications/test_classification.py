"""The classifier against a table of every (x, y, h), written here without the library."""

from itertools import product

import numpy as np
import pytest

from rbm_lib import RBM, Bernoulli, Gaussian, Joined, Softmax, datasets, exact_gradient, train
from rbm_lib.applications import classification
from rbm_lib.applications.classification import UNKNOWN, Classifier, Hybrid, discriminative_gradient, fit
from rbm_lib.backends.random import Stream

X, H = (np.array(list(product([0.0, 1.0], repeat=n))) for n in (3, 2))
ROWS, LABELS = np.array([1, 4, 6, 6, 7]), np.array([0, 2, 1, 0, 2])
V = np.hstack([X[ROWS], np.eye(3)[LABELS]])


@pytest.fixture
def model():
    rng = np.random.default_rng(0)
    layer = Joined([Bernoulli(3), Softmax(1, 3)])
    return RBM.from_arrays(rng.normal(0, 1.5, (6, 2)), rng.normal(size=6), rng.normal(size=2), visible=layer)


def joint(model):
    """p(x, y, h)."""
    W, b, c = model.weights, model.visible.bias, model.hidden.bias
    weights = [np.exp((v := np.r_[x, y]) @ b + h @ c + v @ W @ h) for x in X for y in np.eye(3) for h in H]
    return np.reshape(weights, (8, 3, 4)) / np.sum(weights)


def objective(model, weight, known=True):
    p = joint(model).sum(axis=2)[ROWS]
    both, alone = np.log(p[np.arange(5), LABELS]), np.log(p.sum(axis=1))
    return (1 - weight) * np.mean(both - alone) + weight * np.where(known, both, alone).mean()


def assert_is_gradient(found, function, model, atol):
    assert found.keys() == model.arrays().keys()
    for name, x in model.arrays().items():
        for index in np.ndindex(x.shape):
            step = np.zeros_like(x)
            step[index] = 1e-5
            slope = (function(model.replace({name: x + step})) - function(model.replace({name: x - step}))) / 2e-5
            assert found[name][index] == pytest.approx(slope, abs=atol), (name, index)


def test_the_conditionals_are_those_of_the_joint_table(model):
    p = joint(model)
    assert np.allclose(Classifier(model, 3).probabilities(X), p.sum(axis=2) / p.sum(axis=(1, 2))[:, None])
    given_h = p / p.sum(axis=(0, 1))
    assert np.allclose(model.visible_mean(H), np.hstack([given_h.sum(axis=1).T @ X, given_h.sum(axis=0).T]))
    on = (p @ H / p.sum(axis=2, keepdims=True))[ROWS, LABELS]
    assert np.allclose(model.hidden_mean(V), on)
    assert np.allclose(discriminative_gradient(model, V, 3).hidden_mean, on.mean(axis=0))


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_the_hybrid_gradient_is_that_of_its_objective(model, weight):
    found = Hybrid(3, weight, exact_gradient)(train(model, V, updates=0), (V, V), Stream(0))
    assert_is_gradient(found.parameters, lambda m: objective(m, weight), model, atol=1e-7)


def test_unlabelled_rows_count_through_their_marginal(model):
    known = np.array([True, False, False, True, False])
    partly = np.tile(np.hstack([V[:, :3], V[:, 3:] * known[:, None]]), (20_000, 1))
    found = Hybrid(3, 0.7, exact_gradient)(train(model, V, updates=0), (V, partly), Stream(0))
    assert_is_gradient(found.parameters, lambda m: objective(m, 0.7, known), model, atol=0.004)


def test_huge_weights_do_not_overflow(model):
    huge = model.map(lambda x: 1e3 * x)
    scores = np.array([-huge.free_energy(np.hstack([X, np.tile(y, (8, 1))])) for y in np.eye(3)])
    assert np.array_equal(Classifier(huge.astype(np.float32), 3).predict(X), scores.argmax(axis=0))


@pytest.mark.parametrize("weight", [0, 0.01, 1])
def test_it_learns_what_no_linear_classifier_can(weight):
    x = np.tile(X[:4, 1:], 3)
    xor = (x[:, 0] != x[:, 1]).astype(int)
    assert fit(x, xor, hidden=16, weight=weight, epochs=600, learning_rate=0.03).error(x, xor) == 0


def test_unlabelled_rows_matter_only_to_the_generative_term():
    bars = datasets.bars_and_stripes(3)
    labels = np.r_[0, 1, 0, 1, np.full(len(bars) - 4, UNKNOWN)]
    other = np.vstack([bars[:4], 0 * bars[4:]])
    for weight, same in [(0, True), (0.5, False)]:
        a, b = (fit(x, labels, hidden=3, weight=weight, epochs=5) for x in (bars, other))
        assert np.array_equal(a.rbm.weights, b.rbm.weights) == same
    assert a.error(bars, labels) == a.error(bars[:4], labels[:4])


def test_torch_makes_the_same_updates():
    pytest.importorskip("torch")
    labels = [0, 1, UNKNOWN, 2, 1, UNKNOWN, 0, 2]
    a, b = (fit(X, labels, hidden=3, weight=0.3, epochs=5, backend=name) for name in ("numpy", "torch"))
    assert np.allclose(a.rbm.weights, b.rbm.weights, atol=1e-4)


def test_it_saves_and_loads(model, tmp_path):
    Classifier(model, 3).save(tmp_path / "a.npz")
    assert np.array_equal(
        classification.load(tmp_path / "a.npz").probabilities(X), Classifier(model, 3).probabilities(X)
    )
    model.save(tmp_path / "b.npz")
    with pytest.raises(ValueError, match="single RBM"):
        classification.load(tmp_path / "b.npz")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": [0, 1]}, "each of 4 rows"),
        ({"labels": np.eye(4)}, "each of 4 rows"),
        ({"labels": list("abab")}, "whole numbers"),
        ({"labels": [0, 1, 0.5, 1]}, "whole numbers"),
        ({"labels": [0, 1, np.nan, 1]}, "whole numbers"),
        ({"labels": [0, 1, -2, 1]}, "whole numbers"),
        ({"labels": [-1] * 4}, "Every label"),
        ({"labels": [1, 1, -1, 1]}, "one class"),
        ({"labels": [0, 1, 10**12, 1]}, "Number the classes"),
        ({"weight": 1.5}, "between 0"),
        ({"epochs": 0}, "epochs"),
        ({"data": 255 * H}, "Divide 0..255"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises((ValueError, MemoryError), match=message):
        fit(**{"data": H, "labels": [0, 1, 0, 1]} | change)


def test_a_classifier_refuses_what_its_formula_does_not_cover(model):
    with pytest.raises(ValueError, match="wrong width"):
        Classifier(model, 3).predict(V)
    with pytest.raises(TypeError, match="hidden layer"):
        Classifier(RBM(model.weights, model.visible, Gaussian(2)), 3)
