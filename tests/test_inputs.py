"""What is let in at the door, and what each refusal says."""

import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from zoo import assert_same, machine, rows

from rbm_lib import (
    CD,
    FPCD,
    L1,
    PCD,
    PT,
    RBM,
    Adam,
    Bernoulli,
    Binomial,
    Gaussian,
    Geometric,
    Joined,
    L1x,
    Linear,
    ReLU,
    Softmax,
    SparsityTarget,
    ais,
    exact_gradient,
    reverse_ais,
    train,
)  # fmt: skip

FORMS = {
    **{
        name: lambda x, name=name: x.astype(name)
        for name in ["?", "u1", "i1", "u2", "u8", "i8", "f2", "f4", ">f8", "g"]
    },
    "list": np.ndarray.tolist,
    "frame": pd.DataFrame,
    "mixed frame": lambda x: pd.DataFrame(x).astype({0: bool, 1: "Int64"}),
    "sparse matrix": sparse.csr_matrix,
    "sparse array": sparse.coo_array,
    "tensor": lambda x: torch.tensor(x, dtype=torch.bfloat16, requires_grad=True),
    "sparse tensor": lambda x: torch.tensor(x).to_sparse(),
    "strided": lambda x: np.asfortranarray(x[::-1])[::-1],
    "read-only": lambda x: np.broadcast_to(x, x.shape),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_anything_array_like_is_data(form):
    data, model = form(rows()), machine()
    expected = train(model, rows(), updates=2, batch_size=4, kernels=False)
    for backend in ("numpy", "torch"):
        run = train(model, data, updates=2, batch_size=4, kernels=False, backend=backend)
        assert_same(run.model, expected.model, 1e-12)
        assert_same(run.history, expected.history, 1e-12)
        np.testing.assert_array_equal(
            model.sample(11, 1, start=data, backend=backend), model.sample(11, 1, start=rows())
        )
    assert_same(RBM.for_data(data, Bernoulli(2)), RBM.for_data(rows(), Bernoulli(2)), 1e-6)
    assert type(model.hidden_mean(data)) is np.ndarray


DOORS = {
    "for_data": lambda x: RBM.for_data(x, Bernoulli(2), Bernoulli(3)),
    "train": lambda x: train(machine(), x, updates=1),
    "log_likelihood": lambda x: machine().log_likelihood(x),
    "free_energy": lambda x: machine().free_energy(x),
    "hidden_mean": lambda x: machine().hidden_mean(x),
    "visible_mean": lambda x: machine().visible_mean(x),
    "sample": lambda x: machine().sample(1, start=x),
    "ais": lambda x: ais(machine(), x),
    "reverse_ais": lambda x: reverse_ais(machine(), x),
}
BAD_DATA = {
    "NaN": ([[0, 1, 0], [1, 0, np.nan]], "NaN.*row 1, column 2.*Drop"),
    "infinity": ([[0, np.inf, 0]], "infinite.*Drop"),
    "None": ([[0, None, 0]], "NaN.*Drop"),
    "missing in a frame": (pd.DataFrame([[0, None, 1]], dtype="Int64"), "NaN.*Drop"),
    "masked": (np.ma.masked_equal([[0, 1, 1]], 0), "NaN.*Drop"),
    "pixels": (np.array([[0, 128, 255]], np.uint8), "0 to 255.*Divide.*by 255"),
    "spins": ([[-1, 1, 1]], r"-1 to 1.*\(data \+ 1\) / 2"),
    "reals": ([[-2.5, 0, 3]], "outside the range.*Gaussian"),
    "too wide": (np.zeros((2, 4)), "4 columns.*3 units"),
    "transposed": (np.zeros((3, 5)), "Transpose"),
    "no rows": (np.zeros((0, 3)), "no rows.*at least one"),
    "an empty list": ([], "no rows"),
    "no columns": (np.zeros((2, 0)), "no columns"),
    "one row": ([0, 1, 0], r"2-D.*\[row\]"),
    "images": (np.zeros((2, 3, 3)), "2-D.*Flatten"),
    "ragged": ([[0, 1, 0], [1]], "equal length"),
    "text": (pd.DataFrame([[0, 1, "a"]]), "text columns"),
    "a file name": ("data.csv", "pandas"),
    "complex": (np.zeros((1, 3), complex), "real numbers"),
}


@pytest.mark.parametrize(("data", "message"), BAD_DATA.values(), ids=BAD_DATA)
def test_bad_data_gets_its_message_at_every_door(data, message):
    for door in DOORS.values():
        with pytest.raises(ValueError, match=message):
            door(data)


def test_a_fault_in_the_last_row_of_a_long_table_is_found():
    data = np.zeros((200_000, 3))
    for value, message in [(np.nan, "row 199999, column 1"), (2, "outside the range")]:
        data[-1, 1] = value
        with pytest.raises(ValueError, match=message):
            machine().free_energy(data)


def test_grey_values_train_but_have_no_likelihood():
    grey = rows() * 0.8
    model = train(machine(), grey, updates=2, kernels=False).model
    for ask in [
        model.log_likelihood,
        ais(model, grey, steps=1, kernels=False).log_likelihood,
        lambda x: train(model, x, updates=1, likelihood=True),
    ]:
        with pytest.raises(ValueError, match=r"Binarise.*>= 0\.5"):
            ask(grey)


@pytest.mark.parametrize(
    ("layer", "row", "message"),
    [
        (Gaussian(2), [0, 200], "not scaled.*column 1.*Standardise"),
        (Gaussian(2, learn_variance=True), [0, 200], "not scaled.*Standardise"),
        (ReLU(2), [0, 200], "not scaled.*Divide"),
        (ReLU(2), [0, -1], "outside the range of ReLU"),
        (Binomial(2, 3), [0, 4], "Binomial units, 0 to 3"),
        (Softmax(1, 2), [1, 1], "do not sum to 1.*one-hot"),
        (Softmax(1, 3), [2, 0, 1], "one-hot"),
        (Joined([Gaussian(1), Bernoulli(1)]), [5, 5], r"data\[:, 1:2\].*Bernoulli"),
        (Joined([Bernoulli(1), Gaussian(1)]), [1, 200], r"data\[:, 1:2\].*not scaled"),
    ],
)
def test_data_that_does_not_suit_the_units(layer, row, message):
    with pytest.raises(ValueError, match=message):
        RBM.for_data([row], Bernoulli(1), layer)
    with pytest.raises(ValueError, match=message):
        train(RBM.from_arrays(np.zeros((layer.n, 1)), layer.bias, [0], layer), [row], updates=1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"updates": None}, "either updates= or epochs="),
        ({"epochs": 1}, "not both"),
        ({"updates": 1e3}, "updates must be a whole number"),
        ({"updates": -1}, "0 or more"),
        ({"learning_rate": -0.1}, "learning_rate.*at least 0"),
        ({"learning_rate": np.nan}, "learning_rate must be a finite"),
        ({"learningrate": 0.1}, "Did you mean learning_rate"),
        ({"momentum": Linear({0: 0.5, 9: 1})}, "momentum.*below 1"),
        ({"momentum": 0.5, "optimizer": Adam()}, "beta1"),
        ({"weight_decay": -1}, "weight_decay"),
        ({"dropout": 1}, "dropout.*below 1"),
        ({"sliding": 2}, "sliding.*at most 1"),
        ({"batch_size": 0}, "batch_size"),
        ({"seed": -1}, "seed"),
        ({"seed": None}, "seed must be a whole number"),
        ({"record_every": 0}, "record_every"),
        ({"centering": True}, "'00', 'd0', 'dd', 'aa'"),
        ({"sampler": PCD}, r"PCD\(k=1\).*the class PCD"),
        ({"optimizer": "adam"}, r"Adam\(\)"),
        ({"penalties": L1(1)}, r"\[L1"),
        ({"penalties": [SparsityTarget(1), SparsityTarget(2)]}, "one SparsityTarget"),
        ({"penalties": [SparsityTarget(1, 1.5)]}, "inside the hidden units' range"),
        ({"gradient": "exact"}, "exact_gradient"),
        ({"monitors": [len]}, "names to functions"),
        ({"monitors": {"update": len}}, "another name"),
        ({"monitors": {"rows": lambda run: np.ones(run.update)}}, r"'rows' gave shape \(0,\) before, and \(1,\)"),
        ({"backend": "gpu"}, "'numpy', 'torch', 'cuda'"),
    ],
    ids=str,
)
def test_bad_settings(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        train(machine(), rows(), **{"updates": 1} | settings)


BAD_CALLS = {
    "number of units": lambda: Bernoulli(0),
    "trials must": lambda: Binomial(2, 0),
    "categories must.*2 or more": lambda: Softmax(2, 1),
    "variance must be a positive": lambda: Gaussian(2, variance=0),
    "one for each of the 2": lambda: Gaussian(2, variance=[1, 1, 1]),
    "list of layers": lambda: Joined([]),
    "k must be a whole": lambda: CD(1.5),
    "chains must": lambda: PCD(chains=0),
    "temperatures must.*2 or more": lambda: PT(1),
    "fast_decay": lambda: FPCD(fast_decay=1),
    "strength": lambda: L1(-1),
    "x must.*at least 1": lambda: L1x(1, 0.5),
    "beta2": lambda: Adam(beta2=1),
    "update: value": lambda: Linear([0.1, 0.01]),
    "cannot reach 0": lambda: Geometric({0: 1, 9: 0}),
    r"hidden must.*Bernoulli\(4\)": lambda: RBM.for_data(rows(), 4),
    "Unknown init.*hinton": lambda: RBM.for_data(rows(), Bernoulli(2), init="xavier"),
    "Unknown dtype": lambda: machine().astype(int),
    "visible.bias has shape.*transpose": lambda: RBM.from_arrays(np.ones((2, 3)), np.ones(3), np.ones(2)),
    "hidden.bias holds NaN": lambda: RBM.from_arrays([[1]], [0], [np.nan]),
    "first argument": lambda: train(rows(), machine(), updates=1),
    "run.model": lambda: ais(train(machine(), rows(), updates=0, kernels=False)),
    "model must.*type Run": lambda: reverse_ais(train(machine(), rows(), updates=0, kernels=False), rows()),
    "chains must.*2 or more": lambda: ais(machine(), chains=1),
    "steps must": lambda: ais(machine(), steps=0),
    "2 rows for 3 chains": lambda: machine().sample(3, start=rows()[:2]),
    "pass start": lambda: machine().sample(1, clamp=[True, False, False]),
    "True or False": lambda: machine().sample(11, start=rows(), clamp=[0, 1, 2]),
    "splits a softmax": lambda: machine("softmax").sample(11, start=rows("softmax"), clamp=np.arange(6) < 2),
    "too many states": lambda: train(machine("relu"), rows("relu"), updates=1, gradient=exact_gradient),
    "GB.*fewer units": lambda: RBM.for_data(np.ones((1, 10**6)), Bernoulli(10**6)),
    "GB.*fewer chains": lambda: train(machine(), rows(), updates=1, sampler=PT(chains=10**12)),
    "Running.*GB.*fewer chains": lambda: machine().sample(10**12),
    "GB.*fewer rows": lambda: machine().free_energy(sparse.coo_array((10**12, 3))),
}


@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_arguments(message):
    with pytest.raises((ValueError, TypeError, MemoryError), match=message):
        BAD_CALLS[message]()


def test_a_missing_card_or_torch_is_explained(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for ask in [
        lambda backend: train(machine(), rows(), updates=1, backend=backend),
        lambda backend: machine().sample(1, backend=backend),
        lambda backend: machine().log_z(backend=backend),
        lambda backend: ais(machine(), backend=backend),
    ]:
        with pytest.raises(RuntimeError, match=r"not available.*CUDA.*backend='numpy'"):
            ask("cuda")
        with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="needs PyTorch"):
            patch.setitem(sys.modules, "torch", None)
            ask("torch")


@pytest.mark.parametrize("no", [np.False_, 0])
def test_any_false_value_turns_the_likelihood_off(no):
    assert list(train(machine(), rows(), updates=1, likelihood=no, kernels=False).history) == ["update"]
