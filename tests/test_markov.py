import itertools

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbm_lib import markov

SEEDS = range(5)
SWAP = [[0, 1], [1, 0]]


def random_chain(seed, size=6):
    return np.random.default_rng(seed).dirichlet(np.ones(size), size)


@pytest.mark.parametrize("seed", SEEDS)
def test_total_variation_is_the_largest_disagreement_on_any_event(seed):
    p, *others = random_chain(seed)
    events = np.array(list(itertools.product([0, 1], repeat=6)))
    assert_allclose(markov.total_variation(others, p), [(events @ (q - p)).max() for q in others])


@pytest.mark.parametrize("matrix", [random_chain(0), 0.3 * np.eye(40) + 0.7 * np.roll(np.eye(40), 1, axis=1)])
def test_evolve_follows_the_powers_of_dense_and_sparse_matrices(matrix):
    powers = [np.linalg.matrix_power(matrix, t)[0] for t in range(8)]
    assert_allclose(markov.evolve(matrix, np.eye(len(matrix))[0], 7), powers)


@pytest.mark.parametrize("seed", SEEDS)
def test_stationary_is_the_limit_of_the_powers(seed):
    matrix = random_chain(seed)
    before = matrix.copy()
    assert_allclose(markov.stationary(matrix), np.linalg.matrix_power(matrix, 500)[0])
    assert (matrix == before).all()


def test_stationary_is_accurate_for_a_chain_that_hardly_mixes():
    table = np.array([[1, 1e-40], [1e-60, 3]])
    assert_allclose(markov.stationary(markov.gibbs_matrix(table)), table.ravel() / 4, rtol=1e-12)


def test_stationary_handles_periodic_chains_and_states_never_revisited():
    assert_allclose(markov.stationary([[0.5, 0.5, 0], [0, 0, 1], [0, 1, 0]]), [0, 0.5, 0.5])


@pytest.mark.parametrize("seed", range(40))
def test_irreducibility_and_period_agree_with_networkx(seed):
    rng = np.random.default_rng(seed)
    steps = np.eye(6)[rng.permutation(6)]
    steps[rng.integers(6, size=2), rng.integers(6, size=2)] = 1
    matrix, graph = steps / steps.sum(axis=1, keepdims=True), nx.DiGraph(steps)
    assert markov.is_irreducible(matrix) == nx.is_strongly_connected(graph)
    if nx.is_strongly_connected(graph):
        assert markov.period(matrix) == np.gcd.reduce([len(cycle) for cycle in nx.simple_cycles(graph)])


def test_a_cycle_has_its_length_as_period_and_is_not_reversible():
    cycle = np.roll(np.eye(5), 1, axis=1)
    assert markov.period(cycle) == 5
    assert not markov.is_reversible(cycle, np.full(5, 0.2))
    assert markov.is_reversible((cycle + cycle.T) / 2, np.full(5, 0.2))


@pytest.mark.parametrize(
    ("matrix", "gap"),
    [
        ([[0.9, 0.1], [0.3, 0.7]], 0.4),
        ([[0.1, 0.9], [0.8, 0.2]], 0.3),  # the second eigenvalue is negative
        ((np.eye(3) + np.roll(np.eye(3), 1, axis=1)) / 2, 0.5),  # and here complex
        (markov.gibbs_matrix(np.ones((2,) * 5)), 1 / 5),  # the lazy walk on a cube
        (SWAP, 0),
        (np.eye(3), 0),
        ([[1]], 1),
    ],
)
def test_spectral_gap_has_its_closed_form(matrix, gap):
    assert markov.spectral_gap(matrix) == pytest.approx(gap, abs=1e-12)


@pytest.mark.parametrize("seed", SEEDS)
def test_metropolis_follows_its_definition(seed):
    weights, proposal = np.random.default_rng(seed).exponential(size=6), random_chain(seed + 10)
    matrix = markov.metropolis_matrix(weights, proposal)
    for x, y in itertools.permutations(range(6), 2):
        ratio = weights[y] * proposal[y, x] / (weights[x] * proposal[x, y])
        assert matrix[x, y] == pytest.approx(proposal[x, y] * min(1, ratio))
    assert_allclose(np.linalg.matrix_power(matrix, 5000)[0], weights / weights.sum())


def test_metropolis_leaves_an_impossible_state_and_never_enters_it():
    assert_allclose(markov.metropolis_matrix([0, 2], SWAP), [[0, 1], [0, 1]])


@pytest.mark.parametrize("seed", SEEDS)
def test_gibbs_follows_its_definition(seed):
    rng = np.random.default_rng(seed)
    table, pick = rng.exponential(size=(2, 3, 2)), rng.dirichlet(np.ones(3))
    states, expected = list(np.ndindex(table.shape)), np.zeros((12, 12))
    for x, i in itertools.product(states, range(3)):
        options = [(*x[:i], value, *x[i + 1 :]) for value in range(table.shape[i])]
        for y in options:
            expected[states.index(x), states.index(y)] += pick[i] * table[y] / sum(table[z] for z in options)
    assert_allclose(markov.gibbs_matrix(table, pick), expected)
    assert markov.is_reversible(expected, table.ravel() / table.sum())


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (markov.stationary, ([[0.5, 0.5]],), "must be square"),
        (markov.stationary, ([[0.9, 0.3], [0.1, 0.7]],), "sum to 1.*transpose"),
        (markov.stationary, ([[2, -1], [0, 1]],), "never negative"),
        (markov.stationary, (np.eye(2),), "many stationary"),
        (markov.stationary, ("rain",), "real numbers"),
        (markov.spectral_gap, ([[np.nan, 1], [0, 1]],), "finite"),
        (markov.spectral_gap, (np.broadcast_to(1e-5, (10**5, 10**5)),), "past the limit"),
        (markov.period, (np.eye(2),), "not irreducible"),
        (markov.total_variation, ([1], [0.5, 0.5]), "same states"),
        (markov.total_variation, ([3, 1], [0.5, 0.5]), "Divide it by its sum"),
        (markov.total_variation, ([], []), "one entry per state"),
        (markov.evolve, (SWAP, 0, 3), "list of 2 probabilities"),
        (markov.evolve, (SWAP, [1, 0], -1), "whole number"),
        (markov.metropolis_matrix, ([1, 2, 3], SWAP), "one weight for each"),
        (markov.gibbs_matrix, (np.eye(2),), "positive weight"),
        (markov.gibbs_matrix, (np.ones((2,) * 13),), "past the limit"),
        (markov.gibbs_matrix, (np.ones((2, 2)), [1]), "list of 2 probabilities"),
    ],
)
def test_bad_input_is_explained(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_a_history_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="fewer steps"):
        markov.evolve(SWAP, [1, 0], 10**15)
