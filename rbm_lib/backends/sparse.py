"""SciPy's `csr_array` for torch: the few operations that a sparse batch needs, none of which waits for a card.

The rows' entries lie end to end, without padding, so one long row costs the others nothing. Each sum is a row's own,
which keeps its order fixed: adding into shared totals would round differently from one run on a card to the next.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from . import Array, namespace


@dataclass(frozen=True, eq=False)
class SparseBatch:
    """Row r holds `data[k]` in the column `indices[k]`, for k from `indptr[r]` up to `indptr[r + 1]`."""

    data: Array
    indices: Array
    indptr: Array
    shape: tuple[int, int]
    total: float | None = None  # the sum of the entries, if the host knows it

    @property
    def dtype(self) -> Any:
        """The entries' number type."""
        return self.data.dtype

    @cached_property
    def T(self) -> "SparseBatch":
        """The transpose."""
        xp, (rows, columns) = namespace(self.data), self.shape
        in_order, order = self.indices.sort(stable=True)
        indptr = xp.searchsorted(in_order, xp.arange(columns + 1, device=order.device))
        return SparseBatch(self.data[order], row_numbers(self)[order], indptr, (columns, rows))

    def __matmul__(self, matrix: Array) -> Array:
        weighted_sums = namespace(matrix).nn.functional.embedding_bag
        return weighted_sums(self.indices, matrix, self.indptr[:-1], mode="sum", per_sample_weights=self.data)

    def sum(self, axis: int) -> Array:
        """The total of each column (axis 0) or of each row (axis 1)."""
        table = self if axis else self.T
        return (table @ self.data.new_ones((table.shape[1], 1)))[:, 0]

    def toarray(self) -> Array:
        """The dense tensor."""
        places = row_numbers(self) * self.shape[1] + self.indices
        return self.data.new_zeros(self.shape[0] * self.shape[1]).index_add_(0, places, self.data).reshape(self.shape)


Sparse: TypeAlias = Any
"""A `csr_array` or a `SparseBatch`."""


def csr(data: Array, indices: Array, indptr: Array, shape: tuple[int, int]) -> Sparse:
    """A sparse table of these parts, on their back end. SciPy's drops its zeros; on a card that would mean a wait."""
    if namespace(data) is not np:
        return SparseBatch(data, indices, indptr, shape)
    from scipy.sparse import csr_array

    table = csr_array((data, indices, indptr), shape=shape, copy=True)
    table.eliminate_zeros()
    return table


def owners(indptr: Array, count: int) -> Array:
    """The row of each of the `count` entries of rows that begin at `indptr`."""
    xp = namespace(indptr)
    if xp is np:
        return np.repeat(np.arange(len(indptr) - 1), np.diff(indptr))
    return xp.searchsorted(indptr[1:-1], xp.arange(count, device=indptr.device), side="right")


def row_numbers(table: Sparse) -> Array:
    """The row of each stored entry, as `table.indices` is its column."""
    return owners(table.indptr, len(table.indices))


def row_starts(lengths: Array) -> Array:
    """The `indptr` of rows with these numbers of entries."""
    xp = namespace(lengths)
    ends = xp.astype(lengths, xp.int64).cumsum(0)
    return xp.concat([0 * ends[:1], ends])


def row_sums(table: Sparse, values: Array) -> Array:
    """For each row, the sum of `values`, which has a number for each stored entry."""
    if namespace(values) is np:
        return np.bincount(row_numbers(table), values, table.shape[0])
    return SparseBatch(values, table.indices, table.indptr, table.shape).sum(axis=1)
