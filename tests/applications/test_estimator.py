"""RBMTransformer against scikit-learn's checks, its BernoulliRBM, and sums over all states."""

import copy
import itertools
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, scale
from sklearn.utils.estimator_checks import check_estimator

from rbm_lib import (
    CD,
    FPCD,
    PT,
    Bernoulli,
    Binomial,
    DivergenceError,
    Gaussian,
    Joined,
    RBMTransformer,
    ReLU,
    Softmax,
    datasets,
)
from rbm_lib.applications import estimator
from rbm_lib.applications.estimator import from_sklearn

BARS = np.tile(datasets.bars_and_stripes(3), (5, 1)).astype(float)
STATES = np.array(list(itertools.product([0.0, 1.0], repeat=9)))


def log_probabilities(fitted, rows):
    """From the three fitted attributes alone, by summing over both layers."""
    h = np.array(list(itertools.product([0, 1], repeat=len(fitted.components_))))

    def log_weight(v):
        joint = v @ fitted.components_.T @ h.T + (v @ fitted.intercept_visible_)[:, None] + h @ fitted.intercept_hidden_
        return logsumexp(joint, axis=1)

    return log_weight(rows) - logsumexp(log_weight(STATES))


def as_peer(fitted):
    peer = BernoulliRBM(fitted.n_components, n_iter=0, random_state=0).fit(BARS)
    for name in ("components_", "intercept_visible_", "intercept_hidden_"):
        setattr(peer, name, getattr(fitted, name))
    return peer


@pytest.fixture(scope="module")
def fitted():
    return RBMTransformer(6, n_iter=300, random_state=0).fit(BARS)


@pytest.mark.filterwarnings("ignore:X runs from", "ignore:Only 0 and 1")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(RBMTransformer(4, n_iter=2), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_it_has_the_parameters_attributes_and_methods_of_bernoulli_rbm(fitted):
    assert BernoulliRBM().get_params().items() <= RBMTransformer().get_params().items()
    peer = BernoulliRBM(6, n_iter=1).fit(BARS)
    for name in (name for name in dir(peer) if not name.startswith("_")):
        assert np.shape(getattr(fitted, name)) == np.shape(getattr(peer, name)), name
    assert set(np.unique(fitted.h_samples_)) == {0, 1}


def test_transform_and_gibbs_agree_with_bernoulli_rbm(fitted):
    peer, rows = as_peer(fitted), np.repeat(STATES[[77]], 20_000, axis=0)
    np.testing.assert_allclose(fitted.transform(3 * STATES - 1), peer.transform(3 * STATES - 1))
    np.testing.assert_allclose(fitted.transform(sparse.csr_array(STATES)), peer.transform(STATES))
    ours = fitted.gibbs(rows)
    assert ours.dtype == bool and (ours != fitted.gibbs(rows)).any()
    np.testing.assert_allclose(ours.mean(axis=0), peer.gibbs(rows).mean(axis=0), atol=0.025)


def test_the_score_is_the_log_likelihood(fitted):
    np.testing.assert_allclose(fitted.score_samples(STATES), log_probabilities(fitted, STATES))
    assert fitted.score(BARS) == pytest.approx(log_probabilities(fitted, BARS).mean())


def test_a_large_model_is_scored_by_ais_once(monkeypatch):
    calls, ais = [], estimator.ais
    monkeypatch.setattr(estimator, "EXACT_STATES", 1)
    monkeypatch.setattr(estimator, "ais", lambda *given, **more: calls.append(1) or ais(*given, **more))
    rbm = RBMTransformer(6, n_iter=300, random_state=0, ais_steps=300).fit(BARS)
    assert rbm.score(BARS) == pytest.approx(log_probabilities(rbm, BARS).mean(), abs=0.1)
    assert rbm.score_samples(BARS[:1])[0] == pytest.approx(rbm.score_samples(BARS)[0]) and len(calls) == 1
    rbm.partial_fit(BARS).score(BARS)
    assert len(calls) == 2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sampler": CD(5)},
        {"sampler": FPCD()},
        {"sampler": PT(4), "centering": "dd"},
        {"hidden": ReLU, "learning_rate": None, "sampler": CD(5)},
    ],
)
def test_each_way_of_training_learns(options):
    rbm = RBMTransformer(8, n_iter=1000, random_state=0, **{"learning_rate": 0.05} | options).fit(BARS)
    assert rbm.score(BARS) > -9 * np.log(2) + 1
    assert rbm.h_samples_.shape == (10, 8)


def test_the_settings_reach_the_run():
    settings = {"learning_rate": 0.03, "batch_size": 16, "centering": "aa", "weight_decay": 0.01, "momentum": 0.5}
    run = RBMTransformer(3, n_iter=2, sampler=CD(3), **settings).fit(BARS).run_
    assert vars(run.settings).items() >= (settings | {"sampler": CD(3)}).items()
    assert run.update == 2 * 5


