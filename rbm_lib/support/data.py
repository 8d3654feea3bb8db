"""Training data, served to the loop a mini-batch at a time."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from ..backends import Array, Resident, cast, like, namespace, native, to_backend
from ..backends.random import Purpose, Stream
from ..backends.sparse import SparseBatch, owners, row_starts
from ..units import Units
from .checks import blocks
from .sparse import Rows, SparseTable


def column_means(table: Rows) -> np.ndarray:
    """Each column's mean, in float64. A sparse table gives the very numbers of its dense copy."""
    if isinstance(table, SparseTable) and table.shape[1] > 1:  # NumPy adds row by row too, except in a lone column
        return np.bincount(table.matrix.indices, table.matrix.data.astype(float), table.shape[1]) / len(table)
    return np.asarray(table).mean(axis=0, dtype=np.float64)


def moments(table: Rows, layer: Units | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and variance, in float64 and in bounded memory.

    A sparse table's variance comes from its entries alone, and so rounds differently from its dense copy's. That would
    change the run of a `layer` that learns its potential, starting from the variance, so for it every cell is visited.
    """
    mean = column_means(table)
    if isinstance(table, SparseTable) and (layer is None or len(layer.trained) == 1):
        columns, width = table.matrix.indices, table.shape[1]
        stored = np.bincount(columns, (table.matrix.data.astype(float) - mean[columns]) ** 2, width)
        return mean, (stored + (len(table) - np.bincount(columns, minlength=width)) * mean**2) / len(table)
    squares = np.zeros_like(mean)
    for rows in blocks(*table.shape):
        deviation = np.asarray(table[rows]) - mean
        squares += np.einsum("ri,ri->i", deviation, deviation)
    return mean, squares / len(table)


class Dataset(ABC):
    """Rows to train on. Subclass it, and pass `train` your own `gradient`, for data that is not a plain table."""

    _shuffled: tuple[tuple[int, int, str], Array] | None = None

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: Array, reference: Array) -> Any:
        """The batch of the given row numbers. `reference` has the model's number type and device."""

    def mean(self) -> np.ndarray:
        """The mean of the visible layer, where centering starts its offsets."""
        raise ValueError(f"Centering needs the data's mean. Give {type(self).__name__} a mean(), or use '00'.")

    def batches_per_epoch(self, batch_size: int) -> int:
        """The updates in one pass over the rows. The last batch may be short."""
        return -(-len(self) // batch_size)

    def order(self, epoch: int, seed: int, reference: Array) -> Array:
        """The order in which an epoch visits the rows."""
        key = (epoch, seed, repr(reference.device))
        if self._shuffled is None or self._shuffled[0] != key:
            self._shuffled = key, Stream(seed, Purpose.SHUFFLE, epoch).permutation(len(self), reference)
        return self._shuffled[1]

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> Any:
        """The batch of an update. Rows reshuffle each epoch, unless one batch holds them all."""
        epoch, place = divmod(update, self.batches_per_epoch(batch_size))
        order = self.order(epoch if batch_size < len(self) else 0, seed, reference)
        return self.take(order[place * batch_size : (place + 1) * batch_size], reference)


class RowNumbers(Dataset):
    """Batches of the rows' own numbers. Every back end shuffles alike, so the host knows a card's batch."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __len__(self) -> int:
        return self.count

    def take(self, rows: Array, reference: Array) -> Array:
        return rows

    def on_host(self, update: int, batch_size: int, seed: int) -> np.ndarray:
        """The rows of an update's batch, in NumPy."""
        return self.batch(update, batch_size, seed, np.empty(0))


class SparseFeed:
    """Batches of a SciPy CSR matrix, gathered on a torch device. The host knows their sizes without asking it."""

    def __init__(self, matrix: Any) -> None:
        count, self.width = matrix.shape
        self.parts = [Resident(x) for x in (matrix.data, matrix.indices, matrix.indptr)]
        self.sizes, self.totals = np.diff(matrix.indptr), matrix @ np.ones(self.width)
        self.here, self.there = RowNumbers(count), RowNumbers(count)  # each keeps its own back end's shuffle

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> SparseBatch:
        """The batch of an update, with the number type and device of `reference`."""
        xp, (data, indices, indptr) = namespace(reference), (part.beside(reference) for part in self.parts)
        same, rows = self.here.on_host(update, batch_size, seed), self.there.batch(update, batch_size, seed, reference)
        count, starts = int(self.sizes[same].sum()), row_starts(indptr[rows + 1] - indptr[rows])
        places = xp.arange(count, device=rows.device) + (indptr[rows] - starts[:-1])[owners(starts, count)]
        shape, total = (len(rows), self.width), float(self.totals[same].sum())
        return SparseBatch(cast(data[places], reference), indices[places].long(), starts, shape, total)


class Table(Dataset):
    """A checked table, dense or sparse. It keeps its number type, so that it is not copied; batches are converted."""

    def __init__(self, table: Rows, backend: str = "numpy") -> None:
        table = table if isinstance(table, SparseTable) else native(np.asarray(table))
        if table.dtype not in (np.bool_, np.uint8, np.int8, np.int32, np.int64, np.float32, np.float64):
            table = table.astype(np.float64)
        self.table = table
        self.on_backend = None if isinstance(table, SparseTable) else to_backend(table, backend)

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: Array, reference: Array) -> Array:
        if self.on_backend is None:
            return like(np.asarray(self.table[to_backend(rows, "numpy")]), reference)
        return cast(self.on_backend[rows], reference)

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> Array:
        if self.on_backend is None and namespace(reference) is not np:
            return self._feed.batch(update, batch_size, seed, reference).toarray()
        return super().batch(update, batch_size, seed, reference)

    @cached_property
    def _feed(self) -> SparseFeed:
        assert isinstance(self.table, SparseTable)
        return SparseFeed(self.table.matrix)

    def mean(self) -> np.ndarray:
        return column_means(self.table)
