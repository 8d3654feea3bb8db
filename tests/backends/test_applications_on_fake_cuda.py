"""Every application on fake CUDA tensors: more updates bring no more copies to the card, or reads from it.

An operation whose shape depends on values, or that mixes devices, is an error there.
"""

import pytest
import torch
from application_zoo import FITS, GREY, STARS, every_fit, network, run_of

from rbm_lib.applications import rating_autoencoder
from rbm_lib.backends import like
from rbm_lib.gradients import sampled_gradient

pytestmark = pytest.mark.skipif(torch.cuda.is_available(), reason="test_applications_on_devices.py uses the real card")


@pytest.fixture
def growth(traffic, monkeypatch):
    """The further crossings in a longer run. The loop checks and records only after the first update and the last."""
    monkeypatch.setattr("rbm_lib.training.CHUNK_SECONDS", 1e6)
    monkeypatch.setattr("rbm_lib.support.history.RECORDS", 1)
    monkeypatch.setattr("rbm_lib.fast_paths.trainer", lambda *_: None)  # every application can take the array path

    def measure(work, lengths=(2, 5)):  # the fifth update begins a new epoch
        counts = []
        for updates in lengths:
            traffic.clear()
            work(updates)
            counts.append(len(traffic))
        assert {"copy", "read"} == set(traffic)
        return counts[1] - counts[0]

    return measure


@every_fit
def test_a_fit(fit, growth):
    def work(updates):
        assert run_of(fit(updates=updates, batch_size=4, backend="cuda")).path.startswith("cuda")

    assert growth(work) == 0


@pytest.mark.parametrize("fault", [lambda v: like([1.0], v), lambda v: bool(v.any())], ids=["copy", "read"])
def test_a_crossing_in_each_update_is_noticed(fault, growth):
    def gradient(run, batch, random):
        fault(batch)
        return sampled_gradient(run, batch, random)

    assert growth(lambda updates: FITS["hybrid"](updates=updates, gradient=gradient, backend="cuda")) == 3


def test_the_rating_autoencoder(growth):
    assert growth(lambda updates: rating_autoencoder.fill_in(STARS, 3, updates=updates, backend="cuda")) == 0


def test_fine_tuning(growth, monkeypatch):
    monkeypatch.setattr("rbm_lib.applications.autoencoders.BLOWN_UP", 1e9)  # what is read back is all ones
    start = network()  # it is checked after each twentieth of the run
    assert growth(lambda updates: start.fine_tune(GREY, updates=updates, batch_size=4, backend="cuda"), (20, 24)) == 0


def test_a_record_reads_the_run_only_for_a_monitor(traffic):
    def reads(**settings):
        traffic.clear()
        FITS["discriminative"](updates=2, backend="cuda", **settings)
        return traffic.count("read")

    assert reads(record_every=1) == reads(record_every=2) < reads(record_every=2, monitors={"one": lambda run: 1})