def test_partial_fit_learns_from_batches_of_any_size():
    rbm, rng = RBMTransformer(8, learning_rate=0.3, random_state=0), np.random.default_rng(0)
    assert abs(rbm.partial_fit(BARS[:1]).intercept_visible_).max() <= 0.3
    for _ in range(700):
        rbm.partial_fit(rng.permutation(BARS)[: rng.integers(10, 30)])
    assert rbm.run_.update == 701 and rbm.h_samples_.shape == (10, 8)
    assert rbm.score(BARS) > -9 * np.log(2) + 0.5


def test_gaussian_units_find_two_clusters():
    rng = np.random.default_rng(0)
    X = rng.choice([-2, 2], (600, 1)) + rng.standard_normal((600, 3))
    truth = np.logaddexp(*(stats.norm.logpdf(X, mean).sum(axis=1) for mean in (-2, 2))).mean() - np.log(2)
    rbm = RBMTransformer(1, visible=Gaussian, sampler=CD(), learning_rate=None, n_iter=200, random_state=0).fit(X)
    assert rbm.score(X) == pytest.approx(truth, abs=0.3)


def test_a_joined_layer_scores_probabilities_that_sum_to_one():
    rows = np.array(list(itertools.product([0, 1], range(4))))
    rbm = RBMTransformer(2, visible=Joined([Bernoulli(1), Binomial(1, 3)]), random_state=0).fit(rows[:6])
    assert np.exp(rbm.score_samples(rows)).sum() == pytest.approx(1)


def test_a_grid_search_picks_by_likelihood():
    search = GridSearchCV(RBMTransformer(n_iter=500, random_state=0), {"n_components": [1, 8]}, cv=2).fit(BARS)
    assert search.best_params_ == {"n_components": 8}


@pytest.mark.filterwarnings("error::UserWarning")
def test_its_features_classify_digits_as_well_as_bernoulli_rbms():
    X, y = load_digits(return_X_y=True)

    def accuracy(kind):
        steps = MinMaxScaler(), kind(40, n_iter=20, random_state=0), LogisticRegression(C=10, max_iter=500)
        return make_pipeline(*steps).fit(X[::2], y[::2]).score(X[1::2], y[1::2])

    assert accuracy(RBMTransformer) > accuracy(BernoulliRBM) - 0.03 > 0.7


