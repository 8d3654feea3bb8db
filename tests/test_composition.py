import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rbm_lib import RBM, ReLU
from rbm_lib.composition import (
    activity,
    effective_temperature,
    participation_ratio,
    planted,
    silent,
    strongly_active,
    weight_sparsity,
    weight_strength,
)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(count=st.integers(0, 12), exponent=st.integers(-200, 200), power=st.sampled_from([1, 2, 3]))
def test_equal_entries_are_counted_exactly_at_any_scale(count, exponent, power):
    x = 10.0**exponent * (np.arange(12) < count) * (-1) ** np.arange(12)
    assert participation_ratio(x, power) == pytest.approx(count)


def test_unequal_entries_by_hand():
    assert participation_ratio([[2, 1, 0], [0, 0, 0]]) == pytest.approx([9 / 5, 0])
    assert participation_ratio([2, -1, 0], power=2) == pytest.approx(25 / 17)
    assert participation_ratio(np.uint8([200, 100, 0]), power=3) == pytest.approx(81 / 65)


@pytest.mark.parametrize(("m", "n"), [(900, 60), (200, 500)])
@pytest.mark.parametrize(("sparsity", "temperature"), [(1.0, 2.0), (0.3, 0.1), (0.05, 0.004)])
def test_planted_sparsity_and_temperature_are_recovered(m, n, sparsity, temperature):
    W = planted(m, n, sparsity, temperature, seed=1).weights
    assert weight_sparsity(W) == pytest.approx(np.count_nonzero(W) / W.size)
    assert weight_sparsity(W) == pytest.approx(sparsity, rel=0.08)
    assert weight_strength(W) == pytest.approx(sparsity / temperature, rel=0.08)
    assert effective_temperature(W) == pytest.approx(temperature)
    assert abs(np.sign(W).mean()) < 0.02


def test_dense_weights_of_unequal_size_read_as_their_kurtosis_says():
    rng = np.random.default_rng(0)
    assert weight_sparsity(rng.normal(size=(2000, 50))) == pytest.approx(1 / 3, rel=0.03)
    assert weight_sparsity(rng.uniform(-1, 1, (2000, 50))) == pytest.approx(5 / 9, rel=0.03)


def test_no_weights_are_infinitely_hot():
    assert weight_sparsity(np.zeros((4, 3))) == 0
    assert effective_temperature(np.zeros((4, 3))) == math.inf


def test_counts_on_units_that_each_watch_their_own_pixels():
    model = RBM.from_arrays(np.repeat(np.eye(6), 4, axis=0), np.zeros(24), np.full(6, -1.0), hidden=ReLU(6))
    v = np.repeat(np.tri(7, 6, -1), 4, axis=1)  # row k lights the pixels of k units
    assert activity(model, v) == pytest.approx(3 * np.tri(7, 6, -1))
    assert strongly_active(model, v) == pytest.approx(np.arange(7))
    assert silent(model, v).tolist() == [6, 5, 4, 3, 2, 1, 0]
    v[1, 4:6] = 1  # a second unit is woken, but weakly
    assert strongly_active(model, v)[1] == pytest.approx(28**2 / 730)
    assert silent(model, v)[1] == 4


def test_a_planted_feature_wakes_its_own_unit_alone():
    model = planted(600, 30, sparsity=1.0, temperature=0.1, threshold=15.0)
    features = model.weights.T > 0
    assert activity(model, features).argmax(axis=1).tolist() == list(range(30))
    assert strongly_active(model, features) == pytest.approx(np.ones(30))
    assert (silent(model, features) == 29).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: participation_ratio([1, np.nan]), "finite"),
        (lambda: participation_ratio([]), "a row"),
        (lambda: participation_ratio([1, 2], power=0), "power"),
        (lambda: weight_sparsity([1, 2]), "2-D"),
        (lambda: silent(planted(4, 2, 1, 1), np.ones((1, 5))), "wrong width"),
        (lambda: planted(4, 2, sparsity=30, temperature=1), "from 0 to 1"),
        (lambda: planted(4, 2, sparsity=1, temperature=0), "positive"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
