"""The deep Boltzmann machine against a table of every state of its three layers."""

from itertools import product

import numpy as np
import pytest
from oracles import finite_differences, log_sum
from zoo import assert_same

from rbm_lib import PCD, RBM, Bernoulli, Joined, Softmax, datasets
from rbm_lib.applications import deep
from rbm_lib.applications.deep import DBM

v, h, z = (np.array(list(product([0.0, 1.0], repeat=n))) for n in (4, 3, 2))
rng = np.random.default_rng(0)
ARRAYS = [rng.normal(size=shape) for shape in [(4, 3), (2, 3), 4, 3, 2]]
MODEL, ROWS = DBM.from_arrays(*ARRAYS), [1, 6, 6, 11, 12]
BARS = datasets.bars_and_stripes(3)


def log_joint(W, V, b, c, a):
    table = (v @ W @ h.T + (v @ b)[:, None] + h @ c)[:, :, None] + h @ V.T @ z.T + z @ a
    return table - log_sum(table)


def bound(arrays, h_on, z_on):
    r_h, r_z = (np.where(x == 1, on[:, None], 1 - on[:, None]).prod(axis=2) for x, on in [(h, h_on), (z, z_on)])
    r = r_h[:, :, None] * r_z[:, None]
    return (r * (log_joint(*arrays)[ROWS] - np.log(r))).sum() / len(ROWS)


def test_the_likelihood_and_the_samples_follow_the_table():
    log_p = log_sum(log_joint(*ARRAYS), axis=(1, 2))
    assert MODEL.log_likelihood(v[ROWS]) == pytest.approx(log_p[ROWS].mean(), abs=1e-12)
    np.testing.assert_allclose((MODEL.sample(10_000, 20)[:, None] == v).all(axis=2).mean(0), np.exp(log_p), atol=0.02)


def test_the_bound_is_the_tables_and_rises_to_a_maximum_below_the_likelihood():
    bounds = [MODEL.bound(v[ROWS], sweeps) for sweeps in (1, 2, 30)]
    assert bounds[0] < bounds[1] < bounds[2] < MODEL.log_likelihood(v[ROWS])
    h_on, z_on = MODEL.infer(v[ROWS])
    assert bounds[2] == pytest.approx(bound(ARRAYS, h_on, z_on), abs=1e-12)
    assert abs(finite_differences(lambda x: bound(ARRAYS, x, z_on), h_on)).max() < 1e-5
    assert abs(finite_differences(lambda x: bound(ARRAYS, h_on, x), z_on)).max() < 1e-5
    assert MODEL.bound(v[ROWS], log_z=MODEL.rbm.log_z() + 1) == pytest.approx(bounds[2] - 1)


@pytest.mark.parametrize("backend", ["numpy", "torch"])
def test_an_update_follows_the_gradient_of_the_bound(backend):
    settings = {"centering": "00", "learning_rate": 1, "sampler": PCD(15, chains=20_000), "backend": backend}
    step, means = deep.fit(MODEL, v[ROWS], updates=1, sweeps=30, **settings).step, MODEL.infer(v[ROWS])
    W, V, b, c, a = (
        finite_differences(lambda x, i=i: bound([*ARRAYS[:i], x, *ARRAYS[i + 1 :]], *means), ARRAYS[i])
        for i in range(5)
    )
    assert_same(step, {"weights": np.vstack([W, V]), "visible.bias": np.r_[b, a], "hidden.bias": c}, 0.015)


def test_offsets_start_at_each_layers_mean():
    offsets = deep.fit(DBM.for_data(BARS, 3, 2, bias=2, scale=0), BARS, updates=0).offsets
    assert_same(offsets, {"visible": np.r_[[0.5] * 9, [0.8808] * 2], "hidden": np.full(3, 0.8808)}, 1e-4)


def test_training_learns_and_a_resumed_run_is_the_same_run():
    start, settings = DBM.for_data(BARS, 6, 3, scale=0.3), {"sweeps": 2, "learning_rate": 0.2}
    whole = deep.fit(start, BARS, updates=600, **settings)
    assert DBM(whole.model).log_likelihood(BARS) > 9 * np.log(0.5) + 1
    assert_same(deep.fit(deep.fit(start, BARS, updates=250, **settings), BARS, updates=350).model, whole.model)


def test_a_saved_machine_comes_back_and_a_plain_rbm_is_refused(tmp_path):
    MODEL.save(tmp_path / "deep.npz")
    assert deep.load(tmp_path / "deep.npz").log_likelihood(v) == MODEL.log_likelihood(v)
    MODEL.rbm.save(tmp_path / "rbm.npz")
    with pytest.raises(ValueError, match="single RBM"):
        deep.load(tmp_path / "rbm.npz")


def test_the_read_out_finds_separable_classes_and_survives_a_dead_unit():
    labels = np.array(list("abc") * 20)
    features = np.c_[(labels[:, None] == np.array(list("abc"))) + rng.normal(0, 0.05, (60, 3)), np.ones(60)]
    assert deep.read_out(features[:30], labels[:30], features[30:]).tolist() == labels[30:].tolist()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DBM(RBM.for_data(BARS, Bernoulli(2))), "three binary layers"),
        (lambda: DBM(RBM(np.zeros((5, 2)), Joined([Bernoulli(2), Softmax(1, 3)]), Bernoulli(2))), "three binary"),
        (lambda: DBM.from_arrays(ARRAYS[0], ARRAYS[1].T, *ARRAYS[2:]), "do not fit together"),
        (lambda: DBM.for_data(255 * BARS, 2, 2), "Divide"),
        (lambda: DBM.for_data(BARS, 2, 17).log_likelihood(BARS), "at most 16 top units"),
        (lambda: deep.fit(MODEL, BARS, updates=1), "wrong width"),
        (lambda: MODEL.bound(v / 2), "between the states"),
        (lambda: MODEL.infer(v, sweeps=0), "sweeps"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
