"""The same work, done by other libraries and by plain NumPy. Everything here is in float32, except the exact sum.

Each trainer is a function (data, hidden units, batch size, epochs) that makes PCD-1 updates with a plain step.
"""

import importlib
from collections.abc import Callable

import numpy as np

RATE = 0.01
Trainer = Callable[[np.ndarray, int, int, int], object]


def scikit_learn(data: np.ndarray, hidden: int, batch: int, epochs: int) -> None:
    from sklearn.neural_network import BernoulliRBM

    BernoulliRBM(hidden, learning_rate=RATE, batch_size=batch, n_iter=epochs, random_state=0).fit(data)


def rbms(data: np.ndarray, hidden: int, batch: int, epochs: int, device: str = "cpu") -> None:
    """Its `train` writes archives as it goes, so this calls the update that `train` calls."""
    import torch
    from rbms.bernoulli_bernoulli.classes import BBRBM
    from rbms.training.pcd import fit_batch_pcd

    W = 0.01 * torch.randn(data.shape[1], hidden, device=device)
    model = BBRBM(W, torch.zeros(data.shape[1]), torch.zeros(hidden))
    for x in model.parameters():
        x.grad = torch.zeros_like(x)
    optimizer, chains = torch.optim.SGD(model.parameters(), lr=RATE, maximize=True), model.init_chains(batch)
    rows, weights = torch.tensor(data, device=device), torch.ones(batch, device=device)
    with torch.no_grad():
        for _ in range(epochs):
            for chosen in torch.randperm(len(rows), device=device).split(batch):
                optimizer.zero_grad(set_to_none=False)
                chains, _ = fit_batch_pcd((rows[chosen], weights), chains, model, 1, 1.0, centered=False)
                optimizer.step()
    model.weight_matrix.cpu()  # this waits for a card


def paysage(data: np.ndarray, hidden: int, batch: int, epochs: int) -> None:
    from paysage import batch as batches
    from paysage import fit, layers, models, optimizers, schedules

    rows = batches.Batch({part: batches.InMemoryTable(data, batch) for part in ("train", "validate")})
    model = models.BoltzmannMachine([layers.BernoulliLayer(data.shape[1]), layers.BernoulliLayer(hidden)])
    trainer = fit.SGD(model, rows)
    trainer.monitor = None
    optimizer = optimizers.Gradient(stepsize=schedules.Constant(RATE), tolerance=0)
    trainer.train(optimizer, epochs, method=fit.pcd, mcsteps=1, beta_std=0, verbose=False)


def learnergy(data: np.ndarray, hidden: int, batch: int, epochs: int) -> None:
    """It has CD only, and its `fit` always measures two errors as well."""
    import torch
    from learnergy.models.bernoulli import RBM

    rows = torch.utils.data.TensorDataset(torch.tensor(data), torch.zeros(len(data)))
    RBM(data.shape[1], hidden, learning_rate=RATE).fit(rows, batch_size=batch, epochs=epochs)


PEERS: dict[str, tuple[str, Trainer]] = {
    "scikit-learn": ("sklearn.neural_network", scikit_learn),
    "rbms": ("rbms.training.pcd", rbms),
    "paysage": ("paysage.fit", paysage),
    "learnergy": ("learnergy.models.bernoulli", learnergy),
}


def installed() -> dict[str, Trainer]:
    found = {}
    for name, (module, trainer) in PEERS.items():
        try:
            importlib.import_module(module)
            found[name] = trainer
        except ImportError as error:
            print(f"Leaving out {name}: {error}. Pass --install to fetch the peers.")
    return found


def bare_products(data: np.ndarray, hidden: int, batch: int, epochs: int) -> None:
    """An update's five dense matrix products and nothing else: the limit for any trainer that is built on them."""
    v, h, W = data[:batch].copy(), np.ones((batch, hidden), np.float32), np.ones((data.shape[1], hidden), np.float32)
    up, down, gradient = np.empty_like(h), np.empty_like(v), np.empty_like(W)
    for _ in range(epochs * (len(data) // batch)):
        np.matmul(h, W.T, out=down)
        for _ in range(2):
            np.matmul(v, W, out=up)
            np.matmul(v.T, h, out=gradient)


def _softplus(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0) + np.log1p(np.exp(-abs(x)))  # several times faster than np.logaddexp


def _draw(I: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(I.shape, np.float32) < 0.5 + 0.5 * np.tanh(I / 2)).astype(np.float32)


def numpy_log_z(W: np.ndarray, b: np.ndarray, c: np.ndarray, block: int = 128) -> float:
    """List the hidden states in float64, in blocks that stay in the cache."""
    W, log_z = W.astype(float), -np.inf
    for first in range(0, 2 ** len(c), block):
        h = (np.arange(first, first + block)[:, None] >> np.arange(len(c)) & 1).astype(float)
        log_z = np.logaddexp(log_z, np.logaddexp.reduce(h @ c + _softplus(h @ W.T + b).sum(axis=1)))
    return float(log_z)


def numpy_ais(W: np.ndarray, b: np.ndarray, c: np.ndarray, chains: int, steps: int) -> np.ndarray:
    """The log weights of AIS from a base with the model's visible biases, at two products a step."""
    rng, log_weights = np.random.default_rng(0), np.zeros(chains)
    v = _draw(np.tile(b, (chains, 1)), rng)
    for step in range(steps):
        old, new, I = step / steps, (step + 1) / steps, v @ W + c
        log_weights += (_softplus(new * I) - _softplus(old * I)).sum(axis=1)
        v = _draw(new * (_draw(new * I, rng) @ W.T) + b, rng)
    return log_weights
