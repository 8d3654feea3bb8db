"""Tables that are mostly empty, such as ratings and word counts. They stay sparse from the door to the gradient."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from ..backends import Array, namespace
from ..backends.sparse import row_numbers as row_numbers
from ..gradients import exact_gradient, sampled_gradient
from ..samplers import CD
from ..state import Run
from ..support import checks
from ..support.data import Dataset, SparseFeed
from ..support.names import aligned, names_of
from . import limits
from ._fitting import refuse_checkpoint


def as_sparse(data: Any, name: str, width: int | None = None) -> csr_array:
    """A checked copy of a table, sparse or not, that stores only its positive entries. Repeated entries add up."""
    return _entries(data, name, width).tocsr()


def as_ratings(data: Any, name: str, width: int | None = None) -> csr_array:
    """A checked table of stars. A rating that is given twice counts once, and must be the same each time."""
    entries = _entries(data, name, width, "not rated")
    if entries.nnz and not 0.5 <= entries.data.min() <= entries.data.max() <= 5:
        raise ValueError(
            f"{name} runs from {entries.data.min():g} to {entries.data.max():g}, but stars run from 0.5 to 5. "
            "Rescale the ratings. If some are given twice, build the table with coo_array: csr_array adds them up."
        )
    if (table := entries.tocsr()).nnz == entries.nnz:
        return table
    in_order = np.lexsort((entries.col, entries.row))
    rows, columns, stars = (x[in_order] for x in (entries.row, entries.col, entries.data))
    again = np.r_[False, (np.diff(rows) == 0) & (np.diff(columns) == 0)]
    if (differs := again & (stars != np.roll(stars, 1))).any():
        i = differs.argmax()
        raise ValueError(
            f"{name} rates row {rows[i]}, column {columns[i]} twice, with {stars[i - 1]:g} and {stars[i]:g} stars. "
            "Keep one rating for each pair, such as the latest."
        )
    table.data = stars[~again]
    return table


def as_counts(data: Any, width: int | None = None) -> csr_array:
    """A checked table of word counts."""
    table = as_sparse(data, "counts", width)
    if (table.data % 1).any():
        raise ValueError("counts holds fractions. Pass plain word counts, not frequencies or tf-idf weights.")
    return table


def _entries(data: Any, name: str, width: int | None, absent: str = "nothing") -> coo_array:
    """The entries that are not zero, in float64, so that no repeat is added in a type that could overflow."""
    if not issparse(data):
        data = checks.as_numbers(aligned(data, names_of(data), name), name)  # rows with labels follow the first
    if data.ndim != 2 or 0 in data.shape:
        fix = " For a single row, pass [row]." * (data.ndim == 1)
        raise ValueError(f"{name} must be a 2-D table with at least one row, but its shape is {data.shape}.{fix}")
    if max(data.shape) > limits.ROWS:
        raise checks.LimitError(
            f"{name} has shape {data.shape}, and the limit is {limits.ROWS:,} each way. Number its rows and columns "
            "0, 1, 2, …, with np.unique(ids, return_inverse=True)."
        )
    if width is not None and data.shape[1] != width:
        raise ValueError(f"{name} has {data.shape[1]} columns, but the model has {width}. Make the two agree.")
    if issparse(data):
        listed = (data.tocsr() if data.dtype == bool else data).tocoo()  # true and true is true
        values, places = checks.as_numbers(listed.data, name), (listed.row, listed.col)
    else:
        values = data[places := data.nonzero()]
    entries = coo_array((values.astype(np.float64), places), shape=data.shape, copy=True)
    entries.eliminate_zeros()
    if not (np.isfinite(entries.data) & (entries.data > 0)).all():
        raise ValueError(
            f"{name} holds negative, infinite or NaN entries. Put 0 for {absent}, as a frame's .fillna(0) does."
        )
    return entries


def reordered(table: csr_array, places: list[int] | None) -> csr_array:
    """The table with these columns in turn, or as it is."""
    return table if places is None else table[:, places].sorted_indices()


def check_lengths(counts: csr_array, documents: int) -> None:
    """Refuse documents that are too long to list word by word, this many at a time."""
    lengths = np.sort(counts.sum(axis=1))
    if lengths[-1] > limits.WORDS:
        raise checks.LimitError(
            f"A document's word counts add up to {lengths[-1]:,.0f}, and the limit is {limits.WORDS:,}. "
            "Check that the table holds only counts, and cut long documents into parts."
        )
    words = lengths[-documents:].sum()
    checks.fits_in_memory(f"Listing {words:,.0f} words", 48 * words, "Take fewer documents at a time.")


def check_words(counts: csr_array, name: str) -> None:
    """Refuse to find the perplexity of nothing."""
    if not counts.nnz:
        raise ValueError(f"Perplexity is an average over words, and {name} has none. Pass documents that have some.")


def check_apart(known: csr_array, wanted: csr_array) -> None:
    """Refuse to predict an entry that is also given."""
    if overlap := known.multiply(wanted).nnz:
        raise ValueError(
            f"{overlap:,} of the ratings to predict are also among the known ones, so the model would be shown "
            "the answers. Take them out of known."
        )


def as_names(names: Any, what: str, count: int) -> np.ndarray:
    """A distinct text for each column. By default, the columns' numbers."""
    texts = np.array([str(name) for name in (range(count) if names is None else names)])
    if len(texts) != count or len(set(texts)) != count:
        raise ValueError(f"{what} must give each of the {count} columns a name of its own, in order.")
    return texts


def cd_steps(run: Run) -> int:
    """The k of the run's sampler, which must be CD."""
    check_settings({"sampler": run.settings.sampler})
    return run.settings.sampler.steps(run.update)


def check_settings(settings: Mapping[str, Any]) -> None:
    """Refuse the settings of `train` that cannot act where each row has a machine of its own."""
    refuse_checkpoint(settings)
    if "gradient" not in settings and type(settings.get("sampler", CD())) is not CD:
        raise ValueError("Each row has a machine of its own, so no chain can persist: use sampler=CD(k).")
    if settings.get("gradient") in (sampled_gradient, exact_gradient):
        raise ValueError(
            "Each row has a machine of its own, and that gradient is a single RBM's. Leave it out, or pass a function "
            "of (run, batch, random) that takes a sparse batch."
        )


class SparseRows(Dataset):
    """Serves batches of a sparse table, still sparse: a `csr_array` on NumPy, and a `SparseBatch` on torch."""

    def __init__(self, table: csr_array) -> None:
        self.table = table

    def __len__(self) -> int:
        return self.table.shape[0]

    def take(self, rows: Array, reference: Array) -> Any:
        """These rows on NumPy, in the model's number type."""
        return self.table[rows].astype(reference.dtype)

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> Any:
        """The batch of an update, where `reference` lives."""
        if namespace(reference) is np:
            return super().batch(update, batch_size, seed, reference)
        return self._feed.batch(update, batch_size, seed, reference)

    @cached_property
    def _feed(self) -> SparseFeed:
        return SparseFeed(self.table)
