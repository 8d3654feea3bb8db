"""Every keyword of every `fit` has an effect or is refused with its cause. A new one needs a line in these tables."""

import dataclasses
import inspect
from functools import partial

import numpy as np
import pandas as pd
import pytest

from rbm_lib import (
    CD,
    L1,
    L2,
    PCD,
    RBM,
    SGD,
    Adam,
    Bernoulli,
    EarlyStopping,
    L1x,
    Linear,
    Softmax,
    SparsityTarget,
    datasets,
    load_run,
    train,
    training,
)
from rbm_lib.applications import autoencoders, classification, deep, proteins, ratings, tables, topics
from rbm_lib.applications.alignments import Alignment
from rbm_lib.gradients import exact_gradient, sampled_gradient
from rbm_lib.state import Run, Settings

BARS, LABELS = datasets.bars_and_stripes(3), np.arange(16) % 2
STARS = np.random.default_rng(0).integers(0, 6, (16, 9))
FAMILY = Alignment(np.random.default_rng(0).integers(0, 21, (16, 3)), np.arange(16))
FITS = {
    "ratings": partial(ratings.fit, STARS, hidden=3),
    "topics": partial(topics.fit, STARS, topics=3),
    "classification": partial(classification.fit, BARS, LABELS, hidden=3, weight=0.5),
    "pretrain": partial(autoencoders.pretrain, BARS, [Bernoulli(4), Bernoulli(3)]),
    "deep": partial(deep.train, deep.DBM.for_data(BARS, 3, 2, scale=1), BARS),
    "new deep": partial(deep.fit, BARS, hidden=3, top=2),
    "proteins": partial(proteins.fit, FAMILY, Bernoulli(3)),
    "tables": partial(tables.fit, pd.DataFrame(STARS), hidden=3),
}
BASE = {"epochs": 2, "batch_size": 4, "kernels": False}


def halved(gradient):
    def half(run, batch, random):
        found = gradient(run, batch, random)
        return found._replace(parameters={name: x / 2 for name, x in found.parameters.items()})

    return half


def nothing(run, batch, random):
    return topics.gradient(run, batch, random)._replace(parameters={k: 0 * x for k, x in run.model.arrays().items()})


SETTINGS = {  # a value that is nobody's default
    "updates": 5,
    "epochs": 3,
    "learning_rate": Linear({0: 0.3, 5: 0.1}),
    "batch_size": 8,
    "sampler": CD(3),
    "weight_decay": 0.5,
    "momentum": 0.5,
    "centering": "aa",
    "sliding": 0.5,
    "penalties": [L1(0.5)],
    "dropout": 0.5,
    "optimizer": Adam(beta1=0.5),
    "gradient": halved(sampled_gradient),
    "seed": 1,
    "backend": "torch",
    "kernels": True,
    "monitors": {"top": lambda run: run.model.weights.max()},
    "likelihood": True,
    "record_every": 4,
    "stop": lambda run: run.update > 2,
    "checkpoint": "run.npz",
}
OWN = {
    "ratings": {
        "hidden": 2,
        "decay": 50,
        "rough_decay": 0,
        "own_bias": False,
        "gradient": lambda run, batch, random: ratings.fit(STARS, updates=1).gradient(run, batch[:1], random),
    },
    "topics": {"topics": 2, "non_negative": False, "start": "clusters", "gradient": nothing},
    "classification": {"hidden": 2, "weight": 0.1},
    "deep": {"sweeps": 1, "gradient": exact_gradient},
    "new deep": {"hidden": 2, "top": 3, "scale": 1, "sweeps": 1, "gradient": exact_gradient},
    "proteins": {"settle": 3, "sparsity": 50, "rate": 0.1},
    "tables": {"hidden": 2, "kinds": {0: "label"}, "gradient": halved(sampled_gradient)},
}
NEEDS = {"updates": {"epochs": None}, "momentum": {"optimizer": SGD()}, "sliding": {"centering": "dd"}}
REFUSED = {
    ("ratings", "likelihood"): "Z of its own",
    ("tables", "sampler"): "gradient is exact",
    ("topics", "centering"): "cannot absorb",
    ("topics", "sliding"): "cannot absorb",
} | {(name, "checkpoint"): "starts afresh" for name in ("ratings", "topics", "classification", "pretrain", "tables")}


def keywords(function):
    return [p.name for p in inspect.signature(function).parameters.values() if p.kind is p.KEYWORD_ONLY]


def outcome(model):
    """All that a fit gives back: its parameters, and its curves."""
    machines = getattr(model, "machines", None) or [model.model if isinstance(model, Run) else model.rbm]
    curves = getattr(model, "histories", None) or [getattr(model, "history", None) or model.run.history]
    return [[x.tolist() for x in rbm.arrays().values()] for rbm in machines], [
        {name: x.tolist() for name, x in history.items()} for history in curves
    ]


