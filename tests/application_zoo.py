"""A small fit of every application and objective, for the tests of the back ends. A new one needs a line in FITS."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from rbm_lib import CD, L1, PT, Bernoulli, DoubleReLU, Gaussian, RBMTransformer, exact_gradient
from rbm_lib.applications import autoencoders, classification, deep, proteins, ratings, tables, topics
from rbm_lib.applications.alignments import Alignment

rng = np.random.default_rng(0)
GREY, LABELS = rng.random((14, 6)), np.arange(14) % 3
PARTLY = np.where(np.arange(14) < 2, -1, LABELS)  # some batches have every label, and some do not
STARS = rng.integers(1, 11, (14, 9)) / 2 * (rng.random((14, 9)) < 0.4)
STARS[0], STARS[1:4], STARS[:, -1] = 4, 0, 0  # a heavy user, three with no rating, and a film that nobody rated
COUNTS = np.ceil(STARS**2)
FAMILY = Alignment(rng.integers(0, 2, (14, 6)), np.arange(14))  # with near-duplicates, and so unequal weights
FRAME = pd.DataFrame(
    {"x": GREY[:, 0], "n": LABELS, "on": GREY[:, 1] < 0.5, "a": [*"abcdefg"] * 2, "b": [*"xyz"] * 4 + [*"xy"]}
)
FRAME = tables.erase(FRAME)


def transformer(data, updates, batch_size, backend, **settings):
    """Its length is in passes, of four updates each."""
    estimator = RBMTransformer(3, n_iter=-(-updates // 4), batch_size=batch_size, backend=backend, random_state=0)
    return estimator.set_params(**settings).fit(data).partial_fit(data[:3])


def classifier(weight, labels, **settings):
    return partial(classification.fit, GREY, labels, hidden=3, weight=weight, **settings)


FITS = {
    "ratings": partial(ratings.fit, STARS, hidden=3),
    "plain ratings": partial(ratings.fit, STARS, hidden=3, own_bias=False, centering="00", sampler=CD(2), dropout=0.3),
    "topics": partial(topics.fit, COUNTS, topics=3, penalties=[L1(0.01)]),
    "signed topics": partial(topics.fit, COUNTS, topics=3, non_negative=False, start="clusters", sampler=CD(2)),
    "discriminative": classifier(0, PARTLY),
    "hybrid": classifier(0.3, LABELS),
    "hybrid, few labels": classifier(0.3, PARTLY, centering="dd"),
    "generative, few labels": classifier(1, PARTLY),
    "deep": partial(deep.fit, GREY, hidden=3, top=2, scale=1, sweeps=2),
    "exact deep": partial(deep.fit, GREY, hidden=3, top=2, scale=1, sweeps=2, gradient=exact_gradient),
    "proteins": partial(proteins.fit, FAMILY, DoubleReLU(2), sampler=CD()),
    "tables": partial(tables.fit, FRAME, hidden=3),
    "stack": partial(autoencoders.fit, GREY, [Bernoulli(4), Gaussian(2)], kernels=False),
    "transformer": partial(transformer, GREY, sampler=PT(2)),
    "sparse transformer": partial(transformer, csr_array(STARS / 5)),
}
every_fit = pytest.mark.parametrize("fit", FITS.values(), ids=list(FITS))


def run_of(model):
    return model.run_ if isinstance(model, RBMTransformer) else model.run


def network():
    return autoencoders.fit(GREY, [Bernoulli(2)], updates=0, kernels=False)
