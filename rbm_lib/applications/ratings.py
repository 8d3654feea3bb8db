"""Collaborative filtering (Salakhutdinov, Mnih and Hinton 2007): one RBM for each user, all sharing their weights.

Ratings are a sparse table of users × films, in which 0 means "not rated". A user's machine has a softmax site for each
film that they rated, and no other. Pass the transposed table to get one RBM for each film.
"""

import difflib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..backends import Array, Arrays, Resident, cast, check_backend, namespace
from ..backends.random import Stream
from ..backends.sparse import Sparse, csr, row_numbers, row_sums
from ..gradients import Gradient, contrast
from ..model import RBM
from ..optimizers import Adam
from ..penalties import WeightPenalty
from ..schedules import Setting
from ..state import Run
from ..support import checks
from ..support.names import Names, plain
from ..units import Bernoulli, Softmax
from . import files, limits
from ._fitting import Fitted, count_updates, falling_rate, given_gradient, given_penalties, train_or_warn
from ._labels import check_titles, columns_of, places_in_model, row_order, titles
from .sparse_rows import (
    SparseRows,
    as_names,
    as_ratings,
    as_sparse,
    cd_steps,
    check_apart,
    check_settings,
    reordered,
)

__all__ = ["Advice", "Recommender", "fit", "load"]

LEVELS = 5
"""The categories of a film's site."""
STARS = np.arange(1, LEVELS + 1, dtype=np.float32)
"""The stars of each category."""
SITE = Softmax(1, LEVELS)
"""One site, which acts on arrays with one row for each rating."""
IMAGINED = 10
"""Each film's biases are fitted as if it had this many more ratings, all typical."""
CAUTION = 5.0
"""The precision of the Gaussian prior on a user's generosity."""
GATHERED = 2**22
"""On torch, at most this many weights of a batch's films are gathered at a time."""


@dataclass(frozen=True, eq=False)
class Advice:
    """What `Recommender.explain` returns. The three parts add up to each film's expected stars."""

    names: np.ndarray
    """The films that the user has not rated."""
    usual: np.ndarray
    """The expected stars from a stranger, who has rated nothing."""
    generosity: np.ndarray
    """What the user's own bias adds to that."""
    taste: np.ndarray
    """What the user's hidden units add to both."""
    hidden_shift: np.ndarray
    """Each hidden unit's chance of being on, minus its chance for a stranger."""

    @property
    def stars(self) -> np.ndarray:
        """The expected stars."""
        return self.usual + self.generosity + self.taste


