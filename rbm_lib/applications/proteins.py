"""An RBM for a protein family (Tubiana, Cocco and Monasson 2019): softmax sites, and sparse weights.

The `.rbm` of what `fit` gives is an ordinary RBM, so `sample` and `ais` work on it.
"""

import os
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..backends import Array, Arrays, Resident, cast, check_backend, namespace, to_backend
from ..backends.random import Purpose, Stream
from ..initialisation import initial_weights
from ..model import RBM
from ..model import load as load_rbm
from ..optimizers import Adam
from ..penalties import L1x
from ..samplers import PCD
from ..schedules import Geometric, Setting, value_at, values_to_check
from ..state import Run, Settings
from ..support import checks
from ..support.data import Dataset
from ..support.preparation import default_rate
from ..units import Softmax, Units
from . import limits
from ._fitting import count_updates, given_penalties, record_likelihood, train_or_warn
from .alignments import ALPHABET, GAP, Alignment

LETTERS = len(ALPHABET)
"""The categories of a site: twenty amino acids and the gap."""


class FamilyModel(Run):
    """What `fit` returns. It is a run as well, which `train` goes on with if its data is `WeightedSequences`."""

    @property
    def rbm(self) -> RBM:
        """The machine, with a softmax site for each column of the alignment."""
        return self.model

    @property
    def run(self) -> Run | None:
        """The run that `fit` made, whose own `save` keeps all of it. A model that `load` read has none."""
        return self.replace() if self.path else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the machine to an ordinary model file, which `load` and `rbm_lib.load` read."""
        self.rbm.save(path)


def load(path: str | os.PathLike[str], units: Any = ()) -> FamilyModel:
    """Read a model that `FamilyModel.save` or `RBM.save` wrote. List any unit types of your own in `units`."""
    _sites(rbm := load_rbm(path, units))
    return FamilyModel(rbm, Settings(default_rate(rbm), batch_size=100))


class WeightedSequences(Dataset):
    """A batch draws sequences in proportion to their weights, so that it needs no weights of its own.

    The sequences go to the back end of whichever run trains on them, so `backend` need not be given.
    """

    def __init__(self, alignment: Alignment, backend: str = "numpy") -> None:
        self.alignment, self.backend = alignment, backend
        self._letters = Resident(alignment.letters)

    @property
    def letters(self) -> Array:
        """The alignment's letters, on the back end that was given."""
        return to_backend(self.alignment.letters, self.backend)

    def __len__(self) -> int:
        return len(self.alignment)

    def batch(self, update: int, batch_size: int, seed: int, reference: Array) -> Array:
        """An update's sequences, drawn with replacement."""
        xp, ends = namespace(reference), self._ends.beside(reference)
        u = Stream(seed, Purpose.SHUFFLE, update).uniform(xp.empty(batch_size, dtype=xp.float64, device=ends.device))
        return self.take(xp.searchsorted(ends, u * ends[-1]), reference)

    def take(self, rows: Array, reference: Array) -> Array:
        """These sequences, one-hot."""
        codes = namespace(reference).arange(LETTERS, device=reference.device)
        return cast(self._letters.beside(reference)[rows][..., None] == codes, reference).reshape(len(rows), -1)

    def mean(self) -> np.ndarray:
        """The weighted frequency of each letter at each site."""
        return frequencies(self.alignment).ravel()

    @cached_property
    def _ends(self) -> Resident:
        return Resident(np.cumsum(self.alignment.weights))


def zero_sum(W: Array) -> Array:
    """Weights shifted to sum to zero over each site's letters. The shift only moves a constant into the hidden bias."""
    by_site = W.reshape(-1, LETTERS, W.shape[1])
    return (by_site - by_site.mean(axis=1)[:, None]).reshape(W.shape)


@dataclass(frozen=True)
class ZeroSumAdam(Adam):
    """Adam, with steps that keep the weights in the zero-sum gauge."""

    def step(self, gradient: Arrays, memory: Arrays, rate: float, momentum: float) -> tuple[Arrays, Arrays]:
        """Adam's step, less its mean over each site's letters."""
        step, memory = super().step(gradient, memory, rate, momentum)
        return step | {"weights": zero_sum(step["weights"])}, memory


