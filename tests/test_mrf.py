import itertools

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

from rbm_lib.mrf import MRF, markov_properties, separated

AGREE = [[3, 1], [1, 3]]
CHAIN = MRF({("A", "B"): AGREE, ("B", "C"): AGREE})


def copies(nodes):
    """One fair coin, copied to every node."""
    return MRF({pair: np.eye(2) for pair in itertools.pairwise(nodes)})


@pytest.mark.parametrize("seed", range(5))
def test_table_and_marginals_agree_with_einsum(seed):
    rng = np.random.default_rng(seed)
    ab, cab, dc = (rng.exponential(size=shape) for shape in [(2, 3), (4, 2, 3), (2, 4)])
    model = MRF({("a", "b"): ab, ("c", "a", "b"): cab, ("d", "c"): dc})
    weights = np.einsum("ab,cab,dc->abcd", ab, cab, dc)
    assert_allclose(model.table, weights / weights.sum())
    assert model.log_z == pytest.approx(np.log(weights.sum()))
    assert set(map(frozenset, model.graph.edges)) == set(map(frozenset, ["ab", "ac", "bc", "cd"]))
    ca = np.einsum("acd->ca", weights[:, 2])
    assert_allclose(model.marginal("ca", given={"b": 2}), ca / ca.sum())


@pytest.mark.parametrize("temperature", [0.5, 1, 3])
def test_an_ising_ring_has_its_known_partition_function(temperature):
    model, beta = MRF.pairwise(nx.cycle_graph(7), values=(-1, 1), temperature=temperature), 1 / temperature
    assert model.log_z == pytest.approx(np.log((2 * np.cosh(beta)) ** 7 + (2 * np.sinh(beta)) ** 7))


def test_pairwise_reads_weights_and_biases_and_does_not_overflow():
    graph = nx.Graph([(0, 1, {"weight": -2})])
    graph.nodes[1]["bias"] = 0.5
    weights = np.exp([[0, 0.5], [0, -1.5]])
    assert_allclose(MRF.pairwise(graph).table, weights / weights.sum())
    assert_allclose(MRF.pairwise(graph, temperature=1e-4).table, [[0, 1], [0, 0]])


def test_dependence_has_its_values_by_hand():
    assert CHAIN.dependence("A", "B") == pytest.approx(4 * (3 / 8 - 1 / 4))
    assert CHAIN.dependence("A", "C") == pytest.approx(4 * (10 / 32 - 1 / 4))
    assert CHAIN.dependence("A", "B", "C") == pytest.approx(3 / 8)
    assert copies("ABCD").dependence("A", "D") == pytest.approx(1)
    assert copies("ABCD").independent("A", "D", "BC")  # some values of B and C never occur


@pytest.mark.parametrize("seed", range(5))
def test_separation_agrees_with_listing_paths_and_with_the_table(seed):
    graph, rng = nx.gnp_random_graph(5, 0.5, seed=seed), np.random.default_rng(seed)
    model = MRF({tuple(c): rng.exponential(size=(2,) * len(c)) for c in nx.find_cliques(graph)})
    for i, j in itertools.combinations(graph, 2):
        for size in range(4):
            for given in itertools.combinations(set(graph) - {i, j}, size):
                blocked = all(set(path) & set(given) for path in nx.all_simple_paths(graph, i, j))
                assert separated(graph, [i], [j], given) == blocked == model.independent([i], [j], given)


@pytest.mark.parametrize(
    ("model", "edges", "expected"),
    [
        (CHAIN, ["AB", "BC"], (True, True, True)),
        (CHAIN, ["AB", "AC"], (False, False, False)),
        (copies("ABC"), ["BC"], (True, False, False)),
        (copies("ABCD"), ["AB", "CD"], (True, True, False)),
    ],
)
def test_the_three_markov_properties_are_told_apart(model, edges, expected):
    graph = nx.empty_graph(model.nodes)
    graph.add_edges_from(edges)
    assert markov_properties(model, graph) == dict(zip(["pairwise", "local", "global"], expected, strict=True))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MRF({}), "no nodes"),
        (lambda: MRF([AGREE]), "something like"),
        (lambda: MRF({"AB": AGREE}), "tuple of different nodes"),
        (lambda: MRF({("A", "A"): AGREE}), "tuple of different nodes"),
        (lambda: MRF({("A",): AGREE}), "one axis per node"),
        (lambda: MRF({("A",): [1, -1]}), "never negative"),
        (lambda: MRF({("A",): [1, 1, 1], ("A", "B"): AGREE}), "3 values in one"),
        (lambda: MRF({("A",): [1, 0], ("A", "B"): [[0, 0], [1, 1]]}), "weight of zero"),
        (lambda: MRF.pairwise(nx.grid_2d_graph(28, 28)), r"2\^784 states"),
        (lambda: MRF.pairwise(nx.DiGraph(["AB"])), "moral_graph"),
        (lambda: MRF.pairwise(nx.Graph(["AA"])), "to itself"),
        (lambda: MRF.pairwise(nx.Graph(["AB"]), temperature=0), "temperature"),
        (lambda: MRF.pairwise(nx.Graph([(0, 1, {"weight": np.nan})])), "finite"),
        (lambda: CHAIN.marginal("X"), "no node 'X'"),
        (lambda: CHAIN.marginal("A", {"B": 2}), "from 0 to 1"),
        (lambda: CHAIN.marginal("A", {"B": -1}), "0 or more"),
        (lambda: CHAIN.marginal("A", "B"), "something like"),
        (lambda: copies("ABC").marginal("A", {"B": 0, "C": 1}), "probability zero"),
        (lambda: CHAIN.dependence("A", "B", "B"), "named twice"),
        (lambda: separated(nx.path_graph(3), 0, 2), r"\[node\]"),
        (lambda: markov_properties(CHAIN, nx.path_graph(3)), "model's nodes"),
        (lambda: markov_properties(copies(range(9)), nx.path_graph(9)), "8 or fewer"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
