"""Stacks of RBMs, and the autoencoders that they unroll into (Hinton and Salakhutdinov, 2006).

Read upward, with means in place of samples, an RBM is one layer of a feed-forward network. Read downward it is the
same with its layers swapped. So encoder and decoder are both lists of RBMs, and only fine-tuning needs torch.
"""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import checks
from ..backends import Array, check_backend
from ..backends.random import Purpose, Stream
from ..data import Table
from ..inputs import check_rows
from ..model import RBM
from ..progress import progress
from ..training import train
from ..units import Units
from . import files
from ._fitting import no_advice_to_resume


def _upward(layers: Sequence[RBM], x: Array) -> Array:
    for layer in layers:
        x = layer.hidden.mean(layer.hidden_input(x))
    return x


def _checked_upward(layers: Sequence[RBM], data: Any, name: str = "data") -> np.ndarray:
    x = check_rows(layers[0].visible, data, name, layers[0].weights.dtype)
    blocks = checks.blocks(len(x), max(layer.hidden.n for layer in layers))
    return np.concatenate([_upward(layers, x[rows]) for rows in blocks])


def _check_chain(layers: Sequence[RBM]) -> None:
    if not layers:
        raise ValueError("A network needs at least one RBM.")
    for layer in layers:
        checks.instance("Each layer", layer, RBM, "RBM.for_data(data, hidden=Bernoulli(4))")
    for lower, upper in itertools.pairwise(layers):
        if lower.hidden.n != upper.visible.n:
            raise ValueError(f"{lower.hidden.n} hidden units cannot feed {upper.visible.n} visible. Make them agree.")


def _named(prefix: str, layers: Sequence[RBM]) -> dict[str, RBM]:
    return {f"{prefix}{i}": layer for i, layer in enumerate(layers)}


def _listed(prefix: str, machines: dict[str, RBM]) -> list[RBM]:
    return [machines[f"{prefix}{i}"] for i in range(sum(name.startswith(prefix) for name in machines))]