def frequencies(alignment: Alignment, pseudocount: float = 0.0) -> np.ndarray:
    """Each letter's weighted frequency, as (sites, 21). `pseudocount` sequences of random letters are mixed in."""
    checks.instance("alignment", alignment, Alignment, 'read_alignment("family.fasta")')
    counts = np.array([np.bincount(site, alignment.weights, LETTERS) for site in alignment.letters.T])
    counts = counts + checks.number("pseudocount", pseudocount) / LETTERS
    return counts / counts.sum(axis=1, keepdims=True)


def independent_log_likelihood(training: Alignment, held_out: Alignment, pseudocount: float = LETTERS) -> np.ndarray:
    """ln p of each held-out sequence, if every site has its own frequencies and ignores the rest."""
    _check_sites(held_out, training.sites)
    return np.log(frequencies(training, pseudocount))[np.arange(training.sites), held_out.letters].sum(axis=1)


def fit(
    alignment: Alignment,
    hidden: Units,
    *,
    updates: int | None = None,
    epochs: int | None = None,
    settle: int = 0,
    sparsity: float | None = None,
    rate: float | None = None,
    seed: int = 0,
    backend: str = "numpy",
    **settings: Any,
) -> FamilyModel:
    """Train from the independent-site model, on reweighted sequences. Other keywords go to `train`.

    The penalty is L1² with strength `sparsity` / (21·sites), beside any `penalties`. `sparsity` is 0.1 unless either is
    given. Adam's `rate`, 0.006 by default, falls 200-fold over the last two thirds, so that the chains, which mix
    slowly, can catch up with the model; a `learning_rate` replaces that schedule. For good samples, add `settle` more
    updates, over which it falls tenfold again: that brings the family's branches nearer to their right shares.
    """
    checks.instance("alignment", alignment, Alignment, 'read_alignment("family.fasta")')
    checks.instance("hidden", hidden, Units, "DoubleReLU(20)")
    checks.model_fits(alignment.sites * LETTERS, hidden.n)
    check_backend(backend)
    rows = WeightedSequences(alignment)
    updates = count_updates(updates, epochs, rows, settings.get("batch_size", 100))
    checks.whole_number("updates", updates, least=2)
    end = updates + checks.whole_number("settle", settle, least=0, most=limits.UPDATES)
    if "learning_rate" not in settings:
        rate = checks.number("rate", 0.006 if rate is None else rate, least=1e-12)
        rates = {updates // 3: rate, updates: rate / 200} | ({end: rate / 2000} if settle else {})
        settings["learning_rate"] = Geometric(rates)
    elif rate is not None:
        raise ValueError("rate starts the usual schedule, which learning_rate replaces. Give only one of the two.")
    elif settle:
        settings["learning_rate"] = _Settling(settings["learning_rate"], Geometric({updates: 1, end: 0.1}))
    if sparsity is not None or "penalties" not in settings:
        strength = checks.number("sparsity", 0.1 if sparsity is None else sparsity) / (alignment.sites * LETTERS)
        settings["penalties"] = [L1x(strength), *given_penalties(settings)]
    record_likelihood(settings, partial(_log_likelihood, alignment))

    p, seed = frequencies(alignment, pseudocount=1).ravel(), checks.whole_number("seed", seed, least=0)
    visible = Softmax(alignment.sites, LETTERS).fit(p, p * (1 - p))
    start = RBM(zero_sum(initial_weights(visible, hidden, "fan_in", seed)), visible, hidden).astype(np.float32)
    settings = {"sampler": PCD(5), "optimizer": ZeroSumAdam(), "centering": "d0", "backend": backend} | settings
    advice = "To go on, pass the run and WeightedSequences(alignment) to train()."
    return train_or_warn(start, rows, lambda run: FamilyModel(**vars(run)), advice, updates=end, seed=seed, **settings)


@dataclass(frozen=True)
class _Settling:
    """A learning rate of the caller's, times the fall of settling."""

    rate: Setting
    fall: Geometric

    def __post_init__(self) -> None:
        for value in values_to_check(self.rate):
            checks.number("learning_rate", value)

    def __call__(self, update: int) -> float:
        return value_at(self.rate, update) * value_at(self.fall, update)


def _log_likelihood(alignment: Alignment, run: Run) -> float:
    return np.average(-run.model.free_energy(alignment.one_hot()), weights=alignment.weights) - run.model.log_z()


def mutation_effects(model: RBM, sequence: str) -> np.ndarray:
    """ln p(mutant) − ln p(sequence) for every single substitution, as (sites, 21). Z cancels, so it is exact."""
    one = Alignment.from_strings([sequence], lower_case="residues", protein=True)
    _check_sites(one, _sites(model))
    model, v = model.astype(np.float64), one.one_hot()[0].astype(float)
    W, b, I = model.weights, model.visible.bias, model.hidden_input(v)
    old = np.repeat(np.flatnonzero(v), LETTERS)  # for each visible unit, the one that it would replace
    hidden = model.hidden.cumulant(I + (W - W[old])).sum(axis=1) - model.hidden.cumulant(I).sum()
    return (b - b[old] + hidden).reshape(-1, LETTERS)


def couplings(model: RBM, alignment: Alignment) -> np.ndarray:
    """The effective couplings Σⱼ Wᵢⱼ Wₖⱼ ⟨Γ″(Iⱼ)⟩ in the zero-sum gauge, as (sites, 21, sites, 21)."""
    _check_sites(alignment, _sites(model))
    checks.fits_in_memory("The table of couplings", 16 * model.visible.n**2, "Use fewer sites.")
    I, step = model.hidden_input(alignment.one_hot()).astype(float), 1e-3
    slope = (model.hidden.mean(I + step) - model.hidden.mean(I - step)) / (2 * step)  # Γ″, for any unit type
    W, sites = zero_sum(model.weights), np.arange(alignment.sites)
    scaled = W * np.average(slope, axis=0, weights=alignment.weights).astype(W.dtype)
    J = (scaled @ W.T).reshape(alignment.sites, LETTERS, alignment.sites, LETTERS)
    J[sites, :, sites] = 0
    return J


def contact_scores(J: np.ndarray) -> np.ndarray:
    """One number for each pair of sites: the norm of its couplings, gaps left out, minus the average product."""
    norm = np.sqrt(np.einsum("iakb,iakb->ik", J[:, :GAP, :, :GAP], J[:, :GAP, :, :GAP]))
    if not norm.any():
        return norm
    scores = norm - np.outer(norm.sum(axis=0), norm.sum(axis=0)) / norm.sum()
    np.fill_diagonal(scores, 0)
    return scores


def strongest_pairs(scores: np.ndarray, count: int, apart: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """The two sites of each of the `count` best pairs, best first, among those at least `apart` sites apart."""
    i, k = np.triu_indices(len(scores), min(len(scores), checks.whole_number("apart", apart)))
    best = np.argsort(-np.asarray(scores, float)[i, k], kind="stable")[: checks.whole_number("count", count)]
    return i[best], k[best]


def pair_correlations(alignment: Alignment, weighted: bool = True) -> np.ndarray:
    """⟨vᵢvₖ⟩ − ⟨vᵢ⟩⟨vₖ⟩ for every two letters at different sites, as one flat array."""
    checks.fits_in_memory("The table of correlations", 12 * (alignment.sites * LETTERS) ** 2, "Use fewer sites.")
    weights = alignment.weights if weighted else np.ones(len(alignment))
    v, p = alignment.one_hot(), (weights / weights.sum()).astype(np.float32)
    v = (v - p @ v) * np.sqrt(p)[:, None]
    site = np.arange(v.shape[1]) // LETTERS
    return (v.T @ v)[site[:, None] < site]


def _sites(model: RBM) -> int:
    checks.instance("model", model, RBM, "fit(...).rbm")
    if not np.array_equal(model.visible.groups(), np.arange(model.visible.n) // LETTERS):
        raise ValueError(f"{model!r} is no model of sequences: its visible layer must be Softmax(sites, {LETTERS}).")
    return model.visible.n // LETTERS


def _check_sites(alignment: Alignment, sites: int) -> None:
    checks.instance("alignment", alignment, Alignment, 'read_alignment("family.fasta")')
    if alignment.sites != sites:
        raise ValueError(
            f"The model has {sites} sites, but got {alignment.sites}. Align to the same columns, with gaps."
        )
