"""Before a recording is used, some of its steps are compared with plain ones.

A fused step rounds differently, and now and then that flips a draw, after which a chain goes its own way. So every
step is compared from a common start, and in two parts. First the chains: no more may differ than rounding explains,
while a wrong key changes nearly all. Then the rest, which must follow closely from the chains that were really drawn.
"""

import math
import re

import torch

from ...backends import Array, Arrays
from .jobs import Job
from .recording import Recording

CHAINS = ("chains/visible", "chains/input")
DRAWN = (*CHAINS, "chains/swaps")

ROUNDING = 16
"""The most that rounding is taken to move a number, or a probability, in units of its type's epsilon."""


class Difference(Exception):
    """A replayed step is not the plain one."""


def passes(recording: Recording, state: Arrays) -> bool:
    """Raise `Difference` if replay is wrong. False if there is no telling, because plain steps blow up."""
    job, steps, before = recording.job, _trial(recording.job, 2 * recording.unroll + 1), state
    for t in steps:
        found, expected = recording.advance(before, range(t, t + 1)), job.plain(before, t, {})
        if not all(x.isfinite().all() for x in expected.values()):
            return False
        if _compare_chains(job, found, expected, recording.cost.numbers):
            expected = job.plain(before, t, {name: found[name] for name in DRAWN if name in found})
        _compare_the_rest(job, before, found, expected)
        before = {name: found[name] for name in state}
    at_once = recording.advance(state, steps)  # the same kernels, but from the longer graph and a moving counter
    _compare_chains(job, at_once, found, 0)
    _compare_the_rest(job, state, at_once, found)
    return True


def _trial(job: Job, count: int) -> range:
    """Steps from the middle of the job, where β and a rising rate are not zero, and round a short batch if any."""
    first, end, every = job.steps.start, job.steps.stop, job.short_every
    middle = (first + end) // 2
    if every:
        middle = round((first + end + 1) / (2 * every)) * every - 1
    start = max(first, min(middle - count // 2, end - count))
    return range(start, min(start + count, end))


def _compare_chains(job: Job, found: Arrays, expected: Arrays, numbers: int) -> int:
    """How many chains differ, if rounding in so many draws can explain that."""
    eps = torch.finfo(job.model.weights.dtype).eps
    pairs = [(found[name], expected[name]) for name in CHAINS if name in expected]
    same = torch.stack([((x - y).abs() <= math.sqrt(eps) * (1 + y.abs())).all(dim=-1) for x, y in pairs]).all(dim=0)
    parted, flips = int((~same).sum()), ROUNDING * eps * numbers
    if parted > (0 if flips < 1e-4 else min(same.numel() / 2, 4 + flips)):  # a flip can also undo a ladder's swaps
        raise Difference(f"{parted:,} of {same.numel():,} chains differ from the plain step's")
    return parted


def _compare_the_rest(job: Job, before: Arrays, found: Arrays, expected: Arrays) -> None:
    """An array may be off by a small share of its change, or of a sibling's: a gradient can be all rounding."""
    eps, names = torch.finfo(job.model.weights.dtype).eps, [name for name in expected if name not in CHAINS]
    family = {name: re.split("weights|visible|hidden", name)[0] for name in names}
    change = {name: _size(expected[name] - before.get(name, 0)) for name in names}
    for name in names:
        allowed = 4 * math.sqrt(eps) * max(change[other] for other in names if family[other] == family[name])
        allowed += ROUNDING * eps * (_size(expected[name]) + job.terms.get(name, 0))
        if not (error := _size(found[name] - expected[name])) <= allowed:
            raise Difference(f"{name} differs from the plain step's by {error:.1e}")


def _size(x: Array) -> float:
    return float(x.double().square().mean().sqrt())
