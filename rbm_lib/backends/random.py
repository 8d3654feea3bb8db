"""Counter-based random numbers: a pure function of (seed, purpose, step, draw, index).

There is no generator state to save or to share. NumPy, torch and the compiled kernels all compute the same
numbers, so tests can hold them to the same updates, and a resumed run continues exactly.
"""

import math
from enum import IntEnum

import numpy as np

from . import Array, cast, namespace

MASK = 2**64 - 1
SPREAD, MIX_1, MIX_2 = 0x61C88647, 0x21F0AAAD, 0x735A2D97  # odd, so that every stage of the hash is one-to-one


class Purpose(IntEnum):
    """Streams with different purposes are unrelated, even under one seed."""

    UPDATE = 0
    START = 1
    SHUFFLE = 2
    SAMPLE = 3
    ANNEAL = 4


def splitmix(x: Array) -> Array:
    """The SplitMix64 hash of Steele, Lea and Flood, of a whole number or of an array of uint64."""
    x = (x + 0x9E3779B97F4A7C15) & MASK
    x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & MASK
    return x ^ (x >> 31)


def stream_key(seed: int, purpose: Purpose) -> int:
    """The key from which each step's `Stream` is derived."""
    return splitmix(splitmix(int(seed)) + purpose)


class Stream:
    """The random numbers of one step. Each call is a fresh draw, made where `reference` lives."""

    def __init__(self, seed: int, purpose: Purpose = Purpose.SAMPLE, step: int = 0) -> None:
        self.key = splitmix(stream_key(seed, purpose) + int(step))
        self.draws = 0

    def uniform(self, reference: Array) -> Array:
        """Uniform numbers shaped like `reference`: 23 bits each, never 0 or 1, equal in float32 and float64."""
        bits = _shift(self._bits(math.prod(reference.shape), reference), 9)
        u = cast(bits.view(namespace(bits).int32), reference)
        u += 0.5
        u *= 2.0**-23
        return u.reshape(reference.shape)

    def permutation(self, count: int, reference: Array) -> Array:
        """The numbers below `count` in random order. The hash is one-to-one, so the sort meets no ties."""
        bits = self._bits(count, reference)
        return bits.view(namespace(bits).int32).argsort()

    def _bits(self, count: int, reference: Array) -> Array:
        key = splitmix(self.key + self.draws)
        self.draws += 1
        low, high = key & 0xFFFFFFFF, key >> 32
        xp = namespace(reference)
        if xp is np:
            x = np.arange(count, dtype=np.uint32)
        else:  # torch has no unsigned arithmetic; signed words wrap round to the same bits
            x = xp.arange(count, dtype=xp.int32, device=reference.device)
            low, high = (low ^ 2**31) - 2**31, (high ^ 2**31) - 2**31
        return scramble(x, low, high)


def scramble(x: Array, low: Array, high: Array) -> Array:
    """Hash the 32-bit words `x` in place, under the two halves of a key."""
    x *= SPREAD
    x += low
    x ^= _shift(x, 16)
    x *= MIX_1
    x ^= high
    x ^= _shift(x, 15)
    x *= MIX_2
    return x


def _shift(x: Array, places: int) -> Array:
    """Shift 32-bit words to the right, filling with zeros."""
    return x >> places if isinstance(x, np.ndarray) else (x >> places) & (2 ** (32 - places) - 1)
