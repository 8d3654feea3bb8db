"""The CUDA path without a card: fake tensors have a shape, a type and a device, but no values.

torch refuses to mix their devices, and `Traffic` lists every crossing between host and device.
"""

import numpy as np
import pytest
import torch
from torch.utils._pytree import tree_leaves
from zoo import DISCRETE, every_energy, every_kind, every_kind_and_sampler, every_sampler, machine, rows

from rbm_lib import L1, PT, Adam, L1x, Linear, SparsityTarget, ais, exact_gradient, reverse_ais, train
from rbm_lib.fast_paths.replay import jobs, recording
from rbm_lib.support import checks
from rbm_lib.support.preparation import prepare
from rbm_lib.training import update

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="test_devices.py uses the real card")


def test_the_stand_in_notices_each_fault(traffic):
    x = torch.empty(3, device="cuda")
    with pytest.raises(RuntimeError, match="same device"):
        x + torch.rand(3)
    with pytest.raises(RuntimeError, match="nonzero"):
        x[x > 0]
    _ = float(x.sum()), bool(x.any()), x.cpu().numpy()
    _ = torch.rand(3).to("cuda"), torch.asarray(np.ones(3), device=x.device), x[[0, 1]], x[torch.arange(2)]
    assert traffic == ["read"] * 3 + ["copy"] * 4


def assert_updates_stay_on_the_device(traffic, kind, count, **settings):
    run, data = prepare(machine(kind).astype(np.float32), rows(kind), {"backend": "cuda", "batch_size": 6} | settings)
    run = run.to("cuda")
    traffic.clear()
    for _ in range(count):
        run = update(run, data)
    assert traffic == []
    state = run.model.arrays(), run.chains, run.offsets, run.optimizer_memory, run.penalty_memory
    assert {(x.device.type, x.dtype) for x in tree_leaves(state)} == {("cuda", torch.float32)}


@every_kind_and_sampler
def test_an_update_of_every_unit_type(traffic, kind, sampler):
    assert_updates_stay_on_the_device(traffic, kind, 1, sampler=sampler)


@every_sampler
def test_updates_with_every_option_across_an_epochs_end(traffic, sampler):
    options = {"penalties": [L1(0.1), L1x(0.1), SparsityTarget(0.1)], "weight_decay": 0.1, "dropout": 0.2}
    assert_updates_stay_on_the_device(
        traffic, "bernoulli", 3, sampler=sampler, centering="aa", optimizer=Adam(), **options
    )


def test_updates_on_a_ladder_of_ones_own(traffic):
    assert_updates_stay_on_the_device(traffic, "bernoulli", 1, sampler=PT([1, 0.7, 0]))


def test_updates_with_schedules_and_the_exact_gradient(traffic):
    rising = Linear({0: 0.1, 5: 0.5})
    assert_updates_stay_on_the_device(
        traffic, "table", 2, gradient=exact_gradient, momentum=rising, learning_rate=rising
    )


def assert_traffic_does_not_grow(traffic, work):
    counts = []
    for steps in (1, 2):
        traffic.clear()
        work(steps)
        counts.append(len(traffic))
    assert counts[0] == counts[1] > 0


def test_train_reads_back_between_chunks_only(traffic, monkeypatch):
    monkeypatch.setattr("rbm_lib.training.CHUNK_SECONDS", 1e6)
    assert_traffic_does_not_grow(
        traffic, lambda steps: train(machine(), rows(), updates=2 * steps, backend="cuda", record_every=99)
    )


@every_kind
def test_sampling(traffic, kind):
    model, clamp = machine(kind, "bernoulli"), machine(kind).visible.groups() == 0
    model.sample(4, 1, backend="cuda")
    assert_traffic_does_not_grow(
        traffic, lambda steps: model.sample(4, steps, start=rows(kind, 4), clamp=clamp, backend="cuda")
    )


@every_energy
def test_annealing(traffic, kind):
    model = machine(kind)
    assert_traffic_does_not_grow(traffic, lambda steps: ais(model, rows(kind), steps=steps, backend="cuda"))


def test_reverse_annealing(traffic):
    assert_traffic_does_not_grow(traffic, lambda steps: reverse_ais(machine(), rows(), steps=steps, backend="cuda"))


@pytest.mark.parametrize("kind", DISCRETE)
def test_exact_log_z_copies_only_the_model_and_reads_once(traffic, kind, monkeypatch):
    model = machine(kind, "relu")
    monkeypatch.setattr(checks, "blocks", lambda count, width: [slice(0, 2), slice(2, count)])
    model.log_z(backend="cuda")
    assert traffic == ["copy"] * len(model.arrays()) + ["read"]


class CopiesAsAssignments(torch.overrides.TorchFunctionMode):
    """A CPU build cannot copy into a fake CUDA tensor, but `Traffic` can assign to one."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        return args[0].__setitem__(..., args[1]) if func.__name__ == "copy_" else func(*args, **kwargs or {})


def assert_a_replayed_step_stays_on_the_device(traffic, job, state, short=False, **columns):
    """What a graph would hold: the reading of the tables, the step, and the writing of its results."""
    shapes = {"keys": ((9, 4), torch.int32)} | columns
    tables = {name: torch.empty(5, *shape, dtype=kind, device="cuda") for name, (shape, kind) in shapes.items()}
    buffers, counter = state | job.fixed, torch.zeros(1, dtype=torch.int64, device="cuda")
    step = recording._in_place(job, [*buffers, *tables], 0, short)
    traffic.clear()
    with CopiesAsAssignments():
        recording._run(lambda *row: step(*buffers.values(), *row), 1, counter, tables)
    assert traffic == []


@every_sampler
def test_a_replayed_update_with_every_option(traffic, sampler):
    rising = Linear({0: 0.1, 5: 0.5})
    settings = {"sampler": sampler, "backend": "cuda", "batch_size": 6, "momentum": rising, "learning_rate": rising}
    options = {"penalties": [L1x(0.1), SparsityTarget(0.1)], "dropout": 0.2, "centering": "aa"}
    run, data = prepare(machine("joined", "bernoulli"), rows("joined"), settings | options)
    run = update(update(run.to("cuda"), data), data)
    columns = {"rows": ((6,), torch.int64), "values": ((2,), torch.float64)}
    assert_a_replayed_step_stays_on_the_device(traffic, jobs.Training(run, data), jobs._arrays(run), True, **columns)


@every_energy
def test_a_replayed_step_of_sampling_and_of_annealing(traffic, kind):
    model = machine(kind).to("cuda")
    v, total = (torch.empty(shape, dtype=torch.float64, device="cuda") for shape in [(4, model.visible.n), 4])
    assert_a_replayed_step_stays_on_the_device(traffic, jobs.Gibbs(model, v > 0, 9, 0), {"chains/visible": v})
    job, state = jobs.Annealing(model, model, v, np.linspace(0, 1), 0), {"chains/visible": v, "total": total}
    assert_a_replayed_step_stays_on_the_device(traffic, job, state, betas=((2,), torch.float64))
