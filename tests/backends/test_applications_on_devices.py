"""Every application on torch against NumPy, on the CPU and, where there is one, on a CUDA card."""

import pickle

import numpy as np
import pytest
import torch
from application_zoo import COUNTS, FAMILY, FITS, GREY, STARS, every_fit, network, run_of
from scipy.sparse import csr_array, random_array
from scipy.special import expit
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from zoo import assert_same, distance

from rbm_lib import RBM, Adam, DivergenceError, RBMTransformer, train, training
from rbm_lib.applications import _fitting, deep, proteins, rating_autoencoder, ratings, topics
from rbm_lib.applications.sparse_rows import SparseRows
from rbm_lib.backends import to_backend

needs_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA card")
pytestmark = pytest.mark.parametrize("backend", ["torch", pytest.param("cuda", marks=[pytest.mark.cuda, needs_card])])


@pytest.fixture
def in_float64(monkeypatch):
    """Most applications start from float32, where rounding soon flips a sample. NumPy keeps to the array path."""

    def loop(start, data, **settings):
        return training.train_quietly(start.astype(float) if isinstance(start, RBM) else start, data, **settings)

    monkeypatch.setattr(_fitting, "train_quietly", loop)
    monkeypatch.setattr(training.fast_paths, "trainer", lambda *_: None)


@every_fit
def test_the_same_updates(fit, backend, in_float64):
    here, there = (run_of(fit(updates=30, batch_size=4, backend=b)) for b in ("numpy", backend))
    assert there.path == f"{backend} arrays"
    assert {(type(x), x.dtype.name) for x in there.model.arrays().values()} == {(np.ndarray, "float64")}
    assert_same(here.model, there.model, 1e-9)
    assert distance(here.model, run_of(fit(updates=28, batch_size=4, backend="numpy")).model) > 1e-6


@pytest.mark.parametrize("name", ["ratings", "topics", "sparse transformer"])
def test_batches_that_hold_nothing_and_blocks_that_cut_a_row(name, backend, in_float64, monkeypatch):
    monkeypatch.setattr(ratings, "GATHERED", 50)
    here, there = (run_of(FITS[name](updates=14, batch_size=1, backend=b)) for b in ("numpy", backend))
    assert_same(here.model, there.model, 1e-9)


@pytest.mark.parametrize(
    ("name", "go_on", "rows"),
    [
        ("ratings", train, SparseRows(csr_array(STARS))),
        ("topics", train, SparseRows(csr_array(COUNTS))),
        ("proteins", train, proteins.WeightedSequences(FAMILY)),
        ("deep", deep.train, GREY),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_run_can_move_between_back_ends(name, go_on, rows, backend, in_float64):
    def fit(updates, backend):
        return FITS[name](updates=updates, batch_size=4, learning_rate=lambda update: 0.01, backend=backend).run

    run = go_on(go_on(fit(3, backend), rows, updates=3, backend="numpy"), rows, updates=3, backend=backend)
    assert_same(run.model, fit(9, "numpy").model, 1e-9)


@pytest.mark.parametrize("name", ["ratings", "topics"])
def test_a_blow_up_is_reported_and_indexes_nothing_out_of_range(name, backend):
    with pytest.raises(DivergenceError):  # the first update is harmless, so the blow-up comes inside a chunk
        FITS[name](updates=9, learning_rate=lambda update: 1e38 * (update > 0), record_every=9, backend=backend)


def test_a_transformer_can_move_too_and_scores_alike(backend, monkeypatch):
    X = GREY > 0.5
    here, there = (
        RBMTransformer(3, n_iter=2, random_state=0, ais_steps=9, backend=b).fit(X) for b in ("numpy", backend)
    )
    for states in (64, 0):  # the exact ln Z, and AIS
        monkeypatch.setattr("rbm_lib.applications.estimator.EXACT_STATES", states)
        assert there.partial_fit(X).score(X) == pytest.approx(here.partial_fit(X).score(X), abs=1e-8)
    assert_same(there.set_params(backend="numpy").partial_fit(X).model_, here.partial_fit(X).model_, 1e-9)


def test_a_sparse_batch_is_scipys(backend):
    rows, rng = SparseRows(csr_array(STARS)), np.random.default_rng(0)
    for update in range(5):  # a short batch, and then a new epoch
        here, there = (rows.batch(update, 4, 0, to_backend(np.zeros(1), b)) for b in ("numpy", backend))
        assert there.shape == here.shape and there.total == here.sum()
        for ours, theirs in ((there, here), (there.T, here.T)):
            matrix = rng.normal(size=(theirs.shape[1], 2))
            found = ours @ to_backend(matrix, backend), ours.sum(axis=0), ours.sum(axis=1), ours.toarray()
            wanted = theirs @ matrix, theirs.sum(axis=0), theirs.sum(axis=1), theirs.toarray()
            for x, y in zip(found, wanted, strict=True):
                np.testing.assert_allclose(to_backend(x, "numpy"), y, atol=1e-12)
    assert b"torch" not in pickle.dumps(rows._feed.parts)


class Largest(TorchDispatchMode):
    """Notes the most numbers in any tensor."""

    size = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        found = func(*args, **(kwargs or {}))
        self.size = max([self.size, *(x.numel() for x in tree_leaves(found) if isinstance(x, torch.Tensor))])
        return found


@pytest.mark.parametrize("name", ["ratings", "topics"])
def test_one_heavy_row_costs_the_others_nothing(name, backend):
    shape = (5000, 5000) if name == "ratings" else (5000, 10)  # a batch's word probabilities are dense
    table = (random_array(shape, density=1 / shape[1], rng=0) > 0).astype(float).tolil()
    table[0] = 5 if name == "ratings" else 500
    with Largest() as largest:
        fit, width = (ratings.fit, "hidden") if name == "ratings" else (topics.fit, "topics")
        fit(table.tocsr(), updates=1, batch_size=5000, backend=backend, **{width: 2})
    assert 10_000 < largest.size < 200_000  # padding would take 25 million numbers


def test_the_rating_autoencoder(backend):
    here, there = (rating_autoencoder.fill_in(STARS, 3, 0.1, 30, 0.1, backend=b) for b in ("numpy", backend))
    assert type(there) is np.ndarray and abs(here - rating_autoencoder.fill_in(STARS, 3, 0.1, 28, 0.1)).max() > 1e-2
    np.testing.assert_allclose(there, here, atol=1e-4)


def test_fine_tuning_is_backpropagation_by_hand(backend):
    start, memory = network(), {}
    (up,), (down,) = start.encoder, start.decoder
    theta = {"W": up.weights, "c": up.hidden.bias, "V": down.weights, "b": down.hidden.bias}
    for t in range(10):
        h = expit(GREY @ theta["W"] + theta["c"])
        error = (GREY - expit(h @ theta["V"] + theta["b"])) / len(GREY)
        back = error @ theta["V"].T * h * (1 - h)
        gradient = {"W": GREY.T @ back, "c": back.sum(axis=0), "V": h.T @ error, "b": error.sum(axis=0)}
        step, memory = Adam().step(gradient, memory, 0.05 * min(1, 2 - t / 5), 0)
        theta = {name: x + step[name] for name, x in theta.items()}
    tuned = start.fine_tune(GREY, updates=10, learning_rate=0.05, backend=backend)
    (up,), (down,) = tuned.encoder, tuned.decoder
    assert_same({"W": up.weights, "c": up.hidden.bias, "V": down.weights, "b": down.hidden.bias}, theta, 1e-4)
