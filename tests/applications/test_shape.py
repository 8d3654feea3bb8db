"""Every application has one shape. A new one needs a line in SHAPES."""

import inspect
import pickle
import pkgutil
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from zoo import assert_same

from rbm_lib import RBM, Bernoulli, Run, Softmax, applications, datasets, load, train, training
from rbm_lib.applications import autoencoders, classification, deep, proteins, ratings, tables, topics
from rbm_lib.applications.alignments import Alignment

BARS, LABELS = datasets.bars_and_stripes(3), np.arange(16) % 2
STARS = np.random.default_rng(0).integers(0, 6, (16, 9))
FAMILY = Alignment(np.random.default_rng(0).integers(0, 21, (16, 3)), np.arange(16))
FRAME = pd.DataFrame({"x": BARS.std(axis=1), "n": STARS[:, 0], "on": LABELS, "kind": [*"abc", None] * 4})
SHAPES = {  # module: 16 rows of data, what else its fit needs, and a question for its model
    autoencoders: (BARS, {"hidden": [Bernoulli(4), Bernoulli(3)]}, lambda model: model.encode(BARS)),
    classification: (BARS, {"labels": LABELS, "hidden": 3}, lambda model: model.probabilities(BARS)),
    deep: (BARS, {"hidden": 3, "top": 2}, lambda model: np.hstack(model.infer(BARS))),
    proteins: (FAMILY, {"hidden": Bernoulli(3)}, lambda model: proteins.mutation_effects(model.rbm, "ACD")),
    ratings: (STARS, {"hidden": 3}, lambda model: model.hidden_mean(STARS)),
    tables: (FRAME, {"hidden": 3}, lambda model: model.score(FRAME)),
    topics: (STARS, {"topics": 3}, lambda model: model.hidden_mean(STARS)),
}


@pytest.fixture(params=SHAPES, ids=lambda module: module.__name__.rpartition(".")[2])
def module(request):
    return request.param


@pytest.fixture
def fit(module):
    data, needs, _ = SHAPES[module]
    return partial(module.fit, data, **needs, batch_size=4, kernels=False)


@pytest.fixture
def ask(module):
    return lambda model: np.asarray(SHAPES[module][2](model)).tolist()


@pytest.fixture
def no_update(monkeypatch):
    monkeypatch.setattr(training, "update", lambda *_: pytest.fail("It trained before it refused."))


def test_every_module_with_a_fit_is_held_to_the_shape():
    names = [found.name for found in pkgutil.iter_modules(applications.__path__)]
    modules = [import_module(f"{applications.__name__}.{name}") for name in names]
    assert {module for module in modules if hasattr(module, "fit")} == set(SHAPES)


def test_an_application_has_the_shape(module, fit, ask, tmp_path):
    assert {"updates", "epochs", "seed", "backend"} <= set(inspect.signature(module.fit).parameters)
    model = fit(updates=8, seed=3, monitors={"one": lambda run: 1})
    assert type(model.run) is Run and model.run.update == 8 and model.run.history["one"].all()
    assert ask(model) == ask(fit(epochs=2, seed=3)) != ask(fit(epochs=2, seed=4))
    model.save(tmp_path / "model.npz")
    loaded = module.load(tmp_path / "model.npz")
    assert type(loaded) is type(model) and ask(loaded) == ask(model) and loaded.run is None
    assert ask(pickle.loads(pickle.dumps(fit(updates=8, seed=3)))) == ask(model)


def test_torch_gives_the_answers_of_numpy(fit, ask):
    model = fit(updates=3, backend="torch")
    assert model.run.path == "torch arrays"
    np.testing.assert_allclose(ask(pickle.loads(pickle.dumps(model))), ask(fit(updates=3)), atol=1e-4)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"epochs": 2}, "not both"),
        ({"updates": -1}, "updates must be"),
        ({"seed": -1}, "seed must be"),
        ({"backend": "jax"}, "backend.*'jax'"),
        ({"backend": "cuda"}, "backend='cuda'"),
        ({"learning_rat": 0.1}, "Did you mean learning_rate"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_once(fit, wrong, message, no_update, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
        fit(**{"updates": 4} | wrong)


def test_a_stack_refuses_at_once_what_only_its_top_layer_cannot_honour(no_update):
    with pytest.raises(ValueError, match="Dropout removes single hidden units"):
        autoencoders.fit(BARS, [Bernoulli(4), Softmax(1, 3)], updates=4, dropout=0.5, kernels=False)


def test_a_family_s_model_is_a_run_too_and_its_file_an_rbm_s(tmp_path):
    model, rows = proteins.fit(FAMILY, Bernoulli(3), updates=4), proteins.WeightedSequences(FAMILY)
    assert isinstance(model, Run) and model.model is model.rbm is model.run.model
    assert_same(train(model, rows, updates=2).model, train(model.run, rows, updates=2).model)
    model.save(tmp_path / "family.npz")
    assert_same(load(tmp_path / "family.npz"), model.rbm)
    RBM.for_data(BARS, Bernoulli(2)).save(tmp_path / "bars.npz")
    with pytest.raises(ValueError, match="no model of sequences"):
        proteins.load(tmp_path / "bars.npz")


def test_a_deep_fit_that_begins_with_a_machine_gives_its_run():
    start, model = deep.DBM.for_data(BARS, 3, 2, seed=1), deep.fit(data=BARS, hidden=3, top=2, updates=6, seed=1)
    for run in (
        deep.train(start, BARS, updates=6, seed=1),
        deep.fit(start, BARS, updates=6, seed=1),
        deep.fit(data=BARS, start=start, updates=6, seed=1),
        deep.fit(deep.fit(BARS, hidden=3, top=2, updates=2, seed=1).run, BARS, updates=4),
    ):
        assert type(run) is Run
        assert_same(run.model, model.rbm)