@dataclass(frozen=True, eq=False)
class Stack:
    """RBMs from the bottom up, each modelling the hidden layer of the one below. Build one with `pretrain`."""

    machines: Sequence[RBM]

    def __post_init__(self) -> None:
        _check_chain(self.machines)

    def sample(self, count: int, steps: int = 1000, seed: int = 0, *, means: bool = False) -> np.ndarray:
        """Draws of the deep belief net: Gibbs steps in the top RBM, then one pass down.

        With `means=True` the bottom layer gives its means, which make smoother pictures.
        """
        *lower, top = self.machines
        x, random = top.sample(count, steps, seed), Stream(seed, Purpose.SAMPLE, steps)
        if means and not lower:
            x, lower = top.hidden.draw(top.hidden_input(x), random), [top]
        for depth, machine in reversed(list(enumerate(lower))):
            I = machine.visible_input(x)
            x = machine.visible.mean(I) if means and depth == 0 else machine.visible.draw(I, random)
        return x

    def unroll(self) -> "Autoencoder":
        """The autoencoder whose decoder has the encoder's weights, transposed."""
        return Autoencoder(self.machines, [machine.swapped() for machine in reversed(self.machines)])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load_stack` reads."""
        files.save(path, "stack", _named("machine", self.machines))


def pretrain(data: Any, hidden: Sequence[Units], *, epochs: int, seed: int = 0, **settings: Any) -> Stack:
    """Train one RBM for each of the `hidden` layers, each on the hidden means of the one below.

    Other keywords go to `train`; the defaults are CD-1, η = 0.02 and α = 0.9. `epochs=0` leaves the random start.
    """
    checks.instance("hidden", hidden, Sequence, "[Bernoulli(400), Gaussian(30)]")
    for layer in hidden:
        checks.instance("Each hidden layer", layer, Units, "Bernoulli(400)")
    seed = checks.whole_number("seed", seed, least=0)
    settings = {"learning_rate": 0.02, "momentum": 0.9, "likelihood": False} | settings
    machines: list[RBM] = []
    for depth, layer in enumerate(hidden):
        if machines:
            data = _checked_upward(machines[-1:], data)
        below = hidden[depth - 1] if depth else None
        start = RBM.for_data(
            data, layer, below, seed=seed + depth, centered=True, init="glorot_uniform", dtype=np.float32
        )
        with no_advice_to_resume():
            run = train(start, data, epochs=epochs, seed=seed + depth, **settings)
        if run.interrupted:  # or the next layer would start to train
            raise KeyboardInterrupt(f"Interrupted after update {run.update} of layer {depth + 1}. No stack was kept.")
        machines.append(run.model)
    return Stack(machines)


@dataclass(frozen=True, eq=False)
class Autoencoder:
    """Two chains of layers. Each layer is an RBM, read from its visible units to the means of its hidden ones."""

    encoder: Sequence[RBM]
    decoder: Sequence[RBM]

    def __post_init__(self) -> None:
        for layers in (self.encoder, self.decoder, [*self.encoder, *self.decoder, *self.encoder[:1]]):
            _check_chain(layers)

    def encode(self, data: Any) -> np.ndarray:
        """The code of each row."""
        return _checked_upward(self.encoder, data)

    def decode(self, codes: Any) -> np.ndarray:
        """The row that each code stands for."""
        return _checked_upward(self.decoder, codes, "codes")

    def squared_error(self, data: Any) -> float:
        """The squared error of the reconstruction, summed over a row and averaged over the rows."""
        x = checks.as_table(data)
        return float(np.square(self.decode(self.encode(x)) - x).sum(dtype=np.float64) / len(x))

    def fine_tune(
        self,
        data: Any,
        *,
        updates: int | None = None,
        seconds: float | None = None,
        learning_rate: float = 0.003,
        batch_size: int = 100,
        seed: int = 0,
        monitor: "Callable[[float, Autoencoder], None] | None" = None,
    ) -> "Autoencoder":
        """A copy with untied weights, trained by backpropagation for some `updates` or some CPU `seconds`.

        The loss is −ln p(row | output), the cross-entropy for binary units. Adam's rate falls to zero over the second
        half. `monitor(share done, network)` is called after every twentieth of the run, off the clock.
        """
        if (updates is None) == (seconds is None):
            raise ValueError("Say how long to fine-tune with either updates= or seconds=, and not both.")
        length = checks.number("seconds", seconds, 1e-3) if updates is None else checks.whole_number("updates", updates)
        rate, seed = checks.number("learning_rate", learning_rate), checks.whole_number("seed", seed, least=0)
        checks.whole_number("batch_size", batch_size)
        check_backend("torch")
        import torch

        rows = Table(check_rows(self.encoder[0].visible, data), "torch")
        layers = [layer.astype(np.float32).to("torch") for layer in (*self.encoder, *self.decoder)]  # copies: untied
        parameters = [x.requires_grad_() for layer in layers for x in (layer.weights, layer.hidden.bias)]
        optimizer, (*inner, last) = torch.optim.Adam(parameters, fused=True), layers

        def snapshot() -> Autoencoder:
            copies = [layer.to("numpy").astype(np.float32) for layer in layers]
            if not all(np.isfinite(layer.weights).all() for layer in copies):
                raise FloatingPointError(f"Fine-tuning diverged. Try a learning rate below {rate:g}.")
            return Autoencoder(copies[: len(self.encoder)], copies[len(self.encoder) :])

        t, spent, done = 0, 0.0, 0.0
        with progress(20, "fine-tuning") as report:
            while done < 1:
                began = time.thread_time()
                x = rows.batch(t, batch_size, seed, last.weights)
                I = last.hidden_input(_upward(inner, x))
                optimizer.zero_grad()
                I.backward((last.hidden.mean(I.detach()) - x) / len(x))  # the loss is Γ(I) − x·I, and Γ′ is the mean
                optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - done))
                optimizer.step()
                t, spent = t + 1, spent + time.thread_time() - began
                before, done = done, min(1, (spent if updates is None else t) / length)
                report(twentieths := int(20 * done) - int(20 * before))
                if twentieths and monitor:
                    monitor(done, snapshot())
        return snapshot()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads."""
        files.save(path, "autoencoder", _named("encoder", self.encoder) | _named("decoder", self.decoder))


def load(path: str | os.PathLike[str], units: Any = ()) -> Autoencoder:
    """Read a network that `Autoencoder.save` wrote. List any unit types of your own in `units`."""
    with files.opened(path, "autoencoder", units) as (machines, _):
        return Autoencoder(_listed("encoder", machines), _listed("decoder", machines))


def load_stack(path: str | os.PathLike[str], units: Any = ()) -> Stack:
    """Read a stack that `Stack.save` wrote."""
    with files.opened(path, "stack", units) as (machines, _):
        return Stack(_listed("machine", machines))