@dataclass(frozen=True, eq=False, repr=False)
class Recommender(Fitted):
    """What `fit` returns. It holds nothing about any user: each prediction starts from the ratings that it is given."""

    rbm: RBM
    """The shared parameters, as the machine of someone who has rated every film."""
    shares: np.ndarray
    """(films, 5): how often each film gets each number of stars."""
    names: np.ndarray
    """A text for each film."""
    own_bias: bool
    """Whether each user has a bias of their own."""
    columns: Names | None = None
    """The labels of the training frame's columns, if it was a frame. Other frames are lined up by these or `names`."""
    history: dict[str, np.ndarray] = field(default_factory=dict)
    """The curves that `fit` recorded. A file does not keep them."""

    def generosity(self, known: Any) -> np.ndarray:
        """Each user's g, which adds g·(stars − 3) to their visible biases. It is 0 without `own_bias`."""
        return self._generosity(self._checked(known, "known"))

    def hidden_mean(self, known: Any) -> np.ndarray:
        """p(h = 1 | the user's ratings), for each user."""
        return self.rbm.hidden.mean(self._hidden_input(self._checked(known, "known")))

    def probabilities(self, known: Any, wanted: Any) -> np.ndarray:
        """The exact chances of 1 to 5 stars, for each entry of `wanted` in row order. Only its places are read."""
        return self._probabilities(known, wanted, "wanted")[1]

    def predict(self, known: Any, wanted: Any) -> csr_array:
        """A table like `wanted`, in its order of rows and columns, that holds the expected stars."""
        table, chances = self._probabilities(known, wanted, "wanted")
        table.data = chances @ STARS
        return table

    def rmse(self, known: Any, held_out: Any) -> float:
        """The root mean squared error, in stars, of predicting `held_out` from `known`."""
        truth, chances = self._probabilities(known, held_out, "held_out", as_ratings)
        if not truth.nnz:
            raise ValueError("held_out has no ratings, so there is no error to measure. Hold some out.")
        return float(np.sqrt(np.mean((chances @ STARS - truth.data) ** 2)))

    def recommend(self, ratings: Mapping[Any, float], count: int | None = 10) -> dict[str, float]:
        """The `count` unrated films (None for all) with the most expected stars, for someone with {title: stars}."""
        known = self._row(ratings)
        expected = self.probabilities([known], [known == 0]) @ STARS
        best = np.argsort(-expected, kind="stable")[: None if count is None else checks.whole_number("count", count)]
        return dict(zip(self.names[known == 0][best].tolist(), expected[best].tolist(), strict=True))

    def explain(self, ratings: Mapping[Any, float], first: int | None = None) -> Advice:
        """For someone with {title: stars}, each unrated film's expected stars in three parts.

        With `first`, only that many of the model's films are considered, from the start of `names`.
        """
        known = self._row(ratings)
        films = np.flatnonzero(known[: None if first is None else checks.whole_number("first", first)] == 0)
        table = csr_array(np.array([known, 0 * known]))  # the user, and a stranger
        (I, c), g = self._hidden_input(table), self._generosity(table)[0]
        usual, generous, expected = (self._expected(films, *person) for person in [(c, 0.0), (c, g), (I, g)])
        shift = self.rbm.hidden.mean(I) - self.rbm.hidden.mean(c)
        return Advice(self.names[films], usual, generous - usual, expected - generous, shift)

    def reasons(self, ratings: Mapping[Any, float], title: Any) -> dict[str, float]:
        """The stars that an unrated film would lose if the hidden units did not see each rating, largest first."""
        known, film = self._row(ratings), np.flatnonzero(self._row({title: 1}))
        if known[film].any():
            raise ValueError(f"{title!r} is among the ratings, so there is nothing to predict. Name another film.")
        table, W = csr_array(known[None]), self.rbm.weights.reshape(len(self.names), LEVELS, -1)
        I, g = self._hidden_input(table)[0], self._generosity(table)[0]
        pushes = np.einsum("il,ilj->ij", _encode(table.data), W[table.indices])
        losses = self._expected(film, I, g) - self._expected(film.repeat(table.nnz), (I - pushes)[:, None], g)
        order = np.argsort(-losses, kind="stable")
        return dict(zip(self.names[table.indices[order]].tolist(), losses[order].tolist(), strict=True))

    def gradient(self, run: Run, batch: Sparse, random: Stream) -> Gradient:
        """CD-k for `train`, at the run's parameters: the mean over the batch of each user's own machine's gradient."""
        rbm = run.model
        biases = cast(self._biases(rbm, row_numbers(batch), batch.indices, self._generosity(batch)), batch.data)
        W = rbm.weights.reshape(batch.shape[1], LEVELS, -1)

        v = _spread(batch, _encode(batch.data))
        I = rbm.hidden_input(v)
        positive = _statistics(v, rbm.hidden.mean(I))
        for _ in range(cd_steps(run)):
            h = rbm.hidden.draw(I, random)
            v = _spread(batch, SITE.draw(biases + _pulls(W, batch, h), random))
            I = rbm.hidden_input(v)
        return contrast(positive, _statistics(v, rbm.hidden.mean(I)), {})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads. A failed save leaves any old file whole."""
        arrays = {"shares": self.shares, "names": self.names, "own_bias": self.own_bias}
        files.save(path, "ratings", {"rbm": self.rbm}, **arrays, **files.for_columns(self.columns))

    def _row(self, ratings: Mapping[Any, float]) -> np.ndarray:
        """{title: stars} as a row of the table."""
        checks.instance("ratings", ratings, Mapping, '{"Fargo (1996)": 4.5}, or {} for a new user')
        known, places = np.zeros(len(self.names)), {name: i for i, name in enumerate(self.names.tolist())}
        for title, stars in ratings.items():
            if str(title) not in places:  # as_names made texts of the names, which may have been numbers
                (title,) = plain([title])
            if str(title) not in places:
                close = [name for name in places if str(title).lower() in name.lower()]
                close = close or difflib.get_close_matches(str(title), places)
                fix = f"Did you mean {close[0]!r}?" if close else "Its films are listed in .names."
                raise ValueError(f"The model has no film {title!r}. {fix}")
            if checks.number(f"The rating of {title!r}", stars, least=0.5) > LEVELS:
                raise ValueError(f"The rating of {title!r} is {stars:g}, but stars run from 0.5 to 5. Rescale it.")
            known[places[str(title)]] = stars
        return known

    def _expected(self, films: np.ndarray, I: np.ndarray, generosity: float) -> np.ndarray:
        """The expected stars of each of these films, added alone to a machine whose hidden units have the input I."""
        W, b = self.rbm.weights.reshape(len(self.names), LEVELS, -1), self.rbm.visible.bias.reshape(-1, LEVELS)
        scores = b[films] + generosity * (STARS - 3) + self.rbm.hidden.cumulant(I + W[films]).sum(axis=-1)
        return SITE.mean(scores) @ STARS

    def _checked(self, table: Any, name: str) -> csr_array:
        places = places_in_model(table, self.names, self.columns, name)
        return reordered(as_ratings(table, name, len(self.names)), places)

    def _probabilities(
        self, known: Any, wanted: Any, name: str, read: Callable[..., csr_array] = as_sparse
    ) -> tuple[csr_array, np.ndarray]:
        """`wanted` as a checked table in its own order, and the chances at its entries."""
        rows, places = row_order(known, wanted, "known", name), places_in_model(wanted, self.names, self.columns, name)
        known, table = self._checked(known, "known")[rows], read(wanted, name, len(self.names))
        if known.shape != table.shape:
            raise ValueError(f"known is {known.shape} and {name} is {table.shape}. Give both the same rows.")
        check_apart(known, reordered(table, places))
        I, users = self._hidden_input(known), row_numbers(table)
        films = table.indices if places is None else np.argsort(places)[table.indices]
        scores = self._biases(self.rbm, users, films, self._generosity(known))
        W = self.rbm.weights.reshape(len(self.names), LEVELS, -1)
        for part in checks.blocks(table.nnz, W[0].size):  # −F of the user's machine with this one site added
            scores[part] += self.rbm.hidden.cumulant(I[users[part], None] + W[films[part]]).sum(axis=-1)
        return table, SITE.mean(scores)

    def _hidden_input(self, known: csr_array) -> np.ndarray:
        return self.rbm.hidden_input(_spread(known, _encode(known.data)))

    @cached_property
    def _shares(self) -> Resident:
        return Resident(self.shares)

    def _generosity(self, known: Sparse) -> Array:
        """One Newton step from g = 0 on the likelihood of the user's ratings under `shares`, times g's prior."""
        shares = self._shares.beside(known.data)[known.indices]
        mean = shares @ (stars := _stars(shares))
        surplus = row_sums(known, known.data.clip(1, None) - mean)
        variance = row_sums(known, shares @ stars**2 - mean**2)
        return self.own_bias * surplus / (CAUTION + variance)

    @staticmethod
    def _biases(rbm: RBM, users: Array, films: Array, generosity: Array) -> Array:
        """The five visible biases for each pair of a user and a film."""
        return rbm.visible.bias.reshape(-1, LEVELS)[films] + generosity[users][:, None] * (_stars(generosity) - 3)

    def __repr__(self) -> str:
        return f"Recommender(columns={len(self.names)}, hidden={self.rbm.hidden.n}, own_bias={self.own_bias})"


@dataclass(frozen=True)
class OrdinalDecay(WeightPenalty):
    """Decay of a site's five weights: `strength` on the part that is linear in the stars, `rough` on the rest."""

    rough: float
    """The strength on the part that is not linear in the stars."""

    def value(self, W: Array) -> Array:
        """Half of each part's sum of squares, times its strength."""
        return (W * self.gradient(W)).sum() / 2

    def gradient(self, W: Array) -> Array:
        """Each part of W, times its strength."""
        line, identity = _stars(W) - 3, namespace(W).eye(LEVELS, dtype=W.dtype, device=W.device)
        onto_line = line[:, None] * line / 10
        matrix = self.strength * onto_line + self.rough * (identity - onto_line)
        return (matrix @ W.reshape(-1, LEVELS, W.shape[1])).reshape(W.shape)


