"""Every training option works with every sampler, unit type and back end, or is refused with the reason."""

import numpy as np
import pytest
from zoo import KINDS, assert_same, distance, every_kind, every_kind_and_sampler, machine, rows

from rbm_lib import FPCD, L1, L2, RBM, Adam, L1x, SparsityTarget, Steps, exact_gradient, train
from rbm_lib.initialisation import INITIALISATIONS

SMALL = np.float64(0.1)  # a NumPy float64 widens any float32 array that it meets
OPTIONS = {
    "L1": {"penalties": [L1(SMALL)]},
    "L2": {"penalties": [L2(SMALL)]},
    "L1x": {"penalties": [L1x(SMALL, 2 + SMALL)]},
    "sparsity": {"penalties": [SparsityTarget(SMALL, SMALL, SMALL)]},
    "dropout": {"dropout": 8 * SMALL},
    "Adam": {"optimizer": Adam(SMALL, SMALL, SMALL)},
    "momentum": {"momentum": Steps({0: 0.5, 1: 0.9})},
    "centering": {"centering": "dd", "sliding": SMALL},
}


@every_kind_and_sampler
def test_each_option_acts_alike_on_both_back_ends_and_keeps_float32(kind, sampler):
    model, data = machine(kind).astype(np.float32), rows(kind)
    has_softmax = len(set(model.hidden.groups())) < model.hidden.n

    def trained(**options):
        return train(model, data, sampler=sampler, updates=2, likelihood=False, kernels=False, **options).model

    plain = trained()
    for name, options in OPTIONS.items():
        if has_softmax and name in ("sparsity", "dropout"):
            with pytest.raises(ValueError, match=r"softmax site.*Leave it out"):
                trained(**options)
            continue
        here, there = trained(**options), trained(backend="torch", **options)
        assert {x.dtype for own in (here, there) for x in own.arrays().values()} == {np.dtype(np.float32)}, name
        assert distance(here, there) < 2e-6 < 1e-5 < distance(here, plain), name


def test_numpy_numbers_elsewhere_keep_float32_too():
    options = {"learning_rate": SMALL, "momentum": SMALL, "weight_decay": SMALL, "kernels": False}
    run = train(machine().astype("float32"), rows(), updates=3, sampler=FPCD(boost=SMALL, fast_decay=SMALL), **options)
    assert {x.dtype for x in (run.model.arrays() | run.chains).values()} == {np.dtype(np.float32)}


@every_kind_and_sampler
def test_each_initialisation_trains(kind, sampler):
    layer, data = KINDS[kind][0], rows(kind)
    for init in INITIALISATIONS:
        start = RBM.for_data(data, layer, layer, init=init, centered=True)
        run = train(start, data, sampler=sampler, updates=2, learning_rate=1e-3, likelihood=False, kernels=False)
        assert distance(start, run.model) > 0, init


@every_kind
def test_each_hidden_type_learns_a_correlation(kind):
    data = np.random.default_rng(0).random((100, 6)) < np.repeat([[0.1], [0.9]], 50, axis=0)
    start = RBM.for_data(data, KINDS[kind][0])
    run = train(start, data, updates=300, learning_rate=0.2, record_every=300, kernels=False)
    assert run.history["log_likelihood"][-1] > run.history["log_likelihood"][0] + 0.3


def test_dropout_trains_the_machine_without_the_dropped_units():
    rng = np.random.default_rng(0)
    model = RBM.from_arrays(rng.normal(size=(3, 400)) / 10, rng.normal(size=3), rng.normal(size=400))
    options = {"updates": 1, "gradient": exact_gradient, "kernels": False}
    run = train(model, rows(), dropout=0.3, **options)
    kept = run.step["hidden.bias"] != 0
    assert kept.mean() == pytest.approx(0.7, abs=0.08)
    assert not run.step["weights"][:, ~kept].any()
    assert ((train(run, rows(), updates=1).step["hidden.bias"] != 0) != kept).mean() > 0.3

    def thinned(model):
        return RBM.from_arrays(model.weights[:, kept], model.visible.bias, model.hidden.bias[kept])

    assert_same(thinned(run.model), train(thinned(model), rows(), **options).model, 1e-12)