def test_the_default_units_say_what_they_do_to_other_numbers(fitted):
    with pytest.warns(UserWarning, match="from 0 to 255.*MinMaxScaler"):
        clipped = RBMTransformer(6, n_iter=300, random_state=0).fit(255 * BARS)
    np.testing.assert_array_equal(clipped.components_, fitted.components_)
    with pytest.warns(UserWarning, match="X >= 0.5"):
        assert fitted.score(0.2 + 0.6 * BARS) == fitted.score(BARS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"visible": Bernoulli}, "outside the range"),
        ({"visible": Gaussian(4)}, "number of columns in X is 9"),
        ({"visible": "gaussian"}, "visible must be something like Gaussian"),
        ({"visible": Gaussian, "hidden": ReLU(3)}, "n_components is 256"),
        ({"visible": Gaussian, "n_components": 0}, "n_components must be"),
        ({"visible": Gaussian, "n_iter": 1.5}, "n_iter must be"),
        ({"visible": Gaussian, "sampler": "pcd"}, "sampler must be"),
    ],
)
def test_misuse_is_explained(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        RBMTransformer(**options).fit(2 * BARS)


def test_an_interrupt_stops_the_caller_and_keeps_the_work(monkeypatch):
    train = estimator.train_quietly
    monkeypatch.setattr(
        estimator, "train_quietly", lambda *given, **more: train(*given, **more).replace(interrupted=True)
    )
    rbm = RBMTransformer(2)
    with pytest.raises(KeyboardInterrupt):
        rbm.fit(BARS)
    assert rbm.transform(BARS).shape == (80, 2)


def test_a_bernoulli_rbm_converts():
    peer = BernoulliRBM(5, n_iter=60, learning_rate=0.5, random_state=0).fit(BARS)
    model = from_sklearn(peer)
    np.testing.assert_allclose(model.hidden_mean(STATES), peer.transform(STATES))
    assert model.log_likelihood(BARS) == pytest.approx(log_probabilities(peer, BARS).mean())
    with pytest.raises(NotFittedError):
        from_sklearn(BernoulliRBM())
    with pytest.raises(TypeError, match="of type Pipeline"):
        from_sklearn(make_pipeline(peer))


def test_without_scikit_learn_the_library_loads_and_the_estimator_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; from rbm_lib import *; from rbm_lib import RBMTransformer"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "RBMTransformer needs scikit-learn" in result.stderr.splitlines()[-1]


WINE = scale(load_wine().data)


def test_gaussian_units_train_by_default_and_a_blow_up_is_an_error():
    for chosen in (RBMTransformer(visible=Gaussian, random_state=0), clone(RBMTransformer(visible=Gaussian))):
        assert abs(chosen.set_params(random_state=0).fit(WINE).components_).max() < 1
    small = RBMTransformer(10, visible=Gaussian, random_state=0).fit(WINE)
    assert small.score(WINE) > stats.norm.logpdf(WINE).sum(axis=1).mean()
    with pytest.raises(DivergenceError):
        RBMTransformer(visible=Gaussian, learning_rate=0.1, random_state=0).fit(WINE)


@pytest.mark.parametrize(
    ("options", "rate"),
    [({}, 0.1), ({"visible": Binomial(9, 4)}, 0.1), ({"hidden": ReLU}, 0.01), ({"visible": Gaussian}, 0.01)],
)
def test_the_default_rate_is_bernoulli_rbms_unless_a_layer_is_unbounded(options, rate):
    chosen = pickle.loads(pickle.dumps(RBMTransformer(2, **options)))
    assert chosen.partial_fit(BARS).partial_fit(BARS).run_.settings.learning_rate == rate
    assert chosen.set_params(learning_rate=0.05).partial_fit(BARS).run_.settings.learning_rate == 0.05


@pytest.mark.parametrize("method", ["transform", "gibbs"])
@pytest.mark.parametrize(
    ("visible", "good", "bad"),
    [
        (Bernoulli, BARS, 255 * BARS[-2:]),
        (Bernoulli, BARS, sparse.csr_array(-BARS)),
        (Softmax(1, 3), np.eye(3), np.ones((1, 3))),
        (Gaussian, WINE, load_wine().data[:1]),
    ],
)
def test_what_fit_refuses_is_refused_later_too(visible, good, bad, method):
    chosen = RBMTransformer(2, n_iter=1, visible=visible)
    with pytest.raises(ValueError, match=r"range|one-hot|Standardise"):
        chosen.fit(bad)
    with pytest.raises(ValueError, match=r"range|one-hot|Standardise"):
        getattr(chosen.fit(good), method)(bad)


def test_one_outlier_is_still_transformed():
    assert np.isfinite(RBMTransformer(2, n_iter=1, visible=Gaussian).fit(WINE).transform(np.full((1, 13), 15))).all()


def test_gibbs_takes_one_row_as_bernoulli_rbm_does(fitted):
    assert fitted.gibbs(BARS[3]).shape == as_peer(fitted).gibbs(BARS[3]).shape == (9,)
    assert np.array_equal(copy.deepcopy(fitted).gibbs(BARS[3].tolist()), copy.deepcopy(fitted).gibbs(BARS[3:4])[0])


def test_true_stored_as_255_is_true():
    first, second = (RBMTransformer(2, n_iter=1, random_state=0) for _ in range(2))
    assert np.array_equal(first.fit_transform(np.uint8(255 * BARS).view(bool)), second.fit_transform(BARS))


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_columns_are_lined_up_or_refused(method):
    frame = pd.DataFrame(BARS, columns=range(10, 100, 10))  # scikit-learn itself ignores names that are not text
    chosen, turned = getattr(RBMTransformer(2, n_iter=1), method)(frame), frame.iloc[:, ::-1]
    assert chosen.model_.names == tuple(frame.columns)
    for ask in (
        chosen.transform,
        chosen.score_samples,
        lambda X: copy.deepcopy(chosen).gibbs(X),
        lambda X: copy.deepcopy(chosen).gibbs(X.iloc[1]),
        lambda X: copy.deepcopy(chosen).partial_fit(X).components_,
    ):
        np.testing.assert_allclose(ask(turned), ask(frame), atol=1e-12)
        with pytest.raises(ValueError, match="lacks '10'"):
            ask(frame.rename(columns={10: 5}))
    text = frame.add_prefix("x")
    with pytest.raises(ValueError, match="same order"):
        getattr(RBMTransformer(2, n_iter=1), method)(text).transform(text.iloc[:, ::-1])
    assert from_sklearn(BernoulliRBM(2, n_iter=1).fit(text)).names == tuple(text.columns)


CHANGES = {
    "n_components": 3,
    "learning_rate": 0.2,
    "batch_size": 5,
    "n_iter": 2,
    "random_state": 1,
    "sampler": CD(),
    "centering": "dd",
    "weight_decay": 0.1,
    "momentum": 0.5,
    "visible": Binomial(9, 2),
    "hidden": ReLU,
}


@pytest.mark.parametrize("name", sorted(RBMTransformer().get_params().keys() - {"verbose", "ais_steps", "backend"}))
def test_every_parameter_of_training_has_its_effect(name):
    plain = RBMTransformer(2, n_iter=1, random_state=0)
    changed = clone(plain).set_params(**{name: CHANGES[name]})
    assert not np.array_equal(clone(changed).fit(BARS).components_, clone(plain).fit(BARS).components_)
    online = [chosen.partial_fit(BARS).partial_fit(BARS).components_ for chosen in (plain, changed)]
    assert np.array_equal(*online) == (name == "n_iter")  # partial_fit makes one update
