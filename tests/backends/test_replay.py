"""Replay, captured by a stand-in for a card: what it takes on, what it catches, and what it leaves as it was.

test_devices.py holds its step to NumPy's for every sampler, unit type and option.
"""

import gc
from dataclasses import dataclass, fields

import numpy as np
import pytest
import scipy.sparse
import torch
from backends.stand_in import Card
from zoo import assert_same, every_sampler, machine, rows

from rbm_lib import (
    FPCD,
    PCD,
    PT,
    RBM,
    Adam,
    Bernoulli,
    DivergenceError,
    Joined,
    Linear,
    Settings,
    SparsityTarget,
    ais,
    exact_gradient,
    load_run,
    reverse_ais,
    train,
)
from rbm_lib.backends.random import Purpose, Stream
from rbm_lib.fast_paths import chooser, replay
from rbm_lib.fast_paths.replay import driver, graphs, jobs, recording, tables
from rbm_lib.support.data import Table
from rbm_lib.support.progress import Cancelled, cancel_when, on_notice

USUAL = {"sampler": PCD(chains=20), "batch_size": 3, "updates": 20, "learning_rate": Linear({0: 0.2, 20: 0.02})}
FEW_STEPS = replay.FEW_STEPS


@pytest.fixture(autouse=True)
def card(monkeypatch):
    monkeypatch.setattr(replay, "BACKEND", "torch")
    monkeypatch.setattr(replay, "FEW_STEPS", 1)
    monkeypatch.setattr(recording, "UNROLL", 2)
    monkeypatch.setattr(recording, "TABLE_STEPS", 7)
    monkeypatch.delenv("RBM_FUSE", raising=False)
    card = Card(monkeypatch)
    yield card
    assert card.stream is card.default and gc.isenabled()


@pytest.fixture(autouse=True)
def heard():
    with on_notice((texts := []).append):
        yield texts


def trained(start=None, data=None, **settings):
    settings = {"backend": "torch", "record_every": 10} | USUAL | settings
    return train(start or machine(), rows() if data is None else data, **settings)


def assert_right(run, start=None, data=None, **settings):
    plain = trained(start, data, **settings | {"backend": "numpy", "kernels": False})
    tolerance = 1e-9 if run.model.weights.dtype == float else 1e-5
    for name in ("model", "chains", "offsets", "optimizer_memory", "penalty_memory", "step", "history"):
        assert_same(getattr(run, name), getattr(plain, name), tolerance)


def wrap(monkeypatch, owner, name, wrapper):
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: wrapper(original, *args))


# Captured steps


@every_sampler
def test_captured_updates(sampler, card, heard):
    options = {"momentum": Linear({3: 0, 20: 0.9}), "centering": "aa", "dropout": 0.2, "sampler": sampler}
    run = trained(**options, penalties=[SparsityTarget(0.1)])
    assert (run.path, heard, len(card.graphs)) == ("replay", [], 3) and card.replays > 10
    assert_right(run, **options, penalties=[SparsityTarget(0.1)])
    assert driver.latest["capture"] > 0 == driver.latest["compile"]


WALKS = {
    "free": lambda **way: machine().sample(20, 15, **way),
    "clamped": lambda **way: machine().sample(20, 15, start=rows(count=20), clamp=[True, False, False], **way),
    "tempered": lambda **way: machine().sample(20, 15, sampler=PT(3), **way),
    "ais": lambda **way: ais(machine("joined", "bernoulli"), rows("joined"), steps=15, **way).log_weights,
    "reverse": lambda **way: reverse_ais(machine(), rows(), steps=15, **way).log_weights,
}
every_walk = pytest.mark.parametrize("walk", WALKS.values(), ids=WALKS)


@every_walk
def test_captured_walks(walk, card, heard):
    np.testing.assert_allclose(walk(backend="torch", kernels=False), walk(), atol=1e-9)
    assert not card.graphs
    np.testing.assert_allclose(walk(backend="torch"), walk(), atol=1e-9)
    assert card.replays > 10 and heard == []


