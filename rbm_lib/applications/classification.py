"""An RBM whose visible layer holds the inputs x and a one-hot label y (Larochelle and Bengio, 2008).

With I the hidden input from x alone and W_y the label's row of weights, Z cancels from

    p(y | x) = softmax over y of  b_y + Σⱼ ln(1 + exp(Iⱼ + W_yj)).
"""

import os
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..backends import Array, check_backend, namespace
from ..backends.random import Stream
from ..backends.special import logsumexp, sigmoid
from ..gradients import Gradient, GradientFunction, sampled_gradient
from ..model import RBM
from ..optimizers import Adam
from ..samplers import CD
from ..state import Run
from ..support import checks
from ..support.data import Dataset, RowNumbers, Table
from ..support.inputs import check_rows
from ..support.names import Names, aligned
from ..units import Bernoulli, Joined, Softmax
from . import files, limits
from ._fitting import (
    Fitted,
    count_updates,
    falling_rate,
    given_gradient,
    record_likelihood,
    refuse_checkpoint,
    train_or_warn,
    warn,
)
from ._labels import columns_of, row_order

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
    classes = checks.whole_number("classes", classes)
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
    A batch is (labelled rows, rows of either kind). A third item may say whether all of the latter have labels.
    """

    classes: int
    """The number of label units, which end each row."""
    weight: float
    """From 0, discriminative, to 1, generative."""
    generative: GradientFunction = sampled_gradient
    """What estimates ∇ln p(x, y)."""

    def __post_init__(self) -> None:
        checks.whole_field(self, "classes")

    def __call__(self, run: Run, batch: tuple[Any, ...], random: Stream) -> Gradient:
        labelled, everything, *told = batch
        if self.weight == 0:
            return discriminative_gradient(run.model, labelled, self.classes)._replace(chains=run.chains)
        is_complete = told[0] if told else everything[:, -self.classes :].sum(axis=1).all()  # asking a card is a wait
        rows = everything if is_complete else self._with_labels(run.model, everything, random)
        joint = self.generative(run, rows, random)
        if self.weight == 1:
            return joint
        exact = discriminative_gradient(run.model, labelled, self.classes).parameters
        mixed = {name: (1 - self.weight) * g + self.weight * joint.parameters[name] for name, g in exact.items()}
        return joint._replace(parameters=mixed)

    def _with_labels(self, model: RBM, v: Array, random: Stream) -> Array:
        x, y = v[:, : -self.classes], v[:, -self.classes :]
        known = y.sum(axis=1)[:, None]
        drawn = Softmax(1, self.classes).draw(_posterior(model, x)[0], random)
        return namespace(v).concat([x, y + (1 - known) * drawn], axis=1)


class _Examples(Dataset):
    """Each batch has labelled rows, and rows of either kind. So scarce labels still act in every update."""

    def __init__(self, v: np.ndarray, known: np.ndarray, backend: str) -> None:
        self.everything = Table(v, backend)
        self.labelled = self.everything if known.all() else Table(v[known], backend)
        self.known, self.numbers = known, RowNumbers(len(v))

    def __len__(self) -> int:
        return len(self.everything)

    def take(self, rows: Array, reference: Array) -> Array:
        return self.everything.take(rows, reference)

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> tuple[Array, Array, bool]:
        labelled, everything = (t.batch(update, batch_size, seed, reference) for t in (self.labelled, self.everything))
        return labelled, everything, bool(self.known[self.numbers.on_host(update, batch_size, seed)].all())

    def mean(self) -> np.ndarray:
        return self.everything.mean()


@dataclass(frozen=True, eq=False)
class Classifier(Fitted):
    """Build one with `fit`. The last `classes` visible units of `rbm` are the label; its hidden units are binary."""

    rbm: RBM
    """The machine of inputs and label together."""
    classes: int
    """The number of classes."""
    columns: Names | None = field(default=None, repr=False)
    """The labels of the training frame's columns, if it was a frame. Other frames are lined up by them."""
    history: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """The curves that `fit` recorded. A file does not keep them."""

    def __post_init__(self) -> None:
        checks.instance("The hidden layer", self.rbm.hidden, Bernoulli, "Bernoulli(100)")
        checks.whole_field(self, "classes", least=2)
        if self.classes >= self.rbm.visible.n:
            raise ValueError(f"{self.classes} classes leave no input among {self.rbm.visible.n} visible units.")

    def probabilities(self, data: Any) -> np.ndarray:
        """The exact p(y | x): a row for each row of data, a column for each class."""
        inputs = Bernoulli(self.rbm.visible.n - self.classes)
        x = check_rows(inputs, aligned(data, self.columns), dtype=self.rbm.weights.dtype)
        blocks = checks.blocks(len(x), self.classes * self.rbm.hidden.n)
        return np.exp(np.concatenate([_posterior(self.rbm, x[rows])[0] for rows in blocks]))

    def predict(self, data: Any) -> np.ndarray:
        """The most probable class of each row."""
        return self.probabilities(data).argmax(axis=1)

    def error(self, data: Any, labels: Any) -> float:
        """The share of the labelled rows that `predict` gets wrong."""
        predicted = self.predict(data)
        labels = _check_labels(labels, data, len(predicted))
        return float((predicted != labels)[labels != UNKNOWN].mean())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads."""
        files.save(path, "classifier", {"rbm": self.rbm}, classes=self.classes, **files.for_columns(self.columns))


def load(path: str | os.PathLike[str]) -> Classifier:
    """Read a classifier that `Classifier.save` wrote."""
    with files.opened(path, "classifier") as (machines, arrays):
        rbm, classes = machines["rbm"], arrays["classes"].item()
        return Classifier(rbm, classes, files.columns_in(arrays, rbm.visible.n - classes))


def fit(
    data: Any,
    labels: Any,
    *,
    hidden: int = 100,
    weight: float = 0.01,
    epochs: int | None = None,
    updates: int | None = None,
    seed: int = 0,
    backend: str = "numpy",
    **settings: Any,
) -> Classifier:
    """Train on inputs in [0, 1] and labels 0, 1, 2, …, with `UNKNOWN` for a row that has none.

    `weight` runs from 0, discriminative, to 1, generative. Other keywords go to `train`, and a `gradient` is that of
    the generative part. By default it makes 10 epochs of CD-1 and Adam, at a rate of 0.005 that falls to zero over the
    second half.
    """
    check_backend(backend)
    refuse_checkpoint(settings)
    x, columns = checks.as_table(aligned(data, columns_of(data))), columns_of(data)
    x = check_rows(Bernoulli(x.shape[1]), x, dtype=np.float32)
    labels = _check_labels(labels, data, len(x))
    if checks.number("weight", weight) > 1:
        raise ValueError(f"weight must lie between 0 (discriminative) and 1 (generative), but it is {weight!r}.")
    generative = given_gradient(settings, sampled_gradient)
    if weight == 0 and (generative is not sampled_gradient or settings.get("sampler", CD()) != CD()):
        warn(  # no error, as a search over weights may well pass through 0
            "At weight=0 the gradient is exact and nothing is sampled, so a sampler or a gradient cannot act. "
            "Leave it out, or raise weight."
        )
    known, classes = labels != UNKNOWN, int(labels.max()) + 1
    if len(np.unique(labels[known])) < 2:
        hint = "" if known.all() else " -1 means unknown: for two classes called -1 and 1, pass labels > 0."
        raise ValueError(f"The labels hold only one class. Label some rows of at least two.{hint}")
    hidden, seed = checks.whole_number("hidden", hidden, most=limits.UNITS), checks.whole_number("seed", seed, least=0)
    fix = "Use fewer hidden units, and number the classes 0, 1, 2, …"
    size = 4 * classes * (2 * len(x) + 500 * hidden)
    checks.fits_in_memory(f"Training with {classes:,} classes and {hidden:,} hidden units", size, fix)

    v = np.concatenate([x, labels[:, None] == np.arange(classes)], axis=1)
    visible = Joined([Bernoulli(x.shape[1]), Softmax(1, classes)])
    start = RBM.for_data(v[known], Bernoulli(hidden), visible, seed=seed, init="hinton")
    examples = _Examples(v, known, backend)
    updates = count_updates(updates, epochs, examples, settings.get("batch_size", 100), usual_epochs=10)
    settings = {"optimizer": Adam(), "learning_rate": falling_rate(0.005, updates), **settings}
    settings["gradient"] = Hybrid(classes, float(weight), generative)
    record_likelihood(settings, lambda run: run.model.log_likelihood(v[known]))

    def trained(run: Run) -> Classifier:
        return Classifier(run.model, classes, columns, run.history, run=run)

    return train_or_warn(start, examples, trained, updates=updates, seed=seed, backend=backend, **settings)


def _check_labels(labels: Any, data: Any, rows: int) -> np.ndarray:
    """The class of each row of `data`."""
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
    if (top := int(found.max())) >= limits.UNITS:
        raise checks.LimitError(
            f"A label is {top:,}, and the limit is {limits.UNITS:,} classes. "
            "Number the classes 0, 1, 2, … with `np.unique(labels, return_inverse=True)`."
        )
    return found.astype(np.int64)[row_order(labels, data, "labels", "data")]
