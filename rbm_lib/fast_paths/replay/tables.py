"""The random keys and the batches of many steps at once, with a row for each step."""

import numpy as np
import torch

from ...backends import Array
from ...backends.random import Purpose, Stream, scramble, splitmix, stream_key


def keys(seed: int, purpose: Purpose, steps: np.ndarray, draws: int) -> torch.Tensor:
    """The keys of each step's `Stream`, as (steps, draws, 4) signed words: the low half, the high half, two zeros."""
    of_steps = splitmix(np.uint64(stream_key(seed, purpose)) + steps.astype(np.uint64))
    of_draws = splitmix(of_steps[:, None] + np.arange(draws, dtype=np.uint64))
    words = np.stack([of_draws & 0xFFFFFFFF, of_draws >> 32, 0 * of_draws, 0 * of_draws], axis=-1)
    return torch.from_numpy(words.astype(np.uint32).view(np.int32))


def _hashed(count: int, key: torch.Tensor) -> torch.Tensor:
    # Adding a zero that the compiler cannot see stops it from folding the hash into 64-bit index arithmetic.
    numbers = torch.arange(count, dtype=torch.int32, device=key.device) + key[..., 2:3]
    return scramble(numbers, key[..., 0:1], key[..., 1:2])


class TableStream(Stream):
    """A step's `Stream`, with its keys in a tensor. A draw beyond the last key is an error."""

    def __init__(self, keys: torch.Tensor) -> None:
        self.keys, self.draws = keys, 0

    def _bits(self, count: int, reference: Array) -> Array:
        self.draws += 1
        return _hashed(count, self.keys[self.draws - 1])


def batches(rows: int, size: int, seed: int, steps: range, device: torch.device) -> torch.Tensor:
    """The row numbers of `Dataset.batch` at each step. A short batch is filled up with zeros."""
    per_epoch = -(-rows // size)
    first, place = divmod(steps.start, per_epoch)
    epochs = np.arange(first, steps[-1] // per_epoch + 1) if per_epoch > 1 else np.zeros(1)
    orders = _hashed(rows, keys(seed, Purpose.SHUFFLE, epochs, 1)[:, 0].to(device)).argsort(dim=1)
    if per_epoch == 1:
        return orders.expand(len(steps), size)
    return torch.nn.functional.pad(orders, (0, per_epoch * size - rows)).reshape(-1, size)[place : place + len(steps)]
