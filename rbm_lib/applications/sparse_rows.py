"""Tables that are mostly empty, such as ratings and word counts. They stay sparse from the door to the gradient."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from .. import checks
from ..backends import Array
from ..data import Dataset
from ..samplers import CD
from ..state import Run


def as_sparse(data: Any, name: str, width: int | None = None) -> csr_array:
    """A checked copy of a table, sparse or not, that stores only its positive entries."""
    table = csr_array(data if issparse(data) else checks.as_table(data, name), dtype=np.float64, copy=True)
    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(f"{name} must be a 2-D table with at least one row, but its shape is {table.shape}.")
    if width is not None and table.shape[1] != width:
        raise ValueError(f"{name} has {table.shape[1]} columns, but the model has {width}. Make the two agree.")
    table.sum_duplicates()
    table.eliminate_zeros()
    if not (np.isfinite(table.data) & (table.data > 0)).all():
        raise ValueError(f"{name} holds negative, infinite or NaN entries. Put 0 wherever there is nothing.")
    return table


def as_counts(data: Any, width: int | None = None) -> csr_array:
    """A checked table of word counts."""
    table = as_sparse(data, "counts", width)
    if (table.data % 1).any():
        raise ValueError("counts holds fractions. Pass plain word counts, not frequencies or tf-idf weights.")
    return table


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


def row_numbers(table: csr_array) -> np.ndarray:
    """The row of each stored entry, as `table.indices` is its column."""
    return np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))


def as_names(names: Any, what: str, count: int) -> np.ndarray:
    """A distinct text for each column. By default, the columns' numbers."""
    texts = np.array([str(name) for name in (range(count) if names is None else names)])
    if len(texts) != count or len(set(texts)) != count:
        raise ValueError(f"{what} must give each of the {count} columns a name of its own, in order.")
    return texts


def cd_steps(run: Run) -> int:
    """The k of the run's sampler, which must be CD."""
    settings = run.settings
    if type(settings.sampler) is not CD or settings.backend != "numpy":
        raise ValueError("Each row has a machine of its own, so use sampler=CD(k), on the numpy back end.")
    return settings.sampler.steps(run.update)


class SparseRows(Dataset):
    """Serves batches of a sparse table, still sparse."""

    def __init__(self, table: csr_array) -> None:
        self.table = table

    def __len__(self) -> int:
        return self.table.shape[0]

    def take(self, rows: Array, reference: Array) -> Any:
        return self.table[rows].astype(reference.dtype)