EVERY = [*keywords(training.train), *(field.name for field in dataclasses.fields(Settings))]
CASES = [(name, key) for name, fit in FITS.items() for key in dict.fromkeys([*keywords(fit.func), *EVERY])]


@pytest.mark.parametrize(("name", "key"), CASES)
def test_a_keyword_acts_or_is_refused(name, key, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    fit, change = FITS[name], {key: (SETTINGS | OWN.get(name, {}))[key]}
    if (name, key) in REFUSED:
        with pytest.raises(ValueError, match=REFUSED[name, key]):
            fit(**BASE | change)
    elif key == "checkpoint":
        assert outcome(fit(**BASE | change)) == outcome(load_run("run.npz"))
    elif key in ("backend", "kernels"):  # these choose the code, and must not change the meaning
        asked = []
        monkeypatch.setattr(training.fast_paths, "trainer", lambda run, *_: asked.append(getattr(run.settings, key)))
        fit(**BASE | change)
        assert set(asked) == {change[key]}
    else:
        needs = BASE | NEEDS.get(key, {})
        part = 1 if key in ("monitors", "likelihood", "record_every") else 0
        before, after = outcome(fit(**needs | {"epochs": 2})), outcome(fit(**needs | change))
        assert before == outcome(fit(**needs | {"epochs": 2}))
        assert before[part] != after[part] and (part == 0 or before[0] == after[0])


@pytest.mark.parametrize("name", FITS)
def test_early_stopping_gives_the_best_model_by_a_function_and_refuses_rows(name):
    stopped = FITS[name](**BASE, stop=EarlyStopping(lambda run: -abs(run.update - 3), patience=2))
    assert getattr(stopped, "run", stopped).update == 3
    with pytest.raises(ValueError, match="function of the run"):
        FITS[name](**BASE, stop=EarlyStopping(BARS))


def test_a_stop_sees_the_topics_weights_and_not_their_signs():
    lowest = []
    for stop in (watch := lambda run: lowest.append(run.model.weights.min()) or 0, EarlyStopping(watch)):
        assert FITS["topics"](**BASE, learning_rate=0.5, stop=stop).rbm.weights.min() >= 0
    assert len(lowest) > 9 and min(lowest) >= 0


def test_a_deep_machine_and_a_family_go_on_from_their_checkpoints(tmp_path):
    def crash(run):
        if run.update == 3:
            raise KeyboardInterrupt

    for name in ("deep", "proteins"):
        with pytest.warns(UserWarning, match="Interrupted"):
            FITS[name](**BASE, stop=crash, checkpoint=tmp_path / name)
    run = deep.train(load_run(tmp_path / "deep"), BARS, updates=5, sweeps=5)
    assert outcome(run)[0] == outcome(FITS["deep"](**BASE))[0]
    run = load_run(tmp_path / "proteins", optimizer=proteins.ZeroSumAdam())
    run = train(run, proteins.WeightedSequences(FAMILY), updates=run.remaining)
    assert outcome(run)[0] == outcome(FITS["proteins"](**BASE))[0]


@pytest.mark.parametrize("key", keywords(autoencoders.Autoencoder.fine_tune))
def test_a_keyword_of_fine_tuning_acts(key):
    if key == "backend":  # tests/backends has its effect
        with pytest.raises(ValueError, match="Unknown backend"):
            FITS["pretrain"](**BASE).unroll().fine_tune(BARS, updates=1, backend="jax")
        return
    seen, network = [], FITS["pretrain"](**BASE).unroll()
    values = {"updates": 3, "seconds": 0.1, "learning_rate": 0.1, "batch_size": 8, "seed": 1}
    values["monitor"] = lambda done, network: seen.append(done)
    base = {"updates": 1, "batch_size": 4}
    change = {key: values[key]} | ({"updates": None} if key == "seconds" else {})
    errors = [network.fine_tune(BARS, **settings).squared_error(BARS) for settings in (base, base | change)]
    assert seen == [1] if key == "monitor" else errors[0] != errors[1]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("proteins", {"rate": 0.006, "learning_rate": 0.1}, "only one of the two"),
        ("deep", {"sweeps": 2, "gradient": deep.MeanFieldGradient(3)}, "sweeps cannot act"),
        *((name, {"sampler": PCD()}, "no chain can persist") for name in ("ratings", "topics")),
        *((name, {"gradient": exact_gradient}, "a single RBM's") for name in ("ratings", "topics")),
        *((name, {"optimizer": Adam(), "momentum": 0.5}, "belongs to SGD") for name in FITS),
        *((name, {"updates": 4}, "not both") for name in FITS),
        *((name, {"penalties": L1(1)}, "penalties must be something like") for name in FITS),
    ],
)
def test_a_keyword_that_another_leaves_no_room_for_is_refused(name, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        FITS[name](**BASE | settings)


@pytest.mark.parametrize("idle", [{"sampler": PCD()}, {"gradient": exact_gradient}])
def test_a_search_over_weights_may_pass_through_zero_and_is_told_what_cannot_act(idle):
    with pytest.warns(UserWarning, match="nothing is sampled"):
        model = FITS["classification"](**BASE | idle, weight=0)
    assert outcome(model) == outcome(FITS["classification"](**BASE, weight=0))


def test_sparsity_joins_other_penalties_and_settling_follows_any_rate():
    fit = partial(FITS["proteins"], updates=4)
    assert fit(sparsity=6.3, penalties=[L2(0.01)]).settings.penalties == [L1x(6.3 / 63), L2(0.01)]
    assert fit(penalties=[L2(0.01)]).settings.penalties == [L2(0.01)]
    run = fit(learning_rate=0.2, settle=6)
    assert run.update == 10 and [run.settings.learning_rate(t) for t in (0, 4, 10)] == pytest.approx([0.2, 0.2, 0.02])


def test_sweeps_and_an_rbm_s_gradient_act_together_and_each_outlasts_a_change_of_the_other():
    run = FITS["deep"](updates=1, sweeps=2, gradient=exact_gradient)
    assert run.settings.gradient == deep.MeanFieldGradient(2, exact_gradient)
    assert deep.fit(run, BARS, updates=1, sweeps=3).settings.gradient == deep.MeanFieldGradient(3, exact_gradient)
    assert deep.fit(run, BARS, updates=1, gradient=sampled_gradient).settings.gradient == deep.MeanFieldGradient(2)


def test_penalties_and_monitors_meet_the_non_negative_weights():
    settings = {"updates": 1, "gradient": nothing, "optimizer": SGD(), "weight_decay": 0, "learning_rate": 1e-6}
    least = {"least": lambda run: run.model.weights.min()}
    plain = FITS["topics"](**settings)
    pushed = FITS["topics"](**settings, penalties=[SparsityTarget(1, target=0.01)], monitors=least)
    assert (pushed.rbm.weights < plain.rbm.weights).all() and pushed.history["least"].min() >= 0


def test_the_recorded_likelihood_is_the_model_s_own():
    model, run = (FITS[name](**BASE, likelihood=True) for name in ("topics", "deep"))
    assert model.history["log_likelihood"][-1] == pytest.approx(model.log_probability(STARS).mean())
    assert run.history["log_likelihood"][-1] == pytest.approx(deep.DBM(run.model).log_likelihood(BARS))


@pytest.mark.parametrize("name", FITS)
@pytest.mark.parametrize("small", [np.int8, np.uint8])
@pytest.mark.filterwarnings("error")
def test_small_integer_types_mean_their_values(name, small):
    given = {"epochs": 70, "batch_size": 8, "seed": 127, "record_every": 100}
    given |= {key: 8 if name == "tables" else 100 for key in ("hidden", "topics", "settle") if key in OWN.get(name, ())}
    plain, typed = (FITS[name](**{key: kind(x) for key, x in given.items()}, kernels=False) for kind in (int, small))
    assert outcome(plain) == outcome(typed)


@pytest.mark.parametrize("name", FITS)
def test_a_monitor_that_raises_leaves_the_work_on_the_error(name):
    steady = BASE | {"learning_rate": lambda update: 0.01, "epochs": None}
    with pytest.raises(ZeroDivisionError) as caught:
        FITS[name](**steady, updates=9, monitors={"a": lambda run: 1 / (5 - run.update)})
    kept = caught.value.run if name in ("deep", "proteins") else caught.value.model
    assert outcome(kept)[0][0] == outcome(FITS[name](**steady, updates=5))[0][0]
    assert any("to train()" in note for note in caught.value.__notes__) == (name == "proteins")


@pytest.mark.parametrize("kind", [ZeroDivisionError, KeyboardInterrupt])
def test_so_does_fine_tuning(kind):
    seen = []

    def monitor(done, network):
        seen.append(network.squared_error(BARS))
        if done == 0.5:
            raise kind

    with pytest.raises(kind) as caught:
        FITS["pretrain"](**BASE).unroll().fine_tune(BARS, updates=4, monitor=monitor)
    assert caught.value.model.squared_error(BARS) == seen[1] != seen[0]


@pytest.mark.parametrize("rate", [30, 1e6, 1e30])
def test_fine_tuning_that_blows_up_says_so_though_it_stays_finite(rate):
    with pytest.raises(FloatingPointError, match="diverged"):
        FITS["pretrain"](**BASE).unroll().fine_tune(BARS, updates=3, learning_rate=rate)


def test_fine_tuning_judges_a_softmax_layer_too():
    rows = FAMILY.one_hot()
    network = autoencoders.Stack([RBM.for_data(rows, Bernoulli(8), Softmax(3, 21))]).unroll()
    assert network.fine_tune(rows, updates=20, learning_rate=0.1).squared_error(rows) < network.squared_error(rows)
