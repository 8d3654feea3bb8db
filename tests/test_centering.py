"""Centering: its invariances, and its agreement with a machine that really is centered."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import sigmoid
from zoo import assert_same, distance, every_energy, machine, rows

from rbm_lib import RBM, datasets, exact_gradient, train
from rbm_lib.centering import uncenter

quick = settings(max_examples=12, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32)
DATA = datasets.shifting_bar(4)
V, H = (np.array(list(np.ndindex(*[2] * n)), dtype=float) for n in (4, 3))


def flips(count):
    return st.lists(st.booleans(), min_size=count, max_size=count).filter(any).map(np.array)


def random_model(seed):
    rng = np.random.default_rng(seed)
    return RBM.from_arrays(rng.normal(size=(4, 3)), rng.normal(size=4), rng.normal(size=3))


def centered_joint(W, b, c, mu, nu):
    weight = np.exp((V - mu) @ W @ (H - nu).T + ((V - mu) @ b)[:, None] + (H - nu) @ c)
    return weight / weight.sum()


@quick
@given(seeds, seeds)
def test_reparametrising_leaves_the_distribution_unchanged(seed, offsets_seed):
    centered, offsets = random_model(seed), np.random.default_rng(offsets_seed).uniform(-1, 2, 7)
    mu, nu = offsets[:4], offsets[4:]
    ordinary = centered.replace(uncenter(centered.arrays(), {"visible": mu, "hidden": nu}))
    p = np.exp(-ordinary.free_energy(V) - ordinary.log_z())
    np.testing.assert_allclose(p, centered_joint(*centered.arrays().values(), mu, nu).sum(axis=1))


def mirrored(model, visible, hidden):
    """The model of the same distribution with the marked units flipped, x → 1 − x."""
    W, b, c = model.arrays().values()
    s, t = 1 - 2 * visible, 1 - 2 * hidden
    return RBM.from_arrays(s[:, None] * W * t, s * (b + W @ hidden), t * (c + visible @ W))


@pytest.mark.parametrize(
    ("centering", "side", "invariant"),
    [(name, side, True) for name in ("dd", "aa") for side in ("visible", "hidden", "both")]
    + [("d0", "visible", True), ("d0", "hidden", False), ("00", "visible", False), ("00", "hidden", False)],
)
@settings(quick, max_examples=6)
@given(seeds, flips(4), flips(3))
def test_training_on_flipped_data_gives_the_mirrored_model(centering, side, invariant, seed, visible, hidden):
    visible, hidden, start = visible & (side != "hidden"), hidden & (side != "visible"), random_model(seed)
    options = {"gradient": exact_gradient, "centering": centering, "sliding": 0.2, "momentum": 0.5, "batch_size": 3}
    plain, flipped = (
        train(model, data, updates=8, weight_decay=0.01, likelihood=False, kernels=False, **options).model
        for model, data in [(start, DATA), (mirrored(start, visible, hidden), abs(visible - DATA))]
    )
    gap = distance(mirrored(plain, visible, hidden), flipped)
    assert gap < 1e-12 if invariant else gap > 1e-3


@pytest.mark.parametrize("centering", ["d0", "dd", "aa"])
@quick
@given(seeds, st.floats(0, 1), st.floats(0, 0.9))
def test_the_centered_gradient_makes_the_updates_of_the_centered_model(centering, seed, sliding, momentum):
    start = random_model(seed)
    mu, nu = DATA.mean(axis=0), np.full(3, 0.5 * (centering != "d0"))
    W, b, c = start.weights, start.visible.bias + start.weights @ nu, start.hidden.bias + mu @ start.weights
    step = [0, 0, 0]
    for _ in range(10):
        p, h = centered_joint(W, b, c, mu, nu), sigmoid((DATA - mu) @ W + c)
        v_d, h_d, v_m, h_m = DATA.mean(axis=0), h.mean(axis=0), p.sum(axis=1) @ V, p.sum(axis=0) @ H
        targets = {"d0": (v_d, 0), "dd": (v_d, h_d), "aa": ((v_d + v_m) / 2, (h_d + h_m) / 2)}[centering]
        b, c = b + sliding * W @ (targets[1] - nu), c + sliding * (targets[0] - mu) @ W
        mu, nu = mu + sliding * (targets[0] - mu), nu + sliding * (targets[1] - nu)
        G = (DATA - mu).T @ (h - nu) / len(DATA) - (V - mu).T @ p @ (H - nu) - 0.01 * W
        step = [0.1 * g + momentum * old for g, old in zip([G, v_d - v_m, h_d - h_m], step, strict=True)]
        W, b, c = W + step[0], b + step[1], c + step[2]
    options = {"centering": centering, "sliding": sliding, "momentum": momentum, "weight_decay": 0.01}
    run = train(start, DATA, updates=10, gradient=exact_gradient, likelihood=False, kernels=False, **options)
    assert_same(run.model, RBM.from_arrays(W, b - W @ nu, c - mu @ W), 1e-12)
    assert_same(run.offsets, {"visible": mu, "hidden": nu}, 1e-12)


@every_energy
def test_the_centered_step_goes_uphill_for_every_unit_type(kind):
    model, data = machine(kind, "bernoulli"), rows(kind)
    run = train(model, data, updates=5, centering="aa", gradient=exact_gradient, learning_rate=0.01, kernels=False)
    assert (np.diff(run.history["log_likelihood"]) > 0).all()


def test_centering_can_be_turned_on_and_off_in_a_run():
    on = train(train(machine(), rows(), updates=2, kernels=False), rows(), updates=0, centering="dd")
    assert_same(on.offsets, {"visible": rows().mean(axis=0), "hidden": np.full(3, 0.5)})
    assert train(on, rows(), updates=1, centering="00").offsets == {}
