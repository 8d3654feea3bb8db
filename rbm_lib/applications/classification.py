"""An RBM whose visible layer holds the inputs x and a one-hot label y (Larochelle and Bengio, 2008).

With I the hidden input from x alone and W_y the label's row of weights, Z cancels from

    p(y | x) = softmax over y of  b_y + Σⱼ ln(1 + exp(Iⱼ + W_yj)).
"""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..backends import Array, namespace
from ..backends.random import Stream
from ..backends.special import logsumexp, sigmoid
from ..data import Dataset, Table
from ..gradients import Gradient, GradientFunction, sampled_gradient
from ..inputs import check_rows
from ..model import RBM
from ..optimizers import Adam
from ..state import Run
from ..units import Bernoulli, Joined, Softmax
from . import files
from ._fitting import falling_rate, train_or_warn

UNKNOWN = -1
"""The label of a row that has none."""


def _posterior(model: RBM, x: Array) -> tuple[Array, Array]:
    """ln p(y | x) as (rows, classes), and p(h = 1 | x, y) as (rows, classes, hidden)."""
    xp, m = namespace(x), x.shape[1]
    I = (x @ model.weights[:m] + model.hidden.bias)[:, None] + model.weights[m:]
    on = sigmoid(I)
    softplus = xp.clip(I, 0.0, None) - xp.log(xp.maximum(on, 1 - on))  # reuses the sigmoid's exponential
    scores = model.visible.bias[m:] + softplus.sum(axis=-1)
    return scores - logsumexp(scores)[:, None], on


def discriminative_gradient(model: RBM, v: Array, classes: int) -> Gradient:
    """The exact gradient of the mean of ln p(y | x), over rows v that end in a one-hot label."""
    xp, x, y = namespace(v), v[:, :-classes], v[:, -classes:]
    log_p, on = _posterior(model, x)
    surprise = (y - xp.exp(log_p)) / len(v)
    pull = xp.einsum("ry,ryj->rj", surprise, on)
    parameters = {
        "weights": xp.concat([x.T @ pull, xp.einsum("ry,ryj->yj", surprise, on)]),
        "visible.bias": xp.concat([0 * x[0], surprise.sum(axis=0)]),
        "hidden.bias": pull.sum(axis=0),
    }
    return Gradient(parameters, v.mean(axis=0), (y[:, None] @ on).mean(axis=0)[0], {})


@dataclass(frozen=True)
class Hybrid:
    """A gradient for `train`: (1 − weight)·∇ln p(y | x) + weight·∇ln p(x, y).

    A row whose label is all zeros counts through ln p(x), whose gradient is that of ln p(x, y) averaged over p(y | x).
    """

    classes: int
    weight: float
    generative: GradientFunction = sampled_gradient

    def __call__(self, run: Run, batch: tuple[Array, Array], random: Stream) -> Gradient:
        labelled, everything = batch
        if self.weight == 0:
            return discriminative_gradient(run.model, labelled, self.classes)._replace(chains=run.chains)
        joint = self.generative(run, self._with_labels(run.model, everything, random), random)
        if self.weight == 1:
            return joint
        exact = discriminative_gradient(run.model, labelled, self.classes).parameters
        mixed = {name: (1 - self.weight) * g + self.weight * joint.parameters[name] for name, g in exact.items()}
        return joint._replace(parameters=mixed)

    def _with_labels(self, model: RBM, v: Array, random: Stream) -> Array:
        x, y = v[:, : -self.classes], v[:, -self.classes :]
        known = y.sum(axis=1)[:, None]
        if known.all():
            return v
        drawn = Softmax(1, self.classes).draw(_posterior(model, x)[0], random)
        return namespace(v).concat([x, y + (1 - known) * drawn], axis=1)


class _Examples(Dataset):
    """Each batch is a pair: labelled rows, and rows of either kind. So scarce labels still act in every update."""

    def __init__(self, v: np.ndarray, known: np.ndarray, backend: str) -> None:
        self.everything = Table(v, backend)
        self.labelled = self.everything if known.all() else Table(v[known], backend)

    def __len__(self) -> int:
        return len(self.everything)

    def take(self, rows: Array, reference: Array) -> Array:
        return self.everything.take(rows, reference)

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> tuple[Array, Array]:
        labelled, everything = (t.batch(update, batch_size, seed, reference) for t in (self.labelled, self.everything))
        return labelled, everything

    def mean(self) -> np.ndarray:
        return self.everything.mean()