class _Users(SparseRows):
    def mean(self) -> np.ndarray:
        return _spread(self.table, _encode(self.table.data)).mean(axis=0)


def fit(
    ratings: Any,
    names: Any = None,
    *,
    hidden: int = 50,
    decay: float = 2.0,
    rough_decay: float = 20.0,
    own_bias: bool = True,
    learning_rate: Setting = 0.01,
    epochs: int | None = None,
    updates: int | None = None,
    batch_size: int = 100,
    seed: int = 0,
    backend: str = "numpy",
    **settings: Any,
) -> Recommender:
    """Train on a table of 0.5 to 5 stars, with one machine for each row. `names` are the columns' titles.

    The decays act on the log-likelihood summed over the rows, so they weigh less as the data grows. Equal decays,
    `own_bias=False` and `centering="00"` give the plain model. Adam's rate falls to 0 over the second half of the run,
    which is 30 epochs by default. Further `settings` go to `train`.
    """
    check_backend(backend)
    check_settings(settings)
    if settings.get("likelihood"):
        raise ValueError("Each row has a Z of its own, so likelihood=True cannot be met. Record the rmse by monitors=.")
    table, columns = as_ratings(ratings, "ratings"), columns_of(ratings)
    if not table.nnz:
        raise ValueError("ratings holds only zeros, which mean 'not rated'. Give it some ratings.")
    (users, films), hidden = table.shape, checks.whole_number("hidden", hidden, most=limits.UNITS)
    checks.fits_in_memory(f"Training on {films:,} columns", 60 * films * LEVELS * hidden, "Use fewer hidden units.")
    names, seed = as_names(titles(names, columns, "names"), "names", films), checks.whole_number("seed", seed, least=0)
    check_titles(names, columns, "names")
    counts = _spread(table, _encode(table.data)).sum(axis=0).reshape(films, LEVELS)
    typical = (counts.sum(axis=0) + 1) / (table.nnz + LEVELS)
    shares = (counts + IMAGINED * typical) / (counts.sum(axis=1, keepdims=True) + IMAGINED)
    W = np.random.default_rng(seed).normal(0, 0.01, (films, LEVELS, hidden))
    W[~counts.any(axis=1)] = 0  # a film that nobody rated stays unconnected
    sites = Softmax(films, LEVELS).replace({"bias": np.log(shares).ravel()})
    start = RBM(W.reshape(-1, hidden), sites, Bernoulli(hidden)).astype(np.float32)
    untrained = Recommender(start, shares, names, bool(own_bias), columns)
    estimate = given_gradient(settings, untrained.gradient)
    usual, is_rated = Resident(typical), Resident(counts.any(axis=1)[:, None])

    def gradient(run: Run, batch: Sparse, random: Stream) -> Gradient:
        found, b = estimate(run, batch, random), run.model.visible.bias
        imagined = usual.beside(b) - SITE.mean(b.reshape(films, LEVELS))
        found.parameters["visible.bias"] += IMAGINED / users * (imagined * is_rated.beside(b)).ravel()
        return found

    rows = _Users(table)
    updates = count_updates(updates, epochs, rows, batch_size, usual_epochs=30)
    penalty = OrdinalDecay(checks.number("decay", decay) / users, checks.number("rough_decay", rough_decay) / users)
    settings["penalties"] = [penalty, *given_penalties(settings)]
    settings = {"optimizer": Adam(), "centering": "dd", **settings, "batch_size": batch_size, "seed": seed}
    settings |= {"learning_rate": falling_rate(learning_rate, updates), "gradient": gradient}

    def trained(run: Run) -> Recommender:
        return replace(untrained, rbm=run.model, history=run.history, run=run)

    return train_or_warn(start, rows, trained, updates=updates, backend=backend, **settings)


