"""The replicated softmax (Salakhutdinov and Hinton 2009): a topic model for word counts.

A document of D words has D softmax sites, which share one row of W for each word of the vocabulary. With counts v,

    E(v, h) = −b·v − D·c·h − vᵀWh.
"""

import os
import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .. import checks
from ..backends.random import Stream
from ..gradients import Gradient, contrast
from ..model import RBM
from ..optimizers import Adam
from ..state import Run
from ..units import Bernoulli, Softmax
from . import files, topic_partition
from ._fitting import falling_rate, train_or_warn
from .sparse_rows import SparseRows, as_counts, as_names, cd_steps, check_words

__all__ = ["TopicModel", "fit", "gradient", "load"]


@dataclass(frozen=True, eq=False, repr=False)
class TopicModel:
    """What `fit` returns. Counts are tables of documents × words, sparse or not."""

    rbm: RBM  # the shared parameters, as the machine of a one-word document
    words: np.ndarray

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
        return self.rbm.hidden.mean(_hidden_input(self.rbm, as_counts(counts, len(self.words))))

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
        v, rbm = as_counts(counts, len(self.words)), self.rbm
        log_z = self.log_z(v.sum(axis=1)) if log_z is None else checks.as_numbers(log_z, "log_z")
        if log_z.shape not in (v.shape[:1], (v.shape[0], 1)):  # a SciPy sparse matrix sums to a column
            raise ValueError("log_z needs one entry for each document: pass estimate_log_z(counts.sum(axis=1)).")
        return v @ rbm.visible.bias + rbm.hidden.cumulant(_hidden_input(rbm, v)).sum(axis=1) - log_z.ravel()

    def perplexity(self, counts: Any, log_z: Any = None) -> float:
        """exp(−Σ ln p / Σ D) over the documents: the size of a fair die that is as hard to predict as the next word."""
        v = as_counts(counts, len(self.words))
        check_words(v, "counts")
        return float(np.exp(-self.log_probability(v, log_z).sum() / v.sum()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads. A failed save leaves any old file whole."""
        files.save(path, "topics", {"rbm": self.rbm}, words=self.words)

    def __repr__(self) -> str:
        return f"TopicModel(words={len(self.words)}, topics={self.rbm.hidden.n})"


def gradient(run: Run, batch: csr_array, random: Stream) -> Gradient:
    """CD-k for `train`: each document is reconstructed with as many words as it had."""
    rbm, v, lengths = run.model, batch, batch.sum(axis=1)

    def statistics(v: csr_array, I: np.ndarray) -> dict[str, np.ndarray]:
        h = rbm.hidden.mean(I) / len(I)
        return {"weights": v.T @ h, "visible.bias": v.sum(axis=0) / len(I), "hidden.bias": lengths @ h}

    I = _hidden_input(rbm, v)
    positive, activity = statistics(v, I), rbm.hidden.mean(I).mean(axis=0)
    for _ in range(cd_steps(run)):
        v = _draw_words(rbm.visible.mean(rbm.visible_input(rbm.hidden.draw(I, random))), lengths, random)
        I = _hidden_input(rbm, v)
    return contrast(positive, statistics(v, I), {})._replace(hidden_mean=activity)


def fit(
    counts: Any,
    words: Any = None,
    *,
    topics: int = 50,
    non_negative: bool = True,
    learning_rate: float = 0.003,
    epochs: int = 20,
    batch_size: int = 100,
    seed: int = 0,
    **settings: Any,
) -> TopicModel:
    """Train on a table of documents × words. Adam's rate falls to 0 over the second half; `settings` go to `train`.

    With `non_negative`, a topic can only favour words, which makes it easier to read: the loop trains a matrix whose
    absolute values are the weights.
    """
    table = as_counts(counts)
    if not table.nnz or table.shape[1] < 2:
        raise ValueError("counts needs a vocabulary of two words or more, and a document that is not empty.")
    if settings.get("centering", "00") != "00":
        raise ValueError("The topic model does not support centering. Leave that setting out.")
    names, hidden = as_names(words, "words", table.shape[1]), Bernoulli(checks.whole_number("topics", topics))
    checks.fits_in_memory(f"Training {topics:,} topics", 60 * len(names) * topics, "Use fewer topics or words.")
    unigram = (table.sum(axis=0) + 1) / (table.sum() + len(names))
    W = np.random.default_rng(checks.whole_number("seed", seed, least=0)).normal(0, 0.01, (len(names), hidden.n))
    b, c = np.log(unigram), -unigram @ (abs(W) if non_negative else W)  # a typical word moves no hidden unit
    start = RBM.from_arrays(W.astype(np.float32), b, c, Softmax(1, len(names)), hidden)

    def folded(rbm: RBM) -> RBM:
        return rbm.replace({"weights": abs(rbm.weights)})

    def folded_gradient(run: Run, batch: csr_array, random: Stream) -> Gradient:
        found = gradient(run.replace(model=folded(run.model)), batch, random)
        found.parameters["weights"] *= np.sign(run.model.weights)
        return found

    rows = SparseRows(table)
    rate = falling_rate(learning_rate, rows, epochs, batch_size)
    settings = {"optimizer": Adam(), "learning_rate": rate, "weight_decay": 0.003, **settings}
    settings["gradient"] = folded_gradient if non_negative else gradient
    rbm = train_or_warn(start, rows, epochs=epochs, batch_size=batch_size, seed=seed, **settings).model
    return TopicModel(folded(rbm) if non_negative else rbm, names)


def load(path: str | os.PathLike[str]) -> TopicModel:
    """Read a model that `TopicModel.save` wrote."""
    with files.opened(path, "topics") as (machines, arrays):
        return TopicModel(machines["rbm"], as_names(arrays["words"], "words", machines["rbm"].visible.n))


def _hidden_input(rbm: RBM, v: csr_array) -> np.ndarray:
    return v @ rbm.weights + v.sum(axis=1)[:, None] * rbm.hidden.bias


def _draw_words(p: np.ndarray, lengths: np.ndarray, random: Stream) -> csr_array:
    """Documents of these lengths, each drawn from its row of p. A word drawn twice is stored twice."""
    starts = np.concatenate([[0], np.cumsum(lengths.astype(np.int64))])
    ones = np.ones(starts[-1], p.dtype)
    u, rows = random.uniform(ones), zip(p.cumsum(axis=1), pairwise(starts.tolist()), strict=True)
    words = [edges[:-1].searchsorted(u[first:last] * edges[-1]) for edges, (first, last) in rows]
    return csr_array((ones, np.concatenate(words), starts), shape=p.shape)
