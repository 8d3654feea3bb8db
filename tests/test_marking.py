"""The assertions behind the assignments' tests."""

import numpy as np
import pytest

from rbm_lib import RBM
from rbm_lib.course import marking

P = np.array([[0.5, 0.3, 0.0], [0.1, 0.099, 0.001]])


def draws(p, rng, count=4000):
    return np.transpose(np.unravel_index(rng.choice(p.size, count, p=p.ravel()), p.shape))


@pytest.mark.parametrize(
    ("got", "cause"),
    [
        (None, "return"),
        ("two", "should be numbers"),
        ([1, [2]], "should be numbers"),
        (1, "shape"),
        ([1, np.nan], "NaN"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_explained(got, cause):
    with pytest.raises(AssertionError, match=cause):
        marking.close(got, [1, 2], "hint")


def test_a_wrong_number_gets_the_hint_and_not_the_answer():
    marking.close((1, 2.3456001), [1, 2.3456], "hint")
    with pytest.raises(AssertionError, match="hint") as caught:
        marking.close([1, 2.35], [1, 2.3456], "hint")
    assert "2.3456" not in str(caught.value)


@pytest.mark.parametrize("generator", [np.random.PCG64, np.random.MT19937, np.random.Philox])
def test_draws_pass_from_any_generator_and_fail_from_another_table(generator):
    rng = np.random.Generator(generator(0))
    marking.follows(draws(P, rng), P, "hint")
    for wrong in (draws(P + np.array([[-0.07, 0.07, 0], [0, 0, 0]]), rng), np.vstack([draws(P, rng), [0, 2]])):
        with pytest.raises(AssertionError, match="hint"):
            marking.follows(wrong, P, "hint")
    for unfit in (draws(P, rng) - 1, draws(P, rng) / 2):
        with pytest.raises(AssertionError, match="whole numbers"):
            marking.follows(unfit, P, "hint")


@pytest.mark.parametrize(
    "check",
    [
        lambda rng: marking.follows(draws(P, rng, 200), P, "hint"),
        lambda rng: marking.averages(rng.random((400, 5)).mean(axis=0), np.full(5, 0.5), (12 * 400) ** -0.5, "hint"),
    ],
    ids=["follows", "averages"],
)
def test_false_alarms_come_no_more_often_than_stated(check, monkeypatch):
    monkeypatch.setattr(marking, "FALSE_ALARM", 0.2)
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(400):
        try:
            check(rng)
        except AssertionError:
            alarms += 1
    assert 10 < alarms < 80 + 4 * 8  # 400 × 0.2, and four standard deviations


def test_own_work_allows_numpy_and_refuses_the_library_or_a_changed_argument():
    model, v = RBM.from_arrays(np.ones((2, 1)), [0, 0], [0]), np.ones((1, 2))
    assert marking.own_work(lambda v: np.log1p(v).sum(), v) == pytest.approx(2 * np.log(2))
    with pytest.raises(AssertionError, match="Your answer calls rbm_lib"):
        marking.own_work(lambda v: model.hidden_mean(v), v)
    with pytest.raises(AssertionError, match="changed an argument"):
        marking.own_work(lambda machine: machine[1].fill(0), (3, v))