@pytest.mark.parametrize(("count", "size"), [(11, 4), (12, 4), (5, 5)])
def test_the_tables_far_into_a_run(count, size):
    steps, seed, data, x = range(10**12, 10**12 + 8), 2**70, Table(np.arange(count)[:, None]), np.zeros(50)
    batches = tables.batches(count, size, seed, steps, "cpu")
    for t, found, keys in zip(steps, batches, tables.keys(seed, Purpose.UPDATE, np.array(steps), 3), strict=True):
        batch = data.batch(t, size, seed, x).ravel()
        assert found[: len(batch)].tolist() == batch.tolist()
        plain, tabled = Stream(seed, Purpose.UPDATE, t), tables.TableStream(keys)
        for _ in range(3):
            assert tabled.uniform(torch.tensor(x)).tolist() == plain.uniform(x).tolist()
        with pytest.raises(IndexError):
            tabled.uniform(torch.tensor(x))


# What it takes on


def test_it_lists_every_setting_and_no_other():
    assert set(replay.path().implements) | chooser.LOOP_SETTINGS == {field.name for field in fields(Settings)}


@dataclass(frozen=True)
class OwnSampler(PCD):
    pass


class OwnUnits(Bernoulli):
    pass


class OwnTable(Table):
    pass


DECLINED = {
    "kernels off": {"kernels": False},
    "gradient": {"gradient": exact_gradient},
    "sampler": {"sampler": OwnSampler()},
    "schedule of k": {"sampler": PCD(k=Linear({0: 1, 4: 3}))},
    "schedule of boost": {"sampler": FPCD(boost=Linear({0: 1, 4: 3}))},
    "units": {"start": RBM.for_data(rows(), OwnUnits(2))},
    "part of a layer": {"start": RBM.for_data(rows(), Joined([Bernoulli(1), OwnUnits(1)]))},
    "dataset": {"data": OwnTable(rows(), "torch")},
    "sparse": {"data": scipy.sparse.csr_array(rows())},
    "too long a step": {"sampler": PCD(k=500), "updates": 1},
}


@pytest.mark.parametrize("given", DECLINED.values(), ids=DECLINED)
def test_the_rest_stays_on_arrays(given, card, heard):
    assert (trained(**{"updates": 4} | given).path, card.graphs, heard) == ("torch arrays", [], [])


def test_a_short_job_is_not_recorded_and_the_cpu_never_is(monkeypatch, card):
    monkeypatch.setattr(replay, "FEW_STEPS", FEW_STEPS)
    assert trained().path == "torch arrays"
    WALKS["free"](backend="torch")
    assert not card.graphs
    assert trained(updates=FEW_STEPS, stop=lambda run: run.update).path == "replay"
    monkeypatch.setattr(replay, "BACKEND", "cuda")
    assert trained(updates=FEW_STEPS, stop=lambda run: run.update).path == "torch arrays"


def test_graphs_and_tables_stay_small(monkeypatch):
    monkeypatch.setattr(recording, "UNROLL", 8)
    monkeypatch.setattr(recording, "TABLE_ENTRIES", 1000)
    model = machine().to("torch")
    state = jobs.flat(chains=PCD().chains_at(model, torch.zeros(2, 3).double()))
    job = jobs.Sampling(PCD(k=30), model, 9, 0)
    made = recording.Recording(job, state, recording.cost_of(job, state), False)
    assert made.unroll == 1 and made.tables["keys"].shape == (4, 60, 4)


