"""The counter-based random numbers, judged along every direction in which a run reads them."""

import itertools

import numpy as np
import pytest
from scipy import stats

from rbm_lib.backends import to_backend
from rbm_lib.backends.random import Purpose, Stream, splitmix


def uniform(stream, count):
    return stream.uniform(np.empty(count))


def assert_fills_cells(columns, cells):
    """A two-sided χ² test that the columns are jointly uniform: too even a spread fails too."""
    index = np.ravel_multi_index([(x * cells).astype(int) for x in columns], [cells] * len(columns))
    assert 1e-5 < stats.chisquare(np.bincount(index, minlength=cells ** len(columns))).pvalue < 1 - 1e-5


def test_splitmix_gives_the_generators_known_first_outputs():
    assert [splitmix(0), splitmix(0x9E3779B97F4A7C15)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


@pytest.mark.parametrize("seed", [0, 1, 2**70])
def test_one_draw_is_uniform_in_its_high_and_low_bits(seed):
    u = uniform(Stream(seed), 2**19)
    assert 0 < u.min() < u.max() < 1
    assert_fills_cells([u], 4096)
    assert_fills_cells([u * 2**11 % 1], 4096)


@pytest.mark.parametrize("lag", [1, 2, 3, 4, 9, 16, 400, 784, 1024, 65536])
def test_units_and_rows_of_a_draw_are_independent(lag):
    u = uniform(Stream(lag), 3 * lag * (2**18 // lag)).reshape(-1, 3, lag)
    assert_fills_cells([u[:, i].ravel() for i in range(3)], 16)


NEIGHBOURS = {
    "seeds": lambda i: [Stream(3 * i + j) for j in range(3)],
    "steps": lambda i: [Stream(0, step=3 * i + j) for j in range(3)],
    "draws": lambda i: [Stream(0, step=i)] * 3,
    "purposes": lambda i: [Stream(0, Purpose(j), i) for j in range(3)],
    "seed against step": lambda i: [Stream(j, step=3 * i - j + 2) for j in range(3)],
}


@pytest.mark.parametrize("streams", NEIGHBOURS.values(), ids=NEIGHBOURS)
@pytest.mark.parametrize(("repeats", "count"), [(1, 2**17), (1500, 16)])
def test_neighbouring_streams_are_independent(streams, repeats, count):
    assert_fills_cells(np.hstack([[uniform(stream, count) for stream in streams(i)] for i in range(repeats)]), 8)


def test_numbers_are_the_same_in_every_type_shape_and_back_end():
    for seed, dtype, backend in itertools.product(range(8), [np.float32, np.float64], ["numpy", "torch"]):
        reference = to_backend(np.empty((50, 20), dtype), backend)
        u = Stream(seed).uniform(reference)
        assert u.dtype == reference.dtype
        assert u.reshape(-1).tolist() == uniform(Stream(seed), 1000).tolist()
        assert Stream(seed).permutation(99, reference).tolist() == Stream(seed).permutation(99, np.empty(1)).tolist()


def test_every_order_of_a_shuffle_is_equally_likely():
    orders = [Stream(0, Purpose.SHUFFLE, epoch).permutation(4, np.empty(1)) for epoch in range(4800)]
    seen, counts = np.unique(orders, axis=0, return_counts=True)
    assert seen.tolist() == [list(order) for order in itertools.permutations(range(4))]
    assert stats.chisquare(counts).pvalue > 1e-4
