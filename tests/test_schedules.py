"""Schedules and optimizers."""

import numpy as np
import pytest
import torch
from zoo import assert_same, machine, rows

from rbm_lib import CD, SGD, Adam, Geometric, Linear, Steps, train
from rbm_lib.gradients import Gradient


@pytest.mark.parametrize(
    ("kind", "values"), [(Steps, [1, 1, 1, 9, 9]), (Linear, [1, 1, 5, 9, 9]), (Geometric, [1, 1, 3, 9, 9])]
)
def test_a_schedule_before_between_and_after_its_points(kind, values):
    schedule = kind({20: 9, 10: 1})
    assert [schedule(t) for t in (0, 10, 15, 20, 99)] == pytest.approx(values)
    assert schedule(np.array([0, 10, 15, 20, 99])) == pytest.approx(values)


def test_scheduled_settings_are_those_of_a_run_in_stages():
    scheduled = {"learning_rate": Steps({0: 0.1, 5: 0.3}), "momentum": lambda t: 0.5 if t < 5 else 0.9}
    whole = train(machine(), rows(), updates=9, sampler=CD(Steps({0: 1, 5: 3})), kernels=False, **scheduled)
    first = train(machine(), rows(), updates=5, sampler=CD(1), learning_rate=0.1, momentum=0.5, kernels=False)
    assert_same(whole.model, train(first, rows(), updates=4, sampler=CD(3), learning_rate=0.3, momentum=0.9).model)


def test_a_scheduled_k_is_rounded():
    assert [CD(Linear({0: 1, 3: 2})).steps(t) for t in range(4)] == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("settings", "peer"),
    [
        ({"optimizer": Adam()}, {}),
        ({"optimizer": Adam(0.5, 0.9, 0.1)}, {"betas": (0.5, 0.9), "eps": 0.1}),
        ({"optimizer": SGD(), "momentum": 0.8}, {"momentum": 0.8}),
    ],
)
def test_optimizers_climb_as_torchs_do(settings, peer):
    def gradient(run, batch, random):  # of Σ sin W
        return Gradient({"weights": np.cos(run.model.weights)}, None, None, {})

    run = train(machine(), rows(), updates=25, gradient=gradient, learning_rate=0.1, **settings)
    W = torch.tensor(machine().weights)
    optimizer = getattr(torch.optim, type(settings["optimizer"]).__name__)([W], lr=0.1, maximize=True, **peer)
    for _ in range(25):
        W.grad = W.cos()
        optimizer.step()
    np.testing.assert_allclose(run.model.weights, W.numpy(), atol=1e-12)


def test_a_new_optimizer_starts_without_the_old_ones_memory():
    run = train(machine(), rows(), updates=3, kernels=False)
    step = train(run, rows(), updates=1, optimizer=Adam(), learning_rate=0.01).step["weights"]
    np.testing.assert_allclose(abs(step), 0.01, rtol=1e-3)
