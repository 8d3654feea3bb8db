"""The training kernel is held to the array path: the same updates from the same random numbers."""

import copy
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from rbm_lib import (
    CD,
    FPCD,
    L1,
    L2,
    PCD,
    PT,
    RBM,
    SGD,
    Adam,
    Bernoulli,
    Binomial,
    DivergenceError,
    Gaussian,
    Geometric,
    Joined,
    L1x,
    Linear,
    NoisyReLU,
    ReLU,
    Softmax,
    SparsityTarget,
    Steps,
    ais,
    datasets,
    exact_gradient,
    train,
)  # fmt: skip
from rbm_lib.fast_paths import layout
from rbm_lib.fast_paths import training as fast_training
from rbm_lib.kernels import threads
from rbm_lib.support.data import Table

BARS = datasets.bars_and_stripes(3)
UNITS = {
    "bernoulli": lambda n: Bernoulli(n),
    "binomial": lambda n: Binomial(n, 5),
    "gaussian": lambda n: Gaussian(n, variance=np.linspace(0.5, 1.5, n)),
    "learned": lambda n: Gaussian(n, learn_variance=True),
    "relu": lambda n: ReLU(n),
    "noisy": lambda n: NoisyReLU(n),
    "softmax": lambda n: Softmax(n // 3, 3),
}
SAMPLERS = [CD(), CD(3), PCD(), PCD(2, chains=7), FPCD(), PT(), PT(3, k=2, chains=5)]


def state(run):
    fields = ("chains", "offsets", "optimizer_memory", "penalty_memory", "step")
    return run.model.arrays() | {f"{field}:{name}": x for field in fields for name, x in getattr(run, field).items()}


def assert_same(a, b, tolerance=1e-9):
    assert a.update == b.update
    assert state(a).keys() == state(b).keys()
    for name, x in state(a).items():
        np.testing.assert_allclose(x, state(b)[name], rtol=tolerance, atol=tolerance, err_msg=name, strict=True)


def compare(start, data, updates=100, tolerance=1e-9, **settings):
    settings = {"updates": updates, "likelihood": False, "record_every": 37, "seed": 5} | settings
    fast, slow = train(start, data, **settings), train(start, data, kernels=False, **settings)
    assert "kernel" in fast.path and slow.path == "numpy arrays"
    assert_same(fast, slow, tolerance)


def rows_for(layer, count=21):
    rng = np.random.default_rng(1)
    return layer.sample(rng.normal(size=(count, layer.n)), rng.uniform(size=(count, layer.n)))


@pytest.mark.parametrize("centering", ["00", "d0", "dd", "aa"])
@pytest.mark.parametrize("sampler", SAMPLERS, ids=repr)
def test_samplers_and_centerings(sampler, centering):
    compare(RBM.for_data(BARS, Bernoulli(4)), BARS, sampler=sampler, centering=centering)


@pytest.mark.parametrize(("visible", "hidden"), list(itertools.product(UNITS, repeat=2)))
def test_every_pair_of_unit_types(visible, hidden):
    data = rows_for(UNITS[visible](9))
    start = RBM.for_data(data, UNITS[hidden](6), UNITS[visible](9))
    sampler = PT(3) if start.has_energy else PCD(2)
    compare(start, data, sampler=sampler, batch_size=8, centering="aa", learning_rate=0.003, momentum=0.5)


@pytest.mark.parametrize("sampler", [CD(), PCD(chains=3), FPCD(boost=Linear({0: 3, 50: 1})), PT(4)], ids=repr)
@pytest.mark.parametrize(
    "settings",
    [
        {"batch_size": 5},
        {"batch_size": 1, "weight_decay": 0.01, "momentum": 0.9, "learning_rate": 0.01},
        {"learning_rate": Geometric({10: 0.1, 90: 0.01}), "momentum": Steps({0: 0.5, 20: 0, 38: 0.9})},
        {"learning_rate": lambda t: 0.1 / (1 + t)},
        {"penalties": [L1(1e-3), L2(1e-2), L1x(1e-3, 3), L1(1e-4)], "weight_decay": 0.01, "centering": "dd"},
        {"penalties": [SparsityTarget(0.5, 0.1)], "centering": "aa", "dropout": 0.3, "batch_size": 6},
        {"optimizer": Adam(epsilon=1e-4), "learning_rate": 0.01, "centering": "dd", "penalties": [L1x(1e-3)]},
        {"dropout": 0.5, "momentum": 0.5},
    ],
    ids=lambda settings: "+".join(settings),
)
def test_settings(sampler, settings):
    compare(RBM.for_data(BARS, Bernoulli(5)), BARS, sampler=sampler, **settings)


def test_a_schedule_for_k():
    compare(RBM.for_data(BARS, Bernoulli(4)), BARS, sampler=CD(Linear({0: 1, 80: 5})))


def test_a_learned_variance_stops_at_its_floor():
    data = rows_for(Gaussian(5)) * [0, 1, 1, 1, 1]
    start = RBM.for_data(data, Gaussian(3, learn_variance=True), Gaussian(5, learn_variance=True))
    compare(start, data, optimizer=Adam(epsilon=1e-4), learning_rate=0.003, dropout=0.2)


@pytest.mark.parametrize("batch_size", [5, 16])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_any_table(dtype, order, batch_size):
    data = np.array(BARS, dtype, order=order)
    data.flags.writeable = False
    compare(RBM.for_data(BARS, Bernoulli(4)), data, updates=20, batch_size=batch_size)


@pytest.mark.parametrize("sampler", [CD(), FPCD(), PT(3)], ids=repr)
@pytest.mark.parametrize(
    "extra", [{"momentum": 0.5}, {"optimizer": Adam(), "learning_rate": 0.01}], ids=["SGD", "Adam"]
)
def test_chunks_and_stops_change_nothing(sampler, extra):
    start = RBM.for_data(BARS, Gaussian(5, learn_variance=True))
    settings = {"sampler": sampler, "batch_size": 6, "centering": "dd", "penalties": [SparsityTarget(0.1)]} | extra
    whole = train(start, BARS, updates=200, record_every=1000, **settings)
    part = train(start, BARS, updates=77, record_every=1, **settings)
    before = copy.deepcopy(part)
    assert_same(train(part, BARS, updates=123, record_every=10), whole, tolerance=0)
    assert_same(part, before, tolerance=0)


def test_a_run_passes_between_the_paths():
    settings = {"sampler": PCD(), "momentum": 0.5, "centering": "dd", "batch_size": 7}
    run = start = RBM.for_data(BARS, Bernoulli(4))
    for kernels in (True, False, True):
        run = train(run, BARS, updates=20, kernels=kernels, **settings)
    assert_same(run, train(start, BARS, updates=60, kernels=False, **settings))


def test_divergence_is_reported_at_the_same_update():
    data = rows_for(Gaussian(6))
    start, found = RBM.for_data(data, Gaussian(4), Gaussian(6)), []
    for kernels in (True, False):
        with pytest.raises(DivergenceError) as error:
            train(start, data, updates=1000, learning_rate=2.0, kernels=kernels)
        found.append(error.value.update)
    assert found[0] == found[1]


def subclass(kind):
    return type("Mine", (kind,), {})


@pytest.mark.parametrize(
    ("hidden", "settings"),
    [
        (subclass(Bernoulli)(4), {}),
        (Joined([Bernoulli(2), ReLU(2)]), {}),
        (Bernoulli(4).replace({"trained": ()}), {}),
        (Bernoulli(4), {"sampler": subclass(PCD)()}),
        (Bernoulli(4), {"penalties": [subclass(L1)(0.1)]}),
        (Bernoulli(4), {"penalties": [L1x(0.1, 2), L1x(0.1, 3)]}),
        (Bernoulli(4), {"optimizer": subclass(SGD)()}),
        (Bernoulli(4), {"gradient": exact_gradient}),
    ],
)
def test_what_no_kernel_knows_runs_on_arrays(hidden, settings):
    assert train(RBM.for_data(BARS, hidden), BARS, updates=2, **settings).path == "numpy arrays"


def wide_data(density=None):
    """Rows, and columns, on both sides of the density at which a binary product changes its method."""
    rng = np.random.default_rng(2)
    return rng.random((70, 101)) < (density or np.outer(np.linspace(0, 1, 70), np.linspace(0, 1, 101)))


@pytest.mark.parametrize("sampler", [CD(2), PCD(chains=9), FPCD(), PT(3)], ids=repr)
@pytest.mark.parametrize(
    ("hidden", "settings"),
    [
        (Bernoulli(32), {}),
        (Bernoulli(53), {"centering": "aa", "momentum": 0.5, "weight_decay": 0.01, "dropout": 0.2}),
        (ReLU(41), {"centering": "dd", "penalties": [L1x(1e-3), SparsityTarget(0.1)]}),
        (Softmax(12, 3), {"optimizer": Adam(epsilon=1e-4), "learning_rate": 0.003}),
        (Bernoulli(17), {"centering": "d0"}),
    ],
    ids=repr,
)
def test_wide_models(sampler, hidden, settings):
    data = wide_data()
    compare(RBM.for_data(data, hidden, dtype=float), data, sampler=sampler, batch_size=30, **settings)


@pytest.mark.parametrize("data", [wide_data(0.02), wide_data(0.98), wide_data() * 0.7], ids=["sparse", "dense", "grey"])
def test_wide_models_on_any_data(data):
    compare(RBM.for_data(data, Bernoulli(40), dtype=float), data, sampler=PCD(), batch_size=33)


@pytest.mark.parametrize("hidden", [Bernoulli(70), Bernoulli(16), ReLU(40), NoisyReLU(40), Gaussian(9)], ids=repr)
def test_float32_agrees_until_a_rounding_flips_a_draw(hidden):
    data = wide_data()
    start = RBM.for_data(data, hidden, dtype=np.float32)
    compare(start, data, updates=3, tolerance=2e-5, sampler=PCD(), batch_size=30, centering="dd")


@pytest.mark.parametrize("sampler", [CD(), FPCD(), PT(3)], ids=repr)
def test_threads_change_nothing(sampler, monkeypatch):
    data, runs = wide_data(), []
    start = RBM.for_data(data, Bernoulli(70), dtype=np.float32)
    monkeypatch.setattr(fast_training, "SHARE", 1)
    for count in (1, 2, 3):
        monkeypatch.setattr(threads, "available", lambda count=count: count)
        runs.append(train(start, data, updates=30, sampler=sampler, batch_size=30, centering="dd", dropout=0.1))
    with ThreadPoolExecutor(2) as pool:  # callers in other threads share the kernels' threads
        runs += pool.map(lambda _: train(start, data, updates=30, **vars(runs[0].settings)), range(2))
    for run in runs[1:]:
        assert_same(run, runs[0], tolerance=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("grey", [1, 0.7])
@pytest.mark.parametrize(
    ("hidden", "settings"),
    [
        (Bernoulli(70), {}),
        (Bernoulli(5), {"sampler": CD(2), "weight_decay": 0.01}),
        (Softmax(12, 3), {"sampler": PT(3, chains=5)}),
        (ReLU(70), {"penalties": [L1x(1e-3), SparsityTarget(0.1)], "optimizer": Adam()}),
    ],
    ids=repr,
)
def test_threads_share_any_shape_of_model(hidden, settings, grey, dtype, monkeypatch):
    data, runs = grey * wide_data(), []
    start, settings = RBM.for_data(data, hidden, dtype=dtype), {"sampler": PCD(), "batch_size": 30} | settings
    monkeypatch.setattr(fast_training, "SHARE", 1)
    for count in (1, 2, 7):
        monkeypatch.setattr(threads, "available", lambda count=count: count)
        runs.append(train(start, data, updates=30, record_every=30, **settings))
        assert_same(runs[-1], runs[0], tolerance=0)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_no_thread_waits_for_one_that_has_not_arrived(order, monkeypatch):
    data = wide_data()
    start = RBM.for_data(data, Bernoulli(70))
    alone = train(start, data, updates=30, batch_size=30)
    monkeypatch.setattr(fast_training, "SHARE", 1)
    monkeypatch.setattr(threads, "available", lambda: 3)
    monkeypatch.setattr(threads, "in_parallel", lambda tasks: [tasks[k]() for k in order])
    assert_same(train(start, data, updates=30, batch_size=30), alone, tolerance=0)


def test_an_interrupt_leaves_no_thread_at_work():
    began, ended = threading.Event(), []

    def interrupted():
        began.wait()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        threads.in_parallel([interrupted, lambda: (began.set(), time.sleep(0.1), ended.append(True))])
    assert ended


def test_the_first_chains_are_made_on_one_thread_and_the_limit_is_lifted():
    def blas_threads():
        return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas" and "numpy" in x["filepath"]}

    class Watching(PCD):
        def start(self, *arguments):
            seen.append(blas_threads())
            return super().start(*arguments)

    seen = []
    with threadpool_limits(2):
        train(RBM.for_data(BARS, Bernoulli(4)), BARS, updates=1, sampler=Watching())
        if not blas_threads():
            pytest.skip("this NumPy's BLAS has no threads that can be limited")
        assert (seen, blas_threads()) == ([{1}], {2})
        allowed, first, second = threads.available(), threads.blas_asleep(), threads.blas_asleep()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)  # as two threads may overlap
        assert (blas_threads(), threads.available()) == ({1}, allowed)
        second.__exit__(None, None, None)
        assert blas_threads() == {2}


def test_joblib_workers_give_the_same_run():
    data = datasets.mnist().test[:300]
    job = joblib.delayed(train)(RBM.for_data(data, Bernoulli(200)), data, sampler=PCD(), updates=10)
    function, arguments, settings = job
    here = function(*arguments, **settings)
    for run in joblib.Parallel(n_jobs=2)([job, job]):
        assert_same(run, here, tolerance=0)


@pytest.mark.parametrize("hidden", [16, 40])
def test_float32_reaches_the_same_likelihood_over_seeds(hidden):
    """The data is the four middle rows of some digits."""
    data, found = datasets.mnist().test[:500, 336:448], {True: [], False: []}
    for seed, kernels in itertools.product(range(6), found):
        start = RBM.for_data(data, Bernoulli(hidden), seed=seed, dtype=np.float32)
        settings = {"sampler": PCD(), "learning_rate": Linear({0: 0.1, 500: 0}), "likelihood": False}
        model = train(start, data, updates=500, seed=seed, kernels=kernels, **settings).model
        found[kernels].append(ais(model, data, steps=500).log_likelihood(data))
    fast, slow = np.array(found[True]), np.array(found[False])
    assert fast.min() > ais(start, data, steps=500).log_likelihood(data) + 5
    assert abs(fast.mean() - slow.mean()) < 3 * np.sqrt((fast.var(ddof=1) + slow.var(ddof=1)) / len(fast))


@pytest.mark.parametrize("dropout", [0, 0.3])
@pytest.mark.parametrize("sampler", [CD(7), FPCD(5), PT(3, k=4), PCD(Steps({0: 1, 9: 8, 12: 1}))], ids=repr)
def test_an_update_that_is_split_between_calls_is_the_same_update(sampler, dropout, monkeypatch):
    start, settings = RBM.for_data(BARS, Bernoulli(4)), {"sampler": sampler, "dropout": dropout, "centering": "aa"}
    rows = len(fast_training.Trainer(train(start, BARS, updates=0, **settings), Table(BARS)).work.visible.states)
    monkeypatch.setattr(fast_training, "CALL", 3 * rows * layout.step_cost(start))
    compare(start, BARS, updates=20, **settings)


@pytest.mark.parametrize("k", [1e10, np.inf, np.nan])
def test_a_function_cannot_raise_k_past_its_limit(k):
    with pytest.raises(ValueError, match="at update 20, but the limit is") as caught:
        train(RBM.for_data(BARS, Bernoulli(4)), BARS, updates=50, sampler=CD(lambda t: k if t == 20 else 1))
    assert caught.value.run.update == 20
