"""The kernels' polynomials, against the units' own formulas, far into the tails and in both number types."""

import numba
import numpy as np
import pytest

from rbm_lib import RBM, Bernoulli, Binomial, Gaussian, NoisyReLU, ReLU, Softmax
from rbm_lib.backends.random import Purpose, Stream
from rbm_lib.fast_paths import layout
from rbm_lib.kernels.random import derive
from rbm_lib.kernels.units import draw, means

SIZES = np.concatenate([np.geomspace(1e-3, 1000, 200), np.linspace(0, 40, 100)])
INPUTS = np.tile(np.concatenate([SIZES, -SIZES]).astype(np.float32), (200, 1))
N = INPUTS.shape[1]


@numba.njit
def means_and_draws(layer, beta, key, out):
    means(layer, 0, len(beta), out)
    draw(layer, 0, len(beta), 0, beta, derive(derive(key, 0), 0))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-10), (np.float32, 1e-3)])
@pytest.mark.parametrize(
    "units", [Bernoulli(N), Binomial(N, 7), Gaussian(N, 2.0), ReLU(N), NoisyReLU(N), Softmax(N // 3, 3)], ids=repr
)
def test_means_and_draws(units, dtype, tolerance):
    model = RBM(np.zeros((1, N)), Bernoulli(1), units).astype(dtype)
    layer, I = layout.layer(model, model.hidden, len(INPUTS)), INPUTS.astype(float)
    layer.inputs[:, :N], out = INPUTS, np.zeros_like(layer.inputs)
    means_and_draws(layer, np.ones(len(I), dtype), layout.stream_key(3, Purpose.SAMPLE), out)

    np.testing.assert_allclose(out[:, :N], units.mean(I), rtol=tolerance, atol=1e-20)
    found, expected = layer.states[:, :N], units.draw(I, Stream(3, Purpose.SAMPLE))
    if units.values is None:
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance / 50)
    else:  # float32 may round a draw that falls on the very edge
        assert (found != expected).mean() <= (1e-4 if dtype is np.float32 else 0)
