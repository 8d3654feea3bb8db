"""Units at inputs where floating point gives out."""

import numpy as np
import pytest

from rbm_lib import NoisyReLU, ReLU


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_noisy_relu_means_are_never_negative_so_they_can_be_decoded(dtype):
    assert NoisyReLU(1).mean(np.linspace(-8, 0, 100_000, dtype=dtype)).min() >= 0


@pytest.mark.filterwarnings("error")
def test_a_unit_whose_mean_overflows_is_fitted_without_a_warning():
    class Exponential(ReLU):
        def mean(self, I):
            return np.exp(I)

    means = np.array([0.5, 7.0])
    assert Exponential(2).fit(means, means).bias == pytest.approx(np.log(means))
