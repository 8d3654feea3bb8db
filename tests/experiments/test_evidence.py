"""Intervals against SciPy's, verdicts on made-up results, and the tasks' scores on known answers."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from rbm_lib import RBM, datasets
from rbm_lib.experiments import Recipe, Result
from rbm_lib.experiments.evidence import CAVEAT, FAILS, HOLDS, Check, Claim, Figure, judge
from rbm_lib.experiments.thesis import claims, tasks


def result(curves, cut=None):
    runs = {seed: {"log_likelihood": np.array(curve, float)} for seed, curve in enumerate(curves)}
    return Result(Recipe("made-up", lambda seed, backend, epochs=9: {}), "full", "numpy", cut or {}, runs)


def test_intervals_are_students_and_welchs():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=4), rng.normal(1, 3, size=9)
    for figure, test in [
        (Figure.of(a), stats.ttest_1samp(a, 0)),
        (Figure.of(a) - Figure.of(b), stats.ttest_ind(a, b, equal_var=False)),
    ]:
        assert [figure.mean - figure.margin, figure.mean + figure.margin] == pytest.approx(test.confidence_interval())
    assert (
        str(Figure.of([-1.5]) - Figure.of(b * 0)) == "−1.50"
        and str(Figure.of([0, 0]) - Figure.of([0, 0])) == "0.000 ± 0.000"
    )


def test_a_fall_is_measured_from_the_peak_of_the_mean_curve():
    runs = result([[0, 5, 3, 1], [0, 3, 4, 2]])
    assert [f(runs).mean for f in (claims.peak, claims.final, claims.fall, claims.setbacks)] == [4, 1.5, 2.5, 3]


CLEAR, UNCLEAR = [1.0, 1.1, 0.9], [1.0, 2.0, -2.0]


@pytest.mark.parametrize(
    ("columns", "cut", "outcome", "caveats"),
    [
        ([CLEAR, CLEAR], None, HOLDS, []),
        ([CLEAR, UNCLEAR], None, CAVEAT, ["within the noise"]),
        ([CLEAR, np.negative(UNCLEAR)], None, CAVEAT, ["within the noise"]),
        ([np.negative(UNCLEAR)], None, FAILS, ["within the noise"]),
        ([CLEAR, CLEAR, np.negative(CLEAR)], None, FAILS, []),
        ([[1.0]], None, CAVEAT, ["one seed"]),
        ([[-1.0]], None, FAILS, ["one seed"]),
        ([CLEAR], {"epochs": 2}, CAVEAT, ["shortened runs"]),
    ],
)
def test_verdicts(columns, cut, outcome, caveats):
    claim = Claim("", "", "", lambda r: [Check("x", Figure.of(x), above=0) for x in r["used"]["log_likelihood"].T])
    verdict = judge(claim, {"used": result(np.transpose(columns), cut), "unused": result([[0]], {"epochs": 1})})
    assert (verdict.outcome, verdict.caveats) == (outcome, caveats)


def test_overlap_is_one_minus_the_jaccard_distance():
    pictures, known = np.split(np.random.default_rng(0).random((40, 200)) < 0.3, [10])
    overlap = 1 - cdist(pictures, known, "jaccard")
    closest, found = tasks.nearest(pictures, known)
    assert np.allclose(found, overlap.max(axis=1)) and np.allclose(overlap[range(10), closest], found)


def test_the_tasks_on_a_machine_that_copies_and_on_one_that_forgets():
    data = datasets.bars_and_stripes(4)
    copier = RBM.from_arrays(60 * np.eye(16), np.full(16, -30.0), np.full(16, -30.0))
    blank = RBM.from_arrays(np.zeros((16, 1)), np.full(16, -30.0), [0.0])
    shares = [
        [x.mean() for x in tasks.score_patterns(tasks.films(model, data, 0, "numpy", 2), data).values()]
        for model in (copier, blank)
    ]
    # Blanking the lower half leaves a pattern for the 16 horizontal and 2 uniform ones. Five have a blank top.
    assert shares == [[1, 18 / 32, 18 / 32, 0], [2 / 32, 5 / 32, 18 / 32, 1]]