def test_only_a_long_job_is_fused(monkeypatch, heard):
    monkeypatch.setattr(graphs, "fuse", lambda function, tensors: function)
    soon = {"stop": lambda run: run.update}
    assert trained(updates=driver.FUSE_STEPS // 2, **soon).path == "replay"
    assert trained(updates=driver.FUSE_STEPS, **soon).path == "fused replay" and "Compiling" in heard[0]
    monkeypatch.setenv("RBM_FUSE", "0")
    assert trained(updates=driver.FUSE_STEPS, **soon).path == "replay"


def test_the_traced_step_is_whole_and_goes_to_the_compiler_once(monkeypatch, heard):
    compiled = []

    def backend(graph, inputs):  # all of torch.compile but the making of kernels
        compiled.append(graph)
        return graph.forward

    wrapped = torch.compile
    monkeypatch.setattr(graphs, "_is_card", lambda device: False)  # torch.compile steps aside under the stand-in
    monkeypatch.setattr(torch, "compile", lambda function, **options: wrapped(function, backend=backend, **options))
    monkeypatch.setenv("RBM_FUSE", "1")
    run = trained(data=rows(count=12))
    assert (run.path, len(compiled), len(heard)) == ("fused replay", 1, 1) and driver.latest["compile"] > 0
    assert_right(run, data=rows(count=12))


# Faults


def in_the_step(change):
    """A fault that changes what the recorded step is given."""
    return jobs.Training, "step", lambda step, job, given, *rest: step(job, given | change(given), *rest)


def unwritten(name):
    """A fault that leaves one array as it was."""
    return jobs.Training, "step", lambda step, job, given, *rest: step(job, given, *rest) | {name: given[name]}


def stuck_counter(run, step, count, counter, columns):
    run(step, count, counter, columns)
    counter.zero_()


def baked_rate(step, job, given, *rest):
    """The rate is read in Python while that is allowed, and so is a constant in the graph."""
    if not torch.cuda.current_stream(None).capturing:
        job.rate = float(given["values"][0])
    return step(job, given | {"values": [job.rate]}, *rest)


WRONG_KEY = tables, "keys", lambda keys, seed, purpose, steps, draws: keys(seed, purpose, steps + (draws > 1), draws)
FAULTS = {
    "key": WRONG_KEY,
    "row": in_the_step(lambda given: {"rows": torch.cat([given["rows"][1:2], given["rows"][1:]])}),
    "rate": in_the_step(lambda given: {"values": 1.01 * given["values"]}),
    "nan": in_the_step(lambda given: {"values": np.nan * given["values"]}),
    "short batch": (jobs.Training, "step", lambda step, job, given, random, short: step(job, given, random, False)),
    "weights": unwritten("model/weights"),
    "chains": unwritten("chains/input"),
    "offsets": unwritten("offsets/hidden"),
    "memory": unwritten("optimizer_memory/square.weights"),
    "counter": (recording, "_run", stuck_counter),
    "baked rate": (jobs.Training, "step", baked_rate),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_corrupted_step_is_caught_and_the_run_is_still_right(fault, dtype, monkeypatch, heard):
    wrap(monkeypatch, *fault)
    given = {"start": machine().astype(dtype), "optimizer": Adam(), "centering": "dd", "updates": 10}
    run = trained(**given)
    assert run.path == "torch arrays" and len(heard) == 1 and "Replay failed (Difference" in heard[0]
    assert_right(run, **given)


@every_walk
def test_a_corrupted_walk_is_caught(walk, monkeypatch, heard):
    wrap(monkeypatch, *WRONG_KEY)
    np.testing.assert_allclose(walk(backend="torch"), walk(), atol=1e-9)
    assert len(heard) == 1 and "chains differ" in heard[0]


def test_a_wrong_weight_in_annealing_is_caught(monkeypatch, heard):
    def heavier(step, job, given, random, short):
        found = step(job, given, random, short)
        return found | {"total": found["total"] + 1e-3 * isinstance(random, tables.TableStream)}

    wrap(monkeypatch, jobs.Annealing, "step", heavier)
    ais(machine().astype("float32"), steps=10, backend="torch")
    assert "total differs" in heard[0]


@pytest.mark.parametrize(("error", "path"), [(1, "replay"), (1.01, "torch arrays")])
def test_a_draw_that_rounding_flips_is_no_alarm_and_hides_no_fault(error, path, monkeypatch):
    """In every replayed update, one pixel of one chain falls the other way."""

    def flipped(sample, layer, I, random):
        x = sample(layer, I, random)
        if isinstance(random, tables.TableStream) and layer.n == 60:
            x[0, 0] = 1 - x[0, 0]
        return x

    wrap(monkeypatch, Bernoulli, "draw", flipped)
    wrap(monkeypatch, *in_the_step(lambda given: {"values": error * given["values"]}))
    data = np.random.default_rng(0).random((11, 60)) < 0.3
    start = RBM.for_data(data, Bernoulli(30), dtype="float32")
    assert trained(start, data, dropout=0.1, sampler=FPCD(chains=10), updates=6).path == path
    assert trained(start.astype("float64"), data, updates=6).path == "torch arrays"  # where rounding explains no flip


def test_a_read_in_a_capture_is_named_and_leaves_the_card_usable(monkeypatch, heard):
    with monkeypatch.context() as patch:
        wrap(patch, *in_the_step(lambda given: {"values": [float(given["values"][0])]}))
        run = trained()
    assert run.path == "torch arrays" and "not permitted" in heard[0]
    assert_right(run)
    assert trained().path == "replay"


@pytest.mark.parametrize("fuse", [lambda *_: 1 / 0, lambda *_: lambda *tensors: None], ids=["fails", "miscompiles"])
def test_fusing_falls_back_to_capture(fuse, monkeypatch, heard):
    monkeypatch.setattr(graphs, "fuse", fuse)
    monkeypatch.setenv("RBM_FUSE", "1")
    run = trained()
    assert run.path == "replay" and "Fusing failed" in heard[1]
    assert_right(run)


def fail_at(monkeypatch, update, error):
    """Raise once the graphs have moved the buffers, in the chunk that holds this step."""

    def failing(replay, made, steps):
        replay(made, steps)
        if update in steps:
            raise error

    wrap(monkeypatch, recording.Recording, "_replay", failing)


def test_a_failure_midway_loses_nothing(monkeypatch, heard):
    fail_at(monkeypatch, 14, RuntimeError("out of memory"))
    run = trained()
    assert run.path == "torch arrays" and len(heard) == 1 and "out of memory" in heard[0]
    assert_right(run)
    np.testing.assert_array_equal(WALKS["free"](backend="torch"), WALKS["free"]())
    assert len(heard) == 2


# The loop round it


def test_an_interrupt_keeps_the_work_and_its_checkpoint(monkeypatch, tmp_path):
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="Interrupted"):
        fail_at(patch, 17, KeyboardInterrupt())
        run = trained(checkpoint=tmp_path / "run.npz", momentum=0.5)
    assert run.interrupted and 10 <= run.update <= 17
    saved = load_run(tmp_path / "run.npz")
    assert_right(train(saved, rows(), updates=saved.remaining), momentum=0.5)


def test_an_interrupt_ends_a_capture(monkeypatch, heard):
    def interrupt(given):
        if torch.cuda.current_stream(None).capturing:
            raise KeyboardInterrupt
        return {}

    wrap(monkeypatch, *in_the_step(interrupt))
    with pytest.warns(UserWarning, match="Interrupted after update 0"):
        assert_same(trained().model, machine())
    assert heard == []


def test_a_walk_can_be_cancelled(heard):
    with cancel_when(lambda: True), pytest.raises(Cancelled):
        WALKS["free"](backend="torch")
    assert heard == []


def test_runs_that_monitors_keep_do_not_change():
    kept = []
    run = trained(monitors={"weights": lambda run: kept.append(run.model.weights) or run.model.weights})
    np.testing.assert_array_equal(kept, run.history["weights"])


@pytest.mark.parametrize(("update", "rate", "path"), [(16, 1e12, "replay"), (10, np.inf, "torch arrays")])
def test_divergence_is_found_at_the_same_update(update, rate, path, heard):
    given = {"learning_rate": lambda t: rate if t == update else 0.1}
    with pytest.raises(DivergenceError) as caught:
        trained(**given)
    assert (caught.value.update, caught.value.run.path, heard) == (update + 1, path, [])
    assert_right(caught.value.run, updates=update, **given)


def test_a_schedule_that_fails_is_the_readers_own_error():
    with pytest.raises(IndexError) as caught:
        trained(learning_rate=lambda t: ([0.1] * 16)[t])
    assert caught.value.run.update == 16
