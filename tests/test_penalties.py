"""Each penalty's pull against finite differences of its definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import finite_differences, sigmoid
from zoo import assert_same, machine, rows

from rbm_lib import L1, L2, RBM, L1x, SparsityTarget, exact_gradient, train

quick = settings(max_examples=12, derandomize=True, deadline=None, database=None)
seeds, strengths = st.integers(0, 2**32), st.floats(0.01, 2)


def pull(model, data, penalty):
    """What the penalty takes from one update."""
    plain, penalised = (
        train(model, data, updates=1, learning_rate=1, penalties=own, likelihood=False, kernels=False).step
        for own in ([], [penalty])
    )
    return {name: plain[name] - penalised[name] for name in plain}


@quick
@given(seeds, strengths, st.floats(1, 3))
def test_weight_penalties(seed, strength, x):
    rng = np.random.default_rng(seed)
    W = rng.uniform(0.01, 1, (3, 2)) * rng.choice([-1, 1], (3, 2))
    for penalty, value in [
        (L2(strength), lambda W: strength * (W**2).sum() / 2),
        (L1(strength), lambda W: strength * abs(W).sum()),
        (L1x(strength, x), lambda W: strength * sum(abs(unit).sum() ** x for unit in W.T) / x),
    ]:
        assert penalty.value(W) == pytest.approx(value(W))
        expected = {"weights": finite_differences(value, W), "visible.bias": 0, "hidden.bias": 0}
        assert_same(pull(RBM.from_arrays(W, [1, 1, 1], [1, 1]), rows(), penalty), expected, 1e-7)


@quick
@given(seeds, strengths, st.floats(0.01, 0.99))
def test_the_sparsity_target_descends_a_cross_entropy_through_each_units_mean_input(seed, strength, target):
    model, data = machine(), np.random.default_rng(seed).random((5, 3))
    W, c, mean = model.weights, model.hidden.bias, data.mean(axis=0)

    def value(new_W, new_c):  # each row keeps its own departure from the mean input
        q = sigmoid(mean @ new_W + new_c + (data - mean) @ W)
        return -strength * (target * np.log(q) + (1 - target) * np.log(1 - q)).mean(axis=0).sum()

    found = pull(model, data, SparsityTarget(strength, target))
    np.testing.assert_allclose(found["weights"], finite_differences(lambda x: value(x, c), W), atol=1e-7)
    np.testing.assert_allclose(found["hidden.bias"], finite_differences(lambda x: value(W, x), c), atol=1e-7)


def test_the_sparsity_target_keeps_a_running_average_and_is_reached():
    options = {"gradient": exact_gradient, "penalties": [SparsityTarget(3, 0.1, decay=0.7)], "kernels": False}
    first = train(machine(), rows(), updates=1, **options)
    activities = [model.hidden_mean(rows()).mean(axis=0) for model in (machine(), first.model)]
    np.testing.assert_allclose(
        train(first, rows(), updates=1).penalty_memory["activity"], np.dot([0.7, 0.3], activities)
    )
    trained = train(first, rows(), updates=200, likelihood=False).model
    np.testing.assert_allclose(trained.hidden_mean(rows()).mean(axis=0), 0.1, atol=0.02)


def test_weight_decay_is_l2():
    options = [{"weight_decay": 0.1}, {"penalties": [L2(0.1)]}]
    assert_same(*(train(machine(), rows(), updates=5, kernels=False, **own).model for own in options))
