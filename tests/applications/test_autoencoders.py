"""Stacks against enumeration, and fine-tuning against finite differences of a network written here."""

import time
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from rbm_lib import RBM, Bernoulli, Gaussian, datasets
from rbm_lib.applications import autoencoders
from rbm_lib.applications.autoencoders import Autoencoder, Stack, pretrain

BARS = datasets.bars_and_stripes(3)


def states(n):
    return np.array(list(product([0.0, 1.0], repeat=n)))


def machine(m, n, seed, hidden=None):
    rng = np.random.default_rng(seed)
    return RBM.from_arrays(rng.normal(0, 1.5, (m, n)), rng.normal(size=m), rng.normal(size=n), hidden=hidden)


def joint(rbm):
    v, h = map(states, rbm.weights.shape)
    weight = np.exp((v @ rbm.visible.bias)[:, None] + h @ rbm.hidden.bias + v @ rbm.weights @ h.T)
    return weight / weight.sum()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_samples_follow_the_deep_belief_net(depth):
    machines = [machine(3, 2, 0), machine(2, 3, 1), machine(3, 2, 2)][:depth]
    p = joint(machines[-1]).sum(axis=1)
    for lower in reversed(machines[:-1]):
        p = joint(lower) / joint(lower).sum(axis=0) @ p
    found = np.bincount((Stack(machines).sample(40_000, steps=30) @ [4, 2, 1]).astype(int), minlength=8) / 40_000
    assert np.abs(found - p).max() < 0.01
    means = Stack(machines).sample(40_000, steps=30, means=True)
    assert np.allclose(means.mean(axis=0), p @ states(3), atol=0.01) and (means % 1).all()


def test_one_unrolled_layer_gives_the_exact_conditional_means():
    rbm = machine(3, 2, 0)
    p, network = joint(rbm), Stack([rbm]).unroll()
    assert np.allclose(network.encode(states(3)), p @ states(2) / p.sum(axis=1)[:, None])
    assert np.allclose(network.decode(states(2)), p.T @ states(3) / p.sum(axis=0)[:, None])


def test_each_machine_learns_the_hidden_means_of_the_one_below():
    x = np.tile(BARS, (4, 1))
    start, trained = (pretrain(x, [Bernoulli(6), Bernoulli(4)], epochs=e, kernels=False) for e in (0, 1000))
    lower, upper = trained.machines
    assert lower.log_likelihood(x) > start.machines[0].log_likelihood(x) + 1
    alone = pretrain(lower.hidden_mean(x), [Bernoulli(4)], epochs=1000, seed=1, kernels=False)
    assert np.array_equal(upper.weights, alone.machines[0].weights)


@pytest.fixture
def network():
    return Stack([machine(3, 2, 0), machine(2, 1, 1, Gaussian(1))]).unroll()


def rebuild(x, p):
    code = expit(x @ p[0] + p[1]) @ p[2] + p[3]
    return expit(expit(code @ p[4] + p[5]) @ p[6] + p[7])


def parameters(network):
    return [x.copy() for layer in (*network.encoder, *network.decoder) for x in (layer.weights, layer.hidden.bias)]


def test_unrolling_ties_the_weights(network):
    lower, upper = network.encoder
    tied = [*parameters(network)[:4], upper.weights.T, upper.visible.bias, lower.weights.T, lower.visible.bias]
    x = states(3)
    assert network.squared_error(x) == pytest.approx(np.square(rebuild(x, tied) - x).sum(axis=1).mean())


def test_fine_tuning_is_adam_on_the_gradient_of_the_cross_entropy(network):
    pytest.importorskip("torch")
    x, before, p = states(3)[1:6], parameters(network), parameters(network)

    def slope(array, index):
        losses = []
        for step in (1e-5, -2e-5):
            array[index] += step
            losses.append(-np.log(np.where(x == 1, rebuild(x, p), 1 - rebuild(x, p))).sum() / len(x))
        array[index] += 1e-5
        return (losses[0] - losses[1]) / 2e-5

    mean, square = [0] * 8, [0] * 8
    for t, rate in enumerate([0.1, 0.1, 0.1, 0.05], start=1):
        gradient = [np.reshape([slope(a, index) for index in np.ndindex(a.shape)], a.shape) for a in p]
        for i, g in enumerate(gradient):
            mean[i], square[i] = 0.9 * mean[i] + 0.1 * g, 0.999 * square[i] + 0.001 * g * g
            p[i] -= rate * mean[i] / (1 - 0.9**t) / np.sqrt(square[i] / (1 - 0.999**t))
    tuned = network.fine_tune(x, updates=4, learning_rate=0.1)
    assert all(np.allclose(a, b, atol=1e-4) for a, b in zip(parameters(tuned), p, strict=True))
    assert all(map(np.array_equal, parameters(network), before))


def test_a_budget_in_seconds_leaves_out_the_monitor(network, monkeypatch):
    pytest.importorskip("torch")
    clock, seen = [0.0], []

    def tick():
        clock[0] += 1
        return clock[0]

    def monitor(done, network):
        clock[0] += 1000
        seen.append((done, network))

    monkeypatch.setattr(time, "thread_time", tick)
    timed = network.fine_tune(states(3), seconds=40, monitor=monitor)
    assert np.allclose([done for done, _ in seen], np.arange(1, 21) / 20)
    assert all(map(np.array_equal, parameters(timed), parameters(network.fine_tune(states(3), updates=40))))
    assert not np.array_equal(seen[0][1].encoder[0].weights, timed.encoder[0].weights)


def test_both_kinds_save_and_load(network, tmp_path):
    untied = Autoencoder(network.encoder, [machine(3, 1, 5, Gaussian(1)).swapped()])
    untied.save(tmp_path / "a.npz")
    assert autoencoders.load(tmp_path / "a.npz").squared_error(states(3)) == untied.squared_error(states(3))
    stack = Stack([machine(3, 3, seed) for seed in range(12)])
    stack.save(tmp_path / "s.npz")
    assert np.array_equal(autoencoders.load_stack(tmp_path / "s.npz").sample(50, 5), stack.sample(50, 5))
    with pytest.raises(ValueError, match="kind 'stack', not 'autoencoder'"):
        autoencoders.load(tmp_path / "s.npz")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: pretrain(BARS, [], epochs=1), "at least one"),
        (lambda net: pretrain(BARS, [4, 2], epochs=1), "like Bernoulli"),
        (lambda net: pretrain(BARS, Bernoulli(4), epochs=1), r"like \[Bernoulli"),
        (lambda net: Stack([machine(3, 2, 0), machine(3, 2, 0)]), "cannot feed"),
        (lambda net: Autoencoder(net.encoder, net.decoder[:1]), "cannot feed"),
        (lambda net: net.encode(255 * states(3)), "Divide 0..255"),
        (lambda net: net.decode(states(2)), "codes has the wrong width"),
        (lambda net: net.fine_tune(states(3)), "either updates= or seconds="),
        (lambda net: net.fine_tune(states(3), seconds=0), "seconds must be"),
    ],
)
def test_bad_arguments_are_named(network, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(network)
