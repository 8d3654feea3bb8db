"""RBM_BACKEND, the one setting for the chapters that train at the size of MNIST."""

import pytest
from zoo import machine, rows

from rbm_lib import train
from rbm_lib.backends import chosen_backend


def test_the_variable_chooses_for_the_chapters_and_not_for_the_library(monkeypatch):
    monkeypatch.delenv("RBM_BACKEND", raising=False)
    assert chosen_backend() == "numpy"
    monkeypatch.setenv("RBM_BACKEND", "")
    assert chosen_backend() == "numpy"
    monkeypatch.setenv("RBM_BACKEND", "torch")
    assert chosen_backend() == "torch"
    assert train(machine(), rows(), updates=1, kernels=False).path == "numpy arrays"


@pytest.mark.parametrize(
    ("value", "error", "fix"), [("gpu", ValueError, "Choose one of"), ("cuda", RuntimeError, "run.py --cuda")]
)
def test_a_value_that_cannot_serve_is_named_with_its_fix(value, error, fix, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setenv("RBM_BACKEND", value)
    with pytest.raises(error, match=f"RBM_BACKEND is '{value}'.*{fix}"):
        chosen_backend()
