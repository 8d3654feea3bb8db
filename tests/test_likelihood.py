"""Exact sums and gradients, for every pair of unit types that can be summed."""

import tracemalloc

import numpy as np
import pytest
from oracles import finite_differences, log_sum
from zoo import DISCRETE, SUMMABLE, exact, machine, rows

from rbm_lib import RBM, exact_gradient, train

every_pair = pytest.mark.parametrize(("visible", "hidden"), SUMMABLE)


@every_pair
def test_log_z_and_the_likelihood(visible, hidden):
    model, truth = machine(visible, hidden), exact(visible, hidden)
    assert model.log_z() == pytest.approx(truth.log_z, abs=1e-7)
    if visible in DISCRETE:
        assert model.log_likelihood(truth.v[:3]) == pytest.approx(np.log(truth.p[:3]).mean(), abs=1e-7)
    else:  # a density, which the grid does not give
        assert model.log_likelihood(truth.v) == pytest.approx(-model.free_energy(truth.v).mean() - truth.log_z)


@every_pair
def test_the_exact_gradient_against_finite_differences(visible, hidden):
    model, data, rng = machine(visible, hidden), rows(visible), np.random.default_rng(0)
    run = train(model, data, updates=1, gradient=exact_gradient, learning_rate=1e-3, likelihood=False, kernels=False)
    trained = [f"{side}.{name}" for side in ("visible", "hidden") for name in getattr(model, side).trained]
    assert run.step.keys() == {"weights", *trained}
    for name, step in run.step.items():
        direction = rng.normal(size=step.shape)  # a random direction shows an error in any entry

        def along(t, name=name, direction=direction):
            return model.replace({name: model.arrays()[name] + t * direction}).log_likelihood(data)

        assert (step * direction).sum() / 1e-3 == pytest.approx(finite_differences(along, np.zeros(1))[0], abs=1e-7)


def test_a_large_sum_runs_in_blocks_and_in_float64():
    w, b, c = np.random.default_rng(0).normal(size=(3, 18)).astype(np.float32)
    model = RBM.from_arrays(np.diag(w), b, c)  # independent pairs, so that ln Z is a sum
    w, b, c = np.array([w, b, c], dtype=float)
    tracemalloc.start()
    found = model.log_z()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == pytest.approx(log_sum(np.array([0 * b, b, c, b + c + w]), axis=0).sum(), abs=1e-10)
    assert peak < 2**18 * 18 * 8 / 2  # half of what the states alone would take


def test_the_smaller_layer_is_the_one_summed():
    for m, n in [(3, 500), (500, 3)]:
        assert RBM.from_arrays(np.zeros((m, n)), np.zeros(m), np.zeros(n)).log_z() == pytest.approx(503 * np.log(2))


def test_a_sum_past_the_limit_is_refused_and_points_to_ais():
    with pytest.raises(ValueError, match=r"2\^26 states.*2\^25.*ais"):
        RBM.from_arrays(np.zeros((2000, 26)), np.zeros(2000), np.zeros(26)).log_z()
    with pytest.raises(ValueError, match="max_states"):
        machine().log_likelihood(rows(), max_states=7)
    assert machine().log_z(max_states=8) == pytest.approx(exact().log_z)
    with pytest.raises(ValueError, match=r"continuous.*ais"):
        machine("gaussian", "relu").log_z()


def test_noisy_relus_likelihood_is_labelled_a_proxy():
    model = machine("bernoulli", "noisy")
    with pytest.warns(UserWarning, match="proxy"):
        assert model.log_z() == pytest.approx(exact("bernoulli", "relu").log_z)
    assert "proxy log-likelihood" in repr(train(model, rows(), updates=1, kernels=False))
