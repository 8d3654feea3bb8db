"""An RBM as a scikit-learn transformer, and scikit-learn's RBM as one of ours. See docs/scikit-learn.md."""

import dataclasses
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Self

import numpy as np

from .. import likelihood
from ..annealing import ais
from ..backends.random import Purpose, Stream
from ..model import RBM
from ..samplers import PCD, Sampler
from ..sampling import gibbs_step
from ..state import Run
from ..support import checks, progress
from ..support.data import moments
from ..support.inputs import check_data, named_after
from ..support.names import names_of, order
from ..support.preparation import default_rate
from ..support.sparse import Rows, SparseTable, as_rows, as_sparse, mapped, values_in
from ..training import train_quietly
from ..units import Bernoulli, Units

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.neural_network import BernoulliRBM
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError('RBMTransformer needs scikit-learn. Run: pip install "scikit-learn>=1.6"') from error

EXACT_STATES = 2**20
"""ln Z is summed exactly if one layer has at most this many states, and otherwise estimated by AIS."""

BASE_ROWS = 500
"""AIS starts from a model without weights, fitted to this many reconstructions of training rows."""


class _DefaultRate(float):
    """`BernoulliRBM`'s learning rate, which can still be told from the user's own 0.1 after `clone` or `pickle`."""

    def __call__(self, update: int) -> float:  # scikit-learn takes a default of a new type only if it is callable
        return float(self)


_DEFAULT_RATE = _DefaultRate(0.1)


def from_sklearn(fitted: BernoulliRBM) -> RBM:
    """A fitted `sklearn.neural_network.BernoulliRBM` as an `RBM`, which can be sampled, measured and trained on."""
    checks.instance("The argument", fitted, BernoulliRBM, "BernoulliRBM().fit(X)")
    check_is_fitted(fitted, "components_")
    visible = Bernoulli(fitted.components_.shape[1]).named(getattr(fitted, "feature_names_in_", None))
    return RBM.from_arrays(fitted.components_.T, fitted.intercept_visible_, fitted.intercept_hidden_, visible)


class RBMTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Stands in for scikit-learn's `BernoulliRBM`, whose six parameters come first and have the same defaults.

    Args:
        n_components: The number of hidden units.
        learning_rate: A number, a schedule, or None for a rate that suits the unit types. Left out, it is 0.1,
            or None if a layer is unbounded, since such units can blow up at 0.1.
        batch_size: Rows per update, and the number of persistent chains.
        n_iter: Passes over the data.
        verbose: Whether a long fit shows a progress bar.
        random_state: A seed, a `RandomState` or None.
        sampler: Such as `CD(10)` or `PT()`. None is `PCD(1)`.
        centering: "00", "d0", "dd" or "aa".
        weight_decay: As in `train`.
        momentum: As in `train`.
        visible: A unit type such as `Gaussian`, or a whole layer such as `Joined([...])`. None is binary units that
            take any numbers, with a warning: clipped to [0, 1] for training, and binarised for a score.
        hidden: A unit type, or a layer of `n_components` units. None is `Bernoulli`.
        ais_steps: The length of the annealing run, for scoring a model that is too large for the exact ln Z.
        backend: Where to train and to find ln Z: "numpy", "torch" or "cuda". Every result is in NumPy.
    """

    backend = "numpy"  # for a pickle that names none

    def __init__(
        self,
        n_components: int = 256,
        *,
        learning_rate: Any = _DEFAULT_RATE,
        batch_size: int = 10,
        n_iter: int = 10,
        verbose: int = 0,
        random_state: Any = None,
        sampler: Sampler | None = None,
        centering: str = "00",
        weight_decay: float = 0.0,
        momentum: Any = 0.0,
        visible: Units | Callable[[int], Units] | None = None,
        hidden: Units | Callable[[int], Units] | None = None,
        ais_steps: int = 10_000,
        backend: str = "numpy",
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.verbose = verbose
        self.random_state = random_state
        self.sampler = sampler
        self.centering = centering
        self.weight_decay = weight_decay
        self.momentum = momentum
        self.visible = visible
        self.hidden = hidden
        self.ais_steps = ais_steps
        self.backend = backend

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train a new model for `n_iter` passes over the rows of X."""
        rows = self._training_rows(X, reset=True)
        epochs = checks.whole_number("n_iter", self.n_iter, least=0)
        return self._train(self._start(rows, X), rows, epochs=epochs, batch_size=self.batch_size)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one update, with all of X as the batch."""
        fitted = hasattr(self, "run_")
        rows = self._training_rows(X, reset=not fitted)
        if fitted:
            return self._train(self.run_, rows, updates=1, batch_size=len(rows))
        start = self._start(rows, X)
        blank = _layer("visible", self.visible, rows.shape[1])  # one batch is too little to fit the visible units to
        start = RBM(start.weights, blank.named(start.names), start.hidden).astype(rows.dtype)
        return self._train(start, rows, updates=1, batch_size=len(rows))

    def transform(self, X: Any) -> np.ndarray:
        """The mean of the hidden units, given each row."""
        v = self._visible_rows(X, "X")
        return self.model_.hidden.mean(self.model_.hidden_input(v))

    def gibbs(self, v: Any) -> np.ndarray:
        """The visible states one Gibbs step on from each row, or from a single row."""
        if np.ndim(v) == 1:
            return self.gibbs(v.to_frame().T if hasattr(v, "to_frame") else np.reshape(v, (1, -1)))[0]
        v = self._visible_rows(v, "v")
        after = gibbs_step(self.model_, self.model_.hidden_input(v), self._stream())
        return after.astype(bool) if self.visible is None else after

    def score_samples(self, X: Any) -> np.ndarray:
        """ln p(v) for each row, in nats. `BernoulliRBM` gives a random pseudo-likelihood here."""
        rows = as_rows(self._validated(X), name="X")
        if self.visible is None and not np.isin(values_in(rows), (0, 1)).all():
            warnings.warn("Only 0 and 1 have a likelihood, so this is the score of `X >= 0.5`.", stacklevel=2)
            rows = mapped(rows, lambda x: x >= 0.5)
        rows = check_data(self.model_.visible, rows, "X", states=True)
        return likelihood.log_weights(self.model_.astype(np.float64), rows) - self.log_z()

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood per row, in nats. A grid search maximises it by default."""
        return float(self.score_samples(X).mean())

    def log_z(self) -> float:
        """ln Z, exact or by AIS. It is worked out when first needed, and kept until the next fit."""
        check_is_fitted(self, "run_")
        model, steps = self.model_, checks.whole_number("ais_steps", self.ais_steps)
        if steps not in self._log_z:
            with self._reporting():
                if min(model.visible.count_states(), model.hidden.count_states()) <= EXACT_STATES:
                    self._log_z[steps] = model.log_z(backend=self.backend)
                else:
                    seed = self.run_.settings.seed
                    self._log_z[steps] = ais(model, self._base_rows, steps=steps, seed=seed, backend=self.backend).log_z
        return self._log_z[steps]

    @property
    def model_(self) -> RBM:
        """The fitted `RBM`."""
        return self.run_.model

    @property
    def components_(self) -> np.ndarray:
        """The weights, (hidden, visible)."""
        return self.model_.weights.T

    @property
    def intercept_visible_(self) -> np.ndarray:
        """The visible biases."""
        return self.model_.visible.bias

    @property
    def intercept_hidden_(self) -> np.ndarray:
        """The hidden biases."""
        return self.model_.hidden.bias

    @property
    def _n_features_out(self) -> int:
        return self.model_.hidden.n

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _validated(self, X: Any, reset: bool = False) -> Any:
        if not reset:
            check_is_fitted(self, "run_")
        floats = (np.float64, np.float32)
        if (table := as_sparse(X, "X")) is None:
            rows = validate_data(self, X, accept_sparse="csr", dtype=floats, reset=reset)
        else:  # given X itself, scikit-learn would add up repeated entries in place, and make a mixed frame dense
            rows = SparseTable(check_array(table.matrix, "csr", dtype=floats, estimator=self, input_name="X"))
            validate_data(self, X, reset=reset, skip_check_array=True)
        # scikit-learn compares only names that are text, and knows nothing of those that a layer came with.
        places = order(names_of(X), getattr(self.visible, "column_names", None) if reset else self.model_.names, "X")
        return rows if places is None else rows[:, places]

    def _visible_rows(self, X: Any, name: str) -> Any:
        """The rows of X, unless `fit` would have refused them among its own. Sparse rows stay sparse."""
        v = self._validated(X)
        if self.visible is not None:
            layer = _layer("visible", self.visible, v.shape[1])
            mean, variance = moments(check_data(layer, v, name))
            share = len(v) / (len(v) + self._rows_seen)  # one outlier is no wrong scale
            layer.check_scale(0 * mean, share * (mean**2 + variance))
        return v

    def _training_rows(self, X: Any, reset: bool) -> Rows:
        rows = as_rows(self._validated(X, reset), name="X")
        low, high = values_in(rows).min(), values_in(rows).max()
        if self.visible is not None or 0 <= low <= high <= 1:
            return rows
        if low < -1e-6 or high > 1 + 1e-6:  # a scaler's rounding is not worth a warning
            advice = "Put a MinMaxScaler first, or a StandardScaler with visible=Gaussian."
            warnings.warn(f"X runs from {low:g} to {high:g}, and is clipped to [0, 1]. {advice}", stacklevel=3)
        return mapped(rows, lambda x: x.clip(0, 1))

    def _start(self, rows: Rows, X: Any) -> RBM:
        self.random_state_ = check_random_state(self.random_state)
        hidden = _layer("hidden", self.hidden, checks.whole_number("n_components", self.n_components))
        visible = named_after(_layer("visible", self.visible, rows.shape[1]), X)
        return RBM.for_data(rows, hidden, visible, seed=self._seed(), centered=self.centering != "00", dtype=rows.dtype)

    def _train(self, start: RBM | Run, rows: Rows, **settings: Any) -> Self:
        sampler: Any = PCD() if self.sampler is None else self.sampler
        checks.instance("sampler", sampler, Sampler, "PCD(k=1)")
        if getattr(sampler, "chains", 0) is None:  # a fixed number of chains outlives a change in the batch's size
            sampler = dataclasses.replace(sampler, chains=checks.whole_number("batch_size", self.batch_size))
        settings |= {name: getattr(self, name) for name in ("centering", "weight_decay", "momentum", "backend")}
        if isinstance(start, RBM):
            settings["seed"], self._suited_rate = self._seed(), default_rate(start)
        settings["learning_rate"] = self._rate(start if isinstance(start, RBM) else start.model)
        with self._reporting():
            run = train_quietly(start, rows, sampler=sampler, likelihood=False, **settings)

        model, random = run.model, self._stream()
        some = rows[self.random_state_.permutation(len(rows))[:BASE_ROWS]]
        rebuilt = gibbs_step(model, model.hidden_input(np.asarray(some, model.weights.dtype)), random)
        earlier = rebuilt[:0] if isinstance(start, RBM) else self._base_rows
        self._base_rows: np.ndarray = np.concatenate([rebuilt, earlier])[:BASE_ROWS]
        self._rows_seen: int = len(rows) + (0 if isinstance(start, RBM) else self._rows_seen)
        self._log_z: dict[int, float] = {}
        self.run_: Run = run.replace(history={})  # or partial_fit would lengthen it for ever
        I = sampler.read(run.chains)[1] if run.chains else model.hidden_input(rebuilt[: self.batch_size])
        self.h_samples_ = model.hidden.draw(I, random)
        if run.interrupted:  # a grid search must stop too
            raise KeyboardInterrupt(f"Interrupted after update {run.update}. The estimator holds the model so far.")
        return self

    def _rate(self, model: RBM) -> Any:
        rate = self.learning_rate
        if isinstance(rate, _DefaultRate):
            rate = float(rate) if np.isfinite([model.visible.limits, model.hidden.limits]).all() else None
        return self._suited_rate if rate is None else rate

    def _seed(self) -> int:
        return int(self.random_state_.randint(2**31 - 1))

    def _stream(self) -> Stream:
        return Stream(self._seed(), Purpose.SAMPLE)

    def _reporting(self) -> Any:
        return nullcontext() if self.verbose else progress.on_notice(lambda text: None)


def _layer(name: str, given: Any, n: int) -> Units:
    layer = Bernoulli(n) if given is None else given(n) if callable(given) else given
    checks.instance(name, layer, Units, "Gaussian, or a layer such as Binomial(64, trials=16)")
    if layer.n != n:
        source = "n_components is" if name == "hidden" else "the number of columns in X is"
        raise ValueError(f"{name} has {layer.n} units, but {source} {n}. Make the two agree.")
    return layer
