"""Special functions against mpmath, on both sides of every switch to a tail formula."""

import mpmath as mp
import numpy as np
import pytest

from rbm_lib.backends import special, to_backend

POINTS = np.array([-1e4, -1000, -38, -30.001, -30, -29.999, -10, -1, 0, 1, 10, 29.999, 30, 38, 1000, 1e4])
DEFINITIONS = {
    "sigmoid": lambda x: 1 / (1 + mp.exp(-x)),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "normal_cdf": mp.ncdf,
    "cut_normal_cumulant": lambda x: x * x / 2 + mp.log(mp.ncdf(x) * mp.sqrt(2 * mp.pi)),
    "cut_normal_mean": lambda x: x + mp.npdf(x) / mp.ncdf(x),
}
pytestmark = [pytest.mark.parametrize("backend", ["numpy", "torch"]), pytest.mark.filterwarnings("error")]


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize(("dtype", "rtol"), [(np.float32, 2e-5), (np.float64, 1e-10)])
def test_against_high_precision(name, dtype, rtol, backend):
    x = POINTS.astype(dtype)
    with mp.workdps(40):
        expected = [float(DEFINITIONS[name](mp.mpf(float(point)))) for point in x]
    found = to_backend(getattr(special, name)(to_backend(x, backend)), "numpy")
    assert found.dtype == dtype
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=1e-37)


@pytest.mark.parametrize("u", [2.0**-24, 0.01, 0.5, 0.99, 1 - 2.0**-24])
def test_the_cut_normals_sample_inverts_its_distribution(u, backend):
    draws = special.cut_normal_sample(to_backend(POINTS, backend), to_backend(np.full(len(POINTS), u), backend))
    with mp.workdps(40):
        beyond = [float(mp.ncdf(mp.mpf(x) - h) / mp.ncdf(x)) for x, h in zip(POINTS, draws.tolist(), strict=True)]
    np.testing.assert_allclose(beyond, u, rtol=1e-3)


def test_logsumexp_neither_overflows_nor_underflows(backend):
    x = to_backend(np.array([[1000.0, 1000.0], [-1000.0, -1000.0], [0.0, -np.inf]]), backend)
    np.testing.assert_allclose(special.logsumexp(x).tolist(), [1000 + np.log(2), -1000 + np.log(2), 0])
