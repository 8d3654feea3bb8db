"""Block Gibbs sampling: draw every hidden unit given v, then every visible unit given h."""

from typing import TYPE_CHECKING, Any

import numpy as np

from . import fast_paths
from .backends import Array, check_backend, like, namespace, to_backend
from .backends.random import Purpose, Stream
from .support import checks
from .support.inputs import check_clamp, check_normalisable, check_rows, check_sampler, on_host
from .support.progress import progress
from .units import Units

if TYPE_CHECKING:
    from .model import RBM
    from .samplers import Sampler


def independent(layer: Units, count: int, random: Stream) -> Array:
    """`count` draws of a layer that feels only its bias."""
    return layer.draw(namespace(layer.bias).broadcast_to(layer.bias, (count, layer.n)), random)


def gibbs_step(model: "RBM", I: Array, random: Stream) -> Array:
    """The next v of chains whose hidden input is `I`."""
    h = model.hidden.draw(I, random)
    return model.visible.draw(model.visible_input(h), random)


def clamped_step(model: "RBM", v: Array, kept: Array | None, random: Stream) -> Array:
    """The next v, in which any `kept` units stay as they are."""
    moved = gibbs_step(model, model.hidden_input(v), random)
    return moved if kept is None else namespace(v).where(kept, v, moved)


def sample(
    model: "RBM",
    count: int,
    steps: int = 1000,
    seed: int = 0,
    *,
    start: Any = None,
    clamp: Any = None,
    sampler: "Sampler | None" = None,
    backend: str = "numpy",
    kernels: bool = True,
) -> np.ndarray:
    """The visible states of `count` independent chains after `steps` Gibbs steps.

    Chains begin at `start` (one row, or one per chain), or else at draws from the visible biases. Units marked True
    in `clamp` keep their start, so that the rest are sampled given them. With `sampler=PT(20)`, each chain has a ladder
    of its own, and a step is k Gibbs steps and a round of swaps. Nothing here checks that `steps` was enough.
    """
    count, steps = checks.whole_number("count", count), checks.whole_number("steps", steps, 0, checks.MAX_STEPS)
    seed = checks.whole_number("seed", seed, least=0)
    checks.chains_fit(count, *model.weights.shape)
    check_backend(backend)
    check_sampler(sampler, clamp)
    if clamp is None:
        check_normalisable(model)
    elif start is None:
        raise ValueError("clamp keeps units at their values in start, so pass start= too.")
    if start is not None:
        start = check_rows(model.visible, start, "start", on_host(model).weights.dtype)
        if len(start) not in (1, count):
            raise ValueError(f"start has {len(start)} rows for {count} chains. Pass one row, or one per chain.")
    model = model.to(backend)
    if start is None:
        v = independent(model.visible, count, Stream(seed, Purpose.START))
    else:
        v = like(np.repeat(start, count // len(start), axis=0), model.weights)
    if sampler is not None:
        return to_backend(_with_sampler(model, v, sampler, steps, seed, kernels), "numpy")
    kept = None if clamp is None else to_backend(check_clamp(model.visible, clamp, count), backend)
    if kernels and (found := fast_paths.sample(model, v, kept, steps, seed)) is not None:
        return found
    with progress(steps, "sampling") as advance:
        for step in range(steps):
            v = clamped_step(model, v, kept, Stream(seed, Purpose.SAMPLE, step))
            advance(1)
    return to_backend(v, "numpy")


def _with_sampler(model: "RBM", v: Array, sampler: "Sampler", steps: int, seed: int, kernels: bool) -> Array:
    chains = sampler.chains_at(model, v)
    if kernels and (found := fast_paths.sample_with(sampler, model, chains, steps, seed)) is not None:
        return found
    with progress(steps, "sampling") as advance:
        for step in range(steps):
            chains = sampler.advance(model, chains, None, step, Stream(seed, Purpose.SAMPLE, step))
            advance(1)
    return 1 * sampler.read(chains)[0]  # a copy, which does not keep the hotter chains alive
