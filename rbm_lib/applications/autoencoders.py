"""Stacks of RBMs, and the autoencoders that they unroll into (Hinton and Salakhutdinov, 2006).

Read upward, with means in place of samples, an RBM is one layer of a feed-forward network. Read downward it is the
same with its layers swapped. So encoder and decoder are both lists of RBMs, and only fine-tuning needs torch.
"""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..backends import Array, check_backend
from ..backends.random import Purpose, Stream
from ..model import RBM
from ..optimizers import SGD
from ..state import Run
from ..support import checks
from ..support.data import Table
from ..support.inputs import check_rows, named_after
from ..support.progress import progress
from ..units import Units
from . import files, limits
from ._fitting import Fitted, prepared, refuse_checkpoint, train_keeping_work, with_work

BLOWN_UP = 3.0
"""Fine-tuning has diverged if its loss ends this many nats a unit above twice its start. A coin toss costs 0.69."""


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
class Stack(Fitted):
    """RBMs from the bottom up, each modelling the hidden layer of the one below. Build one with `pretrain`.

    Each machine has a run of its own, and `run` is that of the top one.
    """

    machines: Sequence[RBM]
    """The RBMs, the data's own first."""
    histories: Sequence[dict[str, np.ndarray]] = field(default=(), repr=False)
    """The curves that `pretrain` recorded for each machine. A file does not keep them."""

    def __post_init__(self) -> None:
        _check_chain(self.machines)

    def sample(self, count: int, steps: int = 1000, seed: int = 0, *, means: bool = False) -> np.ndarray:
        """Draws of the deep belief net: Gibbs steps in the top RBM, then one pass down.

        With `means=True` the bottom layer gives its means, which make smoother pictures.
        """
        *lower, top = self.machines
        x, random = top.sample(count, steps, seed), Stream(int(seed), Purpose.SAMPLE, int(steps))
        if means and not lower:
            x, lower = top.hidden.draw(top.hidden_input(x), random), [top]
        for depth, machine in reversed(list(enumerate(lower))):
            I = machine.visible_input(x)
            x = machine.visible.mean(I) if means and depth == 0 else machine.visible.draw(I, random)
        return x

    def unroll(self) -> "Autoencoder":
        """The autoencoder whose decoder has the encoder's weights, transposed."""
        return Autoencoder(self.machines, [machine.swapped() for machine in reversed(self.machines)], run=self.run)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load_stack` reads."""
        files.save(path, "stack", _named("machine", self.machines))


def pretrain(data: Any, hidden: Sequence[Units], *, epochs: int | None = None, seed: int = 0, **settings: Any) -> Stack:
    """Train one RBM for each of the `hidden` layers, on the hidden means of the one below, for `epochs` or `updates`.

    Other keywords go to `train`; the defaults are CD-1, η = 0.02 and, for SGD, α = 0.9. `epochs=0` leaves the random
    start. `likelihood=True` measures the first machine, as means have no likelihood.
    """
    checks.instance("hidden", hidden, Sequence, "[Bernoulli(400), Gaussian(30)]")
    refuse_checkpoint(settings)
    if not hidden:
        raise ValueError("A network needs at least one RBM. List a hidden layer, such as [Bernoulli(400)].")
    for layer in hidden:
        checks.instance("Each hidden layer", layer, Units, "Bernoulli(400)")
    for lower, upper in itertools.pairwise(hidden):
        checks.model_fits(lower.n, upper.n)
    seed = checks.whole_number("seed", seed, least=0)
    momentum = 0.9 if isinstance(settings.get("optimizer", SGD()), SGD) else 0.0
    settings = {"learning_rate": 0.02, "momentum": momentum, "likelihood": False} | settings
    for lower, upper in itertools.pairwise(hidden):  # refuse now what would fail only after the layers below
        prepared(RBM(np.zeros((lower.n, upper.n), np.float32), lower, upper), Table(np.zeros((1, lower.n))), settings)
    runs: list[Run] = []

    def stack(top: Run) -> Stack:
        return Stack([run.model for run in (*runs, top)], [run.history for run in (*runs, top)], run=top)

    for depth, layer in enumerate(hidden):
        if runs:
            data, settings["likelihood"] = _checked_upward([runs[-1].model], data), False
        below = hidden[depth - 1] if depth else None
        start = RBM.for_data(
            data, layer, below, seed=seed + depth, centered=True, init="glorot_uniform", dtype=np.float32
        )
        run = train_keeping_work(start, data, stack, epochs=epochs, seed=seed + depth, **settings)
        if run.interrupted:  # or the next layer would start to train
            stop = KeyboardInterrupt(f"Interrupted after update {run.update} of layer {depth + 1}.")
            raise with_work(stop, stack(run))
        runs.append(run)
    return stack(runs.pop())


@dataclass(frozen=True, eq=False)
class Autoencoder(Fitted):
    """Two chains of layers. Each layer is an RBM, read from its visible units to the means of its hidden ones."""

    encoder: Sequence[RBM]
    """The layers from a row to its code."""
    decoder: Sequence[RBM]
    """The layers from a code back to a row."""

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
        x = check_rows(self.encoder[0].visible, data)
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
        backend: str = "torch",
    ) -> "Autoencoder":
        """A copy with untied weights, trained by backpropagation for some `updates` or some CPU `seconds`.

        The loss is −ln p(row | output), the cross-entropy for binary units. Adam's rate falls to zero over the second
        half. `monitor(share done, network)` is called after every twentieth of the run, off the clock. An error or an
        interrupt has the network so far as its `.model`. `backend="cuda"` trains on a card. NumPy cannot
        backpropagate, so "numpy" is the same as "torch".
        """
        if (updates is None) == (seconds is None):
            raise ValueError("Say how long to fine-tune with either updates= or seconds=, and not both.")
        if updates is None:
            length = checks.number("seconds", seconds, least=1e-3, most=limits.SECONDS)
        else:
            length = checks.whole_number("updates", updates, most=limits.UPDATES)
        rate, seed = checks.number("learning_rate", learning_rate), checks.whole_number("seed", seed, least=0)
        batch_size = checks.whole_number("batch_size", batch_size)
        if monitor is not None and not callable(monitor):
            raise TypeError(f"monitor must be a function of (share done, network), but it is {monitor!r}.")
        check_backend(backend := "torch" if backend == "numpy" else backend)
        import torch

        bottom, *above = (*self.encoder, *self.decoder)
        bottom = RBM(bottom.weights, named_after(bottom.visible, data), bottom.hidden)
        table = check_rows(bottom.visible, data)
        rows, watched = Table(table, backend), table[:: max(1, len(table) // 200)]
        layers = [layer.astype(np.float32).to(backend) for layer in (bottom, *above)]  # copies: untied
        parameters = [x.requires_grad_() for layer in layers for x in (layer.weights, layer.hidden.bias)]
        optimizer, (*inner, last) = torch.optim.Adam(parameters, fused=True), layers
        diverged = f"Fine-tuning diverged. Try a learning rate below {rate:g}."

        def snapshot() -> Autoencoder:
            copies = [layer.to("numpy").astype(np.float32) for layer in layers]
            return Autoencoder(copies[: len(self.encoder)], copies[len(self.encoder) :])

        t, spent, done = 0, 0.0, 0.0
        try:
            with progress(20, "fine-tuning") as report:
                while done < 1:
                    began = time.thread_time()
                    x = rows.batch(t, batch_size, seed, last.weights)
                    I = last.hidden_input(_upward(inner, x))
                    optimizer.zero_grad()
                    I.backward((last.hidden.mean(I.detach()) - x) / len(x))  # the loss is Γ(I) − x·I; Γ′ is the mean
                    optimizer.param_groups[0]["lr"] = rate * min(1, 2 * (1 - done))
                    optimizer.step()
                    t, spent = t + 1, spent + time.thread_time() - began
                    before, done = done, min(1, (spent if updates is None else t) / length)
                    report(twentieths := int(20 * done) - int(20 * before))
                    if twentieths and not all(x.isfinite().all() for x in parameters):
                        raise FloatingPointError(diverged)
                    if twentieths and monitor:
                        monitor(done, snapshot())
        except (Exception, KeyboardInterrupt) as error:
            if all(x.isfinite().all() for x in parameters):
                with_work(error, snapshot())
            raise
        tuned, first = snapshot(), self._loss(watched)
        if not tuned._loss(watched) <= first + abs(first) + BLOWN_UP:
            raise with_work(FloatingPointError(f"{diverged} The loss ended far above its start."), tuned)
        return tuned

    @np.errstate(all="ignore")
    def _loss(self, rows: np.ndarray) -> float:
        """−ln p(row | output), in nats for each unit."""
        x, (*inner, last) = rows.astype(float), (*self.encoder, *self.decoder)
        I = last.hidden_input(_upward(inner, x))
        return float(last.hidden.cumulant(I).sum() + (last.hidden.potential(x) - x * I).sum()) / x.size

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an .npz file that `load` reads."""
        files.save(path, "autoencoder", _named("encoder", self.encoder) | _named("decoder", self.decoder))


def fit(
    data: Any,
    hidden: Sequence[Units],
    *,
    updates: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    backend: str = "numpy",
    **settings: Any,
) -> Autoencoder:
    """`pretrain` a stack, with `updates` or `epochs` for each layer, and unroll it. `run` is that of the top layer.

    The weights are tied. The result's `fine_tune` unties and improves them.
    """
    return pretrain(data, hidden, updates=updates, epochs=epochs, seed=seed, backend=backend, **settings).unroll()


def load(path: str | os.PathLike[str], units: Any = ()) -> Autoencoder:
    """Read a network that `Autoencoder.save` wrote. List any unit types of your own in `units`."""
    with files.opened(path, "autoencoder", units) as (machines, _):
        return Autoencoder(_listed("encoder", machines), _listed("decoder", machines))


def load_stack(path: str | os.PathLike[str], units: Any = ()) -> Stack:
    """Read a stack that `Stack.save` wrote."""
    with files.opened(path, "stack", units) as (machines, _):
        return Stack(_listed("machine", machines))