@dataclass(frozen=True, eq=False)
class Classifier:
    """Build one with `fit`. The last `classes` visible units of `rbm` are the label; its hidden units are binary."""

    rbm: RBM
    classes: int

    def __post_init__(self) -> None:
        checks.instance("The hidden layer", self.rbm.hidden, Bernoulli, "Bernoulli(100)")
        if checks.whole_number("classes", self.classes, least=2) >= self.rbm.visible.n:
            raise ValueError(f"{self.classes} classes leave no input among {self.rbm.visible.n} visible units.")

    def probabilities(self, data: Any) -> np.ndarray:
        """The exact p(y | x): a row for each row of data, a column for each class."""
        x = check_rows(Bernoulli(self.rbm.visible.n - self.classes), data, dtype=self.rbm.weights.dtype)
        blocks = checks.blocks(len(x), self.classes * self.rbm.hidden.n)
        return np.exp(np.concatenate([_posterior(self.rbm, x[rows])[0] for rows in blocks]))

    def predict(self, data: Any) -> np.ndarray:
        """The most probable class of each row."""
        return self.probabilities(data).argmax(axis=1)

    def error(self, data: Any, labels: Any) -> float:
        """The share of the labelled rows that `predict` gets wrong."""
        predicted = self.predict(data)
        labels = _check_labels(labels, len(predicted))
        return float((predicted != labels)[labels != UNKNOWN].mean())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads."""
        files.save(path, "classifier", {"rbm": self.rbm}, classes=self.classes)


def load(path: str | os.PathLike[str]) -> Classifier:
    """Read a classifier that `Classifier.save` wrote."""
    with files.opened(path, "classifier") as (machines, arrays):
        return Classifier(machines["rbm"], arrays["classes"].item())


def fit(
    data: Any, labels: Any, *, hidden: int = 100, weight: float = 0.01, epochs: int = 10, seed: int = 0, **settings: Any
) -> Classifier:
    """Train on inputs in [0, 1] and labels 0, 1, 2, …, with `UNKNOWN` for a row that has none.

    `weight` runs from 0, discriminative, to 1, generative. Other keywords go to `train`. By default it uses CD-1 and
    Adam, at a rate of 0.005 that falls to zero over the second half.
    """
    x = checks.as_table(data)
    x = check_rows(Bernoulli(x.shape[1]), x, dtype=np.float32)
    labels = _check_labels(labels, len(x))
    if checks.number("weight", weight) > 1:
        raise ValueError(f"weight must lie between 0 (discriminative) and 1 (generative), but it is {weight!r}.")
    known, classes = labels != UNKNOWN, int(labels.max()) + 1
    if len(np.unique(labels[known])) < 2:
        raise ValueError("The labels hold only one class. Label some rows of at least two.")
    size = 4 * classes * (2 * len(x) + 500 * checks.whole_number("hidden", hidden))
    checks.fits_in_memory(f"Training with {classes:,} classes", size, "Number the classes 0, 1, 2, …")

    v = np.concatenate([x, labels[:, None] == np.arange(classes)], axis=1)
    visible = Joined([Bernoulli(x.shape[1]), Softmax(1, classes)])
    start = RBM.for_data(v[known], Bernoulli(hidden), visible, seed=seed, init="hinton")
    examples = _Examples(v, known, settings.get("backend", "numpy"))
    rate = falling_rate(0.005, examples, epochs, settings.get("batch_size", 100))
    settings = {"optimizer": Adam(), "learning_rate": rate, **settings}
    run = train_or_warn(start, examples, epochs=epochs, gradient=Hybrid(classes, float(weight)), seed=seed, **settings)
    return Classifier(run.model, classes)


def _check_labels(labels: Any, rows: int) -> np.ndarray:
    found = np.asarray(labels)
    if found.shape != (rows,):
        raise ValueError(f"labels must hold one class number for each of {rows} rows, but its shape is {found.shape}.")
    if found.dtype.kind not in "biuf" or not np.isfinite(found).all() or (found % 1).any() or found.min() < UNKNOWN:
        raise ValueError(
            "labels must be whole numbers from 0, or -1 for a row without a label. "
            "Number other labels with `np.unique(labels, return_inverse=True)`."
        )
    if (found == UNKNOWN).all():
        raise ValueError("Every label is -1, which means unknown. Label some of the rows.")
    return found.astype(np.int64)