def load(path: str | os.PathLike[str]) -> Recommender:
    """Read a model that `Recommender.save` wrote."""
    with files.opened(path, "ratings") as (machines, arrays):
        rbm, shares = machines["rbm"], checks.as_table(arrays["shares"], "shares", LEVELS)
        if shares.size != rbm.visible.n:
            raise ValueError("shares does not match the weights")
        names = as_names(arrays["names"], "names", len(shares))
        return Recommender(rbm, shares, names, bool(arrays["own_bias"]), files.columns_in(arrays, len(names)))


def _stars(reference: Array) -> Array:
    """`STARS`, made with the number type and on the device of `reference`."""
    return cast(namespace(reference).arange(1, LEVELS + 1, device=reference.device), reference)


def _encode(stars: Array) -> Array:
    """A row of five for each rating: one-hot, or split between two levels for half stars. 0.5 counts as 1."""
    return (1 - abs(stars.clip(1, None)[:, None] - _stars(stars))).clip(0, None)


def _spread(table: Sparse, sites: Array) -> Sparse:
    """The visible layers of the table's users, still sparse, with these states at the rated films."""
    xp = namespace(sites)
    films, starts = xp.astype(table.indices, xp.int64), xp.astype(table.indptr, xp.int64)
    columns = LEVELS * films[:, None] + xp.arange(LEVELS, device=sites.device)
    return csr(sites.ravel(), columns.ravel(), LEVELS * starts, (table.shape[0], LEVELS * table.shape[1]))


def _pulls(W: Array, table: Sparse, h: Array) -> Array:
    """Wh at each rating: what its user's hidden units add to its film's five inputs."""
    if namespace(h) is np:  # a user at a time, whose rounding seeded runs depend on
        rated = zip(np.split(table.indices, table.indptr[1:-1]), h, strict=True)
        return np.concatenate([W[films].reshape(-1, len(state)) @ state for films, state in rated]).reshape(-1, LEVELS)
    users, pulls = row_numbers(table), h.new_empty((len(table.indices), LEVELS))
    for part in checks.blocks(len(users), LEVELS * h.shape[1], GATHERED):  # that loop would read from the card
        pulls[part] = (W[table.indices[part]] * h[users[part]][:, None]).sum(axis=-1)
    return pulls


def _statistics(v: Sparse, h: Array) -> Arrays:
    return {"weights": v.T @ (h / len(h)), "visible.bias": v.sum(axis=0) / len(h), "hidden.bias": h.mean(axis=0)}
