"""Learning curves on 3×3 Bars and Stripes, against the figures of an independent implementation.

Both sides use 4 hidden units, the full batch, η = 0.1, 25 seeds and 50,000 updates. Centered runs start in centered
coordinates. A figure matches if it lies within three combined standard errors. The peak is the top of the mean curve.
"""

import numpy as np
import pytest

from rbm_lib import CD, PCD, PT, RBM, Bernoulli, datasets, train

BARS, SEEDS = datasets.bars_and_stripes(3), range(25)
REFERENCE = [  # sampler, centering, weight decay, then the peak and the final log-likelihood with their errors
    (CD(1), "00", 0, (-4.03, 0.05), (-4.87, 0.06)),
    (PCD(), "00", 0, (-3.99, 0.04), (-6.54, 0.35)),
    (PT(10), "00", 0, (-3.35, 0.05), (-3.35, 0.05)),
    (CD(1), "d0", 0, (-3.84, 0.04), (-4.30, 0.07)),
    (CD(1), "dd", 0, (-3.75, 0.03), (-4.41, 0.08)),
    (CD(1), "aa", 0, (-3.75, 0.03), (-4.38, 0.08)),
    (PCD(), "d0", 0, (-4.02, 0.07), (-6.97, 0.35)),
    (PCD(), "dd", 0, (-3.85, 0.04), (-6.62, 0.24)),
    (PCD(), "aa", 0, (-3.84, 0.04), (-14.2, 1.1)),
    (PT(10), "d0", 0, (-3.40, 0.07), (-3.41, 0.06)),
    (PT(10), "dd", 0, (-3.28, 0.03), (-3.28, 0.02)),
    (PT(10), "aa", 0, (-3.29, 0.03), (-3.29, 0.03)),
    (CD(1), "00", 5e-4, (-3.74, 0.05), (-3.76, 0.05)),
]


@pytest.mark.parametrize(
    ("sampler", "centering", "decay", "peak", "final"),
    REFERENCE,
    ids=[f"{type(sampler).__name__}-{centering}-{decay}" for sampler, centering, decay, *_ in REFERENCE],
)
def test_peak_and_final_likelihood(sampler, centering, decay, peak, final):
    settings = {"sampler": sampler, "centering": centering, "weight_decay": decay, "learning_rate": 0.1}
    curves = []
    for seed in SEEDS:
        start = RBM.for_data(BARS, Bernoulli(4), seed=seed, centered=centering != "00")
        curves.append(train(start, BARS, updates=50_000, seed=seed, **settings).history["log_likelihood"])
    mean, error = np.mean(curves, axis=0), np.std(curves, axis=0, ddof=1) / np.sqrt(len(SEEDS))
    places = {"peak": (mean.argmax(), *peak), "final": (-1, *final)}
    print(*(f"{name} {mean[k]:.2f} ± {error[k]:.2f} against {x}" for name, (k, x, _) in places.items()), sep=", ")
    for name, (k, expected, its_error) in places.items():
        assert abs(mean[k] - expected) < 3 * np.hypot(error[k], its_error), name
