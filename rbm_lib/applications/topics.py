"""The replicated softmax (Salakhutdinov and Hinton 2009): a topic model for word counts.

A document of D words has D softmax sites, which share one row of W for each word of the vocabulary. With counts v,

    E(v, h) = −b·v − D·c·h − vᵀWh.
"""

import os
import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..backends import Array, Arrays, check_backend, double, namespace
from ..backends.random import Stream
from ..backends.sparse import Sparse, SparseBatch, owners, row_starts
from ..gradients import Gradient, contrast
from ..model import RBM
from ..optimizers import Adam
from ..schedules import Setting
from ..state import Run, Settings
from ..support import checks
from ..support.names import Names
from ..units import Bernoulli, Softmax
from . import _folding, files, limits, topic_partition, topic_start
from ._fitting import Fitted, count_updates, falling_rate, given_gradient, record_likelihood, train_or_warn
from ._labels import check_titles, columns_of, places_in_model, titles
from .sparse_rows import (
    SparseRows,
    as_counts,
    as_names,
    cd_steps,
    check_lengths,
    check_settings,
    check_words,
    reordered,
)

__all__ = ["TopicModel", "fit", "gradient", "load"]


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel(Fitted):
    """What `fit` returns. Counts are tables of documents × words, sparse or not."""

    rbm: RBM
    """The shared parameters, as the machine of a one-word document."""
    words: np.ndarray
    """The vocabulary, in the order of the columns."""
    columns: Names | None = None
    """The labels of the training frame's columns, if it was a frame. Other frames are lined up by these or `words`."""
    history: dict[str, np.ndarray] = field(default_factory=dict)
    """The curves that `fit` recorded. A file does not keep them."""

    def count(self, text: str) -> np.ndarray:
        """How often each word of the vocabulary occurs in a text. Case, punctuation and other words are ignored."""
        checks.instance("text", text, str, '"a sentence or two"')
        places = {word.lower(): i for i, word in enumerate(self.words.tolist())}
        found = [places[word] for word in re.findall(r"[^\W\d_]+", text.lower()) if word in places]
        return np.bincount(np.array(found, dtype=int), minlength=len(self.words))

    def read(self, text: str) -> np.ndarray:
        """The probability that each topic is on in a text."""
        counts = self.count(text)
        if not counts.any():
            cause = f"None of the text's words is among the model's {len(self.words):,}" if text.strip() else ""
            raise ValueError(f"{cause or 'The text is empty'}, so it has no topics. Try a sentence with common words.")
        return self.hidden_mean([counts])[0]

    def hidden_mean(self, counts: Any) -> np.ndarray:
        """p(h = 1 | document) for each row. An empty document gives no evidence, and gets ½ throughout."""
        return self.rbm.hidden.mean(_hidden_input(self.rbm, self._checked(counts)))

    def hidden_input(self, counts: Any) -> np.ndarray:
        """Each topic's input I for each row. It ranks the topics even where their probabilities all round to 1."""
        return _hidden_input(self.rbm, self._checked(counts))

    def votes(self, text: str) -> dict[str, np.ndarray]:
        """What each known word of a text adds to each topic's input: its count times W + c."""
        counts, rbm = self.count(text), self.rbm
        return {str(self.words[i]): counts[i] * (rbm.weights[i] + rbm.hidden.bias) for i in np.flatnonzero(counts)}

    def top_words(self, count: int = 8) -> np.ndarray:
        """(topics, count): the words with the largest weights to each hidden unit."""
        return self.words[np.argsort(-self.rbm.weights.T, kind="stable")[:, : checks.whole_number("count", count)]]

    def log_z(self, lengths: Any) -> np.ndarray:
        """The exact ln Z for documents of each of these lengths. It lists the hidden states, so it needs few topics."""
        return topic_partition.exact(self.rbm, lengths)

    def estimate_log_z(self, lengths: Any, chains: int = 500, steps: int = 100, seed: int = 0) -> np.ndarray:
        """ln Z for each length, by annealing in length. Too few `steps` or `chains` tend to make it too low."""
        return topic_partition.annealed(self.rbm, lengths, chains, steps, seed)

    def log_probability(self, counts: Any, log_z: Any = None) -> np.ndarray:
        """ln p of each document's words, in any one order, given its length. `log_z` has one entry per document."""
        v, rbm = self._checked(counts), self.rbm
        log_z = self.log_z(v.sum(axis=1)) if log_z is None else checks.as_numbers(log_z, "log_z")
        if log_z.shape not in (v.shape[:1], (v.shape[0], 1)):  # a SciPy sparse matrix sums to a column
            raise ValueError("log_z needs one entry for each document: pass estimate_log_z(counts.sum(axis=1)).")
        return v @ rbm.visible.bias + rbm.hidden.cumulant(_hidden_input(rbm, v)).sum(axis=1) - log_z.ravel()

    def perplexity(self, counts: Any, log_z: Any = None) -> float:
        """exp(−Σ ln p / Σ D) over the documents: the size of a fair die that is as hard to predict as the next word."""
        v = self._checked(counts)
        check_words(v, "counts")
        return float(np.exp(-self.log_probability(v, log_z).sum() / v.sum()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads. A failed save leaves any old file whole."""
        files.save(path, "topics", {"rbm": self.rbm}, words=self.words, **files.for_columns(self.columns))

    def _checked(self, counts: Any) -> csr_array:
        places = places_in_model(counts, self.words, self.columns, "counts")
        return reordered(as_counts(counts, len(self.words)), places)

    def __repr__(self) -> str:
        return f"TopicModel(words={len(self.words)}, topics={self.rbm.hidden.n})"


def gradient(run: Run, batch: Sparse, random: Stream) -> Gradient:
    """CD-k for `train`: each document is reconstructed with as many words as it had."""
    rbm, v, lengths = run.model, batch, batch.sum(axis=1)

    def statistics(v: Sparse, I: Array) -> Arrays:
        h = rbm.hidden.mean(I) / len(I)
        return {"weights": v.T @ h, "visible.bias": v.sum(axis=0) / len(I), "hidden.bias": lengths @ h}

    I = _hidden_input(rbm, v)
    positive, activity = statistics(v, I), rbm.hidden.mean(I).mean(axis=0)
    for _ in range(cd_steps(run)):
        v = _draw_words(rbm.visible.mean(rbm.visible_input(rbm.hidden.draw(I, random))), batch, lengths, random)
        I = _hidden_input(rbm, v)
    return contrast(positive, statistics(v, I), {})._replace(hidden_mean=activity)


def fit(
    counts: Any,
    words: Any = None,
    *,
    topics: int = 50,
    non_negative: bool = True,
    start: str = "random",
    learning_rate: Setting = 0.003,
    epochs: int | None = None,
    updates: int | None = None,
    batch_size: int = 100,
    seed: int = 0,
    backend: str = "numpy",
    **settings: Any,
) -> TopicModel:
    """Train on a table of documents × words, by default for 20 epochs. Further `settings` go to `train`.

    `words` is a list, or a mapping such as a vectoriser's `vocabulary_`; by default, a frame's columns. Adam's rate
    falls to 0 over the second half. With `non_negative`, a topic can only favour words, which makes it easier to read:
    the loop trains a matrix whose absolute values are the weights, and `.run` holds that matrix.
    `start="clusters"` begins each topic at one cluster of the documents, which makes the topics easier to name.
    """
    checks.choice("start", start, ("random", "clusters"))
    check_backend(backend)
    check_settings(settings)
    if settings.get("centering", "00") != "00" or settings.get("sliding", Settings.sliding) != Settings.sliding:
        raise ValueError(
            "The topic model does not support centering, or its sliding: the hidden biases grow with a document's "
            "length, so they cannot absorb fixed offsets. Leave that setting out."
        )
    table, columns = as_counts(counts), columns_of(counts)
    if not table.nnz or table.shape[1] < 2:
        raise ValueError("counts needs a vocabulary of two words or more, and a document that is not empty.")
    check_lengths(table, checks.whole_number("batch_size", batch_size))
    topics, seed = checks.whole_number("topics", topics, most=limits.UNITS), checks.whole_number("seed", seed, least=0)
    checks.fits_in_memory(f"Training {topics:,} topics", 60 * table.shape[1] * topics, "Use fewer topics or words.")
    names = as_names(titles(words, columns, "words"), "words", table.shape[1])
    check_titles(names, columns, "words")
    unigram = (table.sum(axis=0) + 1) / (table.sum() + len(names))
    W = np.random.default_rng(seed).normal(0, 0.01, (len(names), topics))
    b, c = np.log(unigram), -unigram @ (abs(W) if non_negative else W)  # a typical word moves no hidden unit
    if start == "clusters":
        W += topic_start.weights(table, topic_start.clusters(table, topics, seed), topics, unigram)
        W = W.clip(0.01) if non_negative else W  # a folded weight of exactly 0 would have no gradient
        c = -np.log(unigram @ np.exp(W))  # a unit alone is as probable as none
    first = RBM.from_arrays(W.astype(np.float32), b, c, Softmax(1, len(names)), Bernoulli(topics))

    rows = SparseRows(table)
    updates = count_updates(updates, epochs, rows, batch_size, usual_epochs=20)
    settings["gradient"] = given_gradient(settings, gradient)
    settings = {"optimizer": Adam(), "weight_decay": 0.003, **settings, "batch_size": batch_size, "seed": seed}
    settings["learning_rate"] = falling_rate(learning_rate, updates)
    record_likelihood(settings, lambda run: TopicModel(run.model, names).log_probability(table).mean())
    if non_negative:
        settings |= _folding.settings_for(first, rows, settings)

    def trained(run: Run) -> TopicModel:
        return TopicModel((_folding.folded(run) if non_negative else run).model, names, columns, run.history, run=run)

    return train_or_warn(first, rows, trained, updates=updates, backend=backend, **settings)


def load(path: str | os.PathLike[str]) -> TopicModel:
    """Read a model that `TopicModel.save` wrote."""
    with files.opened(path, "topics") as (machines, arrays):
        words = as_names(arrays["words"], "words", machines["rbm"].visible.n)
        return TopicModel(machines["rbm"], words, files.columns_in(arrays, len(words)))


def _hidden_input(rbm: RBM, v: Sparse) -> Array:
    return v @ rbm.weights + v.sum(axis=1)[:, None] * rbm.hidden.bias


def _draw_words(p: Array, batch: Sparse, lengths: Array, random: Stream) -> Sparse:
    """Documents of the batch's lengths, each drawn from its row of p. A word drawn twice is stored twice."""
    starts = row_starts(lengths)
    if isinstance(batch, SparseBatch):
        return _draw_at_once(p, starts, int(starts[-1] if batch.total is None else batch.total), random)
    ones = np.ones(starts[-1], p.dtype)
    u, rows = random.uniform(ones), zip(p.cumsum(axis=1), pairwise(starts.tolist()), strict=True)
    words = [edges[:-1].searchsorted(u[first:last] * edges[-1]) for edges, (first, last) in rows]
    return csr_array((ones, np.concatenate(words), starts), shape=p.shape)


def _draw_at_once(p: Array, starts: Array, count: int, random: Stream) -> SparseBatch:
    """The same on torch, in one search: document d's edges are moved to lie between d and d + 1.

    A loop over the documents would have to read their lengths from the card. This rounds differently from the loop,
    whose results seeded runs on NumPy depend on.
    """
    xp, (documents, words), ones = namespace(p), p.shape, p.new_ones(count)
    edges, document = double(p).cumsum(axis=1), owners(starts, count)
    edges = edges / edges[:, -1:] + xp.arange(documents, device=p.device)[:, None]
    found = xp.searchsorted(edges.ravel(), document + double(random.uniform(ones)))
    return SparseBatch(ones, found % words, starts, (documents, words))
