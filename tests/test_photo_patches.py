"""Gaussian visible units learn real photo patches with the library's defaults."""

import numpy as np
import pytest
from scipy.stats import norm

from rbm_lib import RBM, Bernoulli, Binomial, Gaussian, NoisyReLU, ReLU, datasets, train
from rbm_lib.measures import reconstruction_error


@pytest.fixture(scope="module")
def patches():
    return datasets.photo_patches(count=4000)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("learn_variance", [False, True])
def test_every_seed_beats_independent_gaussians_on_held_out_patches(patches, seed, learn_variance):
    independent = norm.logpdf(patches.test, patches.train.mean(axis=0), patches.train.std(axis=0)).sum(axis=1).mean()
    start = RBM.for_data(patches.train, Bernoulli(8), Gaussian(64, learn_variance=learn_variance), seed=seed)
    model = train(start, patches.train, epochs=8, seed=seed).model
    assert start.log_likelihood(patches.test) < independent + 1
    assert model.log_likelihood(patches.test) > independent + 10


@pytest.mark.parametrize(
    ("size", "hidden"),
    [(8, Bernoulli(1000)), (8, Binomial(100, 8)), (8, ReLU(400)), (16, NoisyReLU(100)), (16, Gaussian(20))],
    ids=repr,
)
def test_the_default_rate_is_stable_for_wide_or_unbounded_hidden_layers(size, hidden):
    data = datasets.photo_patches(size, count=1000).train
    model = train(RBM.for_data(data, hidden, Gaussian(size**2)), data, updates=150).model
    assert reconstruction_error(model, data) < 0.5 * size**2  # a model that learned nothing scores size²


def test_unscaled_pixels_get_advice_at_either_door(patches):
    pixels = 255 * (patches.train * patches.std + patches.mean)
    with pytest.raises(ValueError, match="Standardise each column"):
        RBM.for_data(pixels, Bernoulli(8), Gaussian(64))
    with pytest.raises(ValueError, match="Standardise each column"):
        train(RBM.for_data(patches.train, Bernoulli(8), Gaussian(64)), pixels, updates=1)


def test_grey_levels_in_the_unit_interval_train_to_a_finite_likelihood():
    grey = datasets.photo_patches(count=1000, standardise=False)
    start = RBM.for_data(grey.train, Bernoulli(8), Gaussian(64, learn_variance=True))
    gain = train(start, grey.train, epochs=40).model.log_likelihood(grey.test) - start.log_likelihood(grey.test)
    assert np.isfinite(gain) and gain > 0
