"""The protein model against free energies of explicit mutants, and against a family with known couplings."""

import numpy as np
import pytest
from zoo import assert_same

from rbm_lib import PCD, RBM, Bernoulli, DoubleReLU, Gaussian, Softmax, load
from rbm_lib.applications import proteins
from rbm_lib.applications.alignments import ALPHABET, Alignment

SMALL = Alignment.from_strings(["ACD", "ACD", "ACD", "WC-"])


def machine(hidden, scale=1.0):
    rng = np.random.default_rng(0)
    W = rng.normal(0, scale, (63, hidden.n))
    return RBM.from_arrays(W, rng.normal(size=63), rng.normal(size=hidden.n), Softmax(3, 21), hidden)


def log_weights(model, sequences):
    return -model.free_energy(Alignment.from_strings(sequences).one_hot())


def test_mutation_effects_are_differences_of_free_energy():
    model = machine(DoubleReLU(2, [1, -1], 0.3))
    mutants = ["WC-"[:i] + letter + "WC-"[i + 1 :] for i in range(3) for letter in ALPHABET]
    expected = log_weights(model, mutants) - log_weights(model, ["WC-"])
    np.testing.assert_allclose(proteins.mutation_effects(model, "WC-").ravel(), expected, atol=1e-10)


@pytest.mark.parametrize(("hidden", "scale"), [(Gaussian(2, 1.7), 1), (DoubleReLU(2, [1, -1], 0.3), 0.002)])
def test_couplings_are_double_mutant_cycles_for_gaussian_units_or_weak_weights(hidden, scale):
    model = machine(hidden, scale)
    table = log_weights(model, [a + "C" + b for a in ALPHABET for b in ALPHABET]).reshape(21, 21)
    cycles = table - table.mean(axis=0) - table.mean(axis=1, keepdims=True) + table.mean()
    J = proteins.couplings(model, SMALL)
    np.testing.assert_allclose(J[0, :, 2], cycles, atol=0.01 * abs(cycles).max())
    assert not J[1, :, 1].any()


def test_batches_frequencies_and_correlations_count_three_copies_as_one():
    rows = proteins.WeightedSequences(SMALL)
    batch = rows.batch(0, 4000, 0, np.zeros(1, np.float32))
    expected = SMALL[2:].one_hot().mean(axis=0)
    np.testing.assert_allclose(rows.mean(), expected)
    np.testing.assert_allclose(batch.mean(axis=0), expected, atol=0.03)
    np.testing.assert_allclose(proteins.pair_correlations(SMALL), proteins.pair_correlations(SMALL[2:], False), 1e-5)
    assert proteins.pair_correlations(SMALL).max() == pytest.approx(0.25)
    assert proteins.independent_log_likelihood(SMALL, SMALL[0]) == pytest.approx(np.log(2 * 3 * 2 / 23**3))


def test_the_average_product_removes_a_background_that_outranks_a_true_pair():
    loud = np.r_[3.0, 3.0, np.ones(18)]
    norm = np.outer(loud, loud) * (1 - np.eye(20))
    norm[5, 12] = norm[12, 5] = 5
    J = np.zeros((20, 21, 20, 21))
    J[:, 0, :, 0], J[3, 20, 9, 20] = norm, 99  # and gaps do not count
    assert np.ravel(proteins.strongest_pairs(proteins.contact_scores(J), 1, apart=1)).tolist() == [5, 12]
    assert np.ravel(proteins.strongest_pairs(norm, 1, apart=1)).tolist() == [0, 1]
    assert np.ravel(proteins.strongest_pairs(norm, 1, apart=5)).tolist() == [5, 12]


@pytest.mark.parametrize("seed", range(2))
def test_the_strongest_couplings_are_the_planted_ones(seed):
    rng, planted = np.random.default_rng(seed), {(0, 7), (2, 11), (4, 9)}
    letters = rng.integers(0, 4, (1000, 12))
    for i, k in planted:
        letters[:, k] = np.where(rng.random(1000) < 0.6, 3 - letters[:, i], letters[:, k])
    family = Alignment(letters, np.arange(1000))
    model = proteins.fit(family, DoubleReLU(10), updates=200, rate=0.05, sampler=PCD(1), seed=seed).model
    pairs = proteins.strongest_pairs(proteins.contact_scores(proteins.couplings(model, family)), 3, apart=1)
    assert set(zip(*pairs, strict=True)) == planted
    assert abs(model.weights.reshape(12, 21, -1).sum(axis=1)).max() < 1e-4


def test_torch_makes_the_same_updates_and_the_model_is_an_ordinary_file(tmp_path):
    first, second = (
        proteins.fit(SMALL, DoubleReLU(2), updates=3, backend=backend).model for backend in ("numpy", "torch")
    )
    assert_same(first, second, 1e-3)
    first.save(tmp_path / "model.npz")
    assert_same(load(tmp_path / "model.npz"), first)


def test_settling_goes_on_from_the_same_run_at_a_rate_that_falls_tenfold():
    monitors = {"weights": lambda run: run.model.weights}
    plain = proteins.fit(SMALL, DoubleReLU(2), updates=9, rate=0.2)
    settled = proteins.fit(SMALL, DoubleReLU(2), updates=9, rate=0.2, settle=6, monitors=monitors)
    assert (plain.update, settled.update) == (9, 15)
    np.testing.assert_array_equal(settled.history["weights"][9], plain.model.weights)
    np.testing.assert_allclose(settled.settings.learning_rate(np.array([3, 9, 15])), [0.2, 0.001, 0.0001])


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="settle must be"):
        proteins.fit(SMALL, DoubleReLU(2), updates=10, settle=-1)
    with pytest.raises(ValueError, match="3 sites, but got 4"):
        proteins.mutation_effects(machine(Gaussian(1)), "ACDE")
    with pytest.raises(ValueError, match="no model of sequences"):
        proteins.couplings(RBM.for_data(np.eye(63), Bernoulli(2)), SMALL)
    with pytest.raises(TypeError, match="read_alignment"):
        proteins.fit(["ACD"], DoubleReLU(2), updates=10)
    with pytest.raises(ValueError, match="threshold must be"):
        DoubleReLU(2, threshold=[1, 2, 3])
