"""Matrix products x·W where x holds only zeros and ones, so that there is nothing to multiply.

Each row of x takes the cheaper of two ways, by its own count of ones. A sparse row adds up the rows of W that it
selects. Crowded rows share tables of the 16 sums that four rows of W can make, and add one entry for every four of
their bits: the method of the "four Russians". W must fill whole strips.
"""

from typing import Any

import numpy as np

from .compiling import inner
from .dense import STRIP
from .simd import BYTES, item, lanes, load, loader, store, total, zero, zeros
from .structs import Struct

WORD = 24
"""Bits are packed into floats, this many to each: float32 holds them exactly, and packing is a multiply-add."""

CROWDED = 0.3
"""The share of ones from which tables are cheaper."""

load_strip = loader(STRIP)
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_ONES = _BITS.sum(axis=1).astype(np.int32)  # of each byte: how many, and where
_PLACES = np.argsort(-_BITS, axis=1, kind="stable").astype(np.int32)


def scratch(dtype: Any, *shapes: tuple[int, int]) -> Struct:
    """One thread's room for products whose x has any of these shapes."""
    size = max((rows + 8) * (depth + 2 * WORD) for rows, depth in shapes)
    rows = max(rows for rows, _ in shapes)
    width = STRIP * BYTES // np.dtype(dtype).itemsize
    return Struct(
        words=zeros(dtype, size // WORD),
        powers=(2.0 ** np.arange(WORD)).astype(dtype),
        ones=np.empty(size, np.int32),  # where the sparse rows have their ones, row after row
        sparse=np.zeros(rows, np.int64),
        ends=np.zeros(rows, np.int64),
        crowded=np.zeros(rows, np.int64),
        table=zeros(dtype, WORD // 4 * 16, width),
        sums=zeros(dtype, rows, width),
        counts=np.zeros(3, np.int64),  # of sparse rows, of crowded rows, and of places from one word to the next
        byte_ones=_ONES,
        byte_places=_PLACES,
    )


@inner
def _pack(x: np.ndarray, transposed: bool, depth: int, start: int, stop: int, room: Any) -> int:
    """Pack some rows of x, or of its transpose, into `room.words`: first word of each row, second word of each row…"""
    words, powers, stride = room.words, room.powers, (stop - start + 7) // 8 * 8
    if transposed:
        for k in range(0, (depth + WORD - 1) // WORD * stride, lanes(x)):
            store(words, k, zero(x))
        for i in range(depth):
            power, place = item(powers, i % WORD), i // WORD * stride - start
            for r in range(start, stop, lanes(x)):
                store(words, place + r, load(words, place + r) + power * load(x, (i, r)))
        return stride
    for r in range(start, stop):
        for word in range((depth + WORD - 1) // WORD):
            bits = zero(x)
            for k in range(0, WORD, lanes(x)):
                if word * WORD + k < depth:
                    bits += load(x, (r, word * WORD + k)) * load(powers, k)
            words[np.uint64(word * stride + r - start)] = total(bits)
    return stride


@inner
def _tabulate(W: np.ndarray, top: int, end: int, table: np.ndarray) -> None:
    """Fill the table for a word's rows of W. Rows from `end` on count as zeros."""
    for group in range(WORD // 4):
        i = top + 4 * group
        for j in range(0, table.shape[1], lanes(W)):
            a = load(W, (i, j)) if i < end else zero(W)
            b = load(W, (i + 1, j)) if i + 1 < end else zero(W)
            c = load(W, (i + 2, j)) if i + 2 < end else zero(W)
            d = load(W, (i + 3, j)) if i + 3 < end else zero(W)
            for k in range(4):
                high = c if k & 1 else zero(W)
                high = high + d if k & 2 else high
                entry = (16 * group + 4 * k) * STRIP * lanes(W) + j
                store(table, entry, high)
                store(table, entry + STRIP * lanes(W), high + a)
                store(table, entry + 2 * STRIP * lanes(W), high + b)
                store(table, entry + 3 * STRIP * lanes(W), high + (a + b))


@inner
def index_ones(x: np.ndarray, transposed: bool, depth: int, start: int, stop: int, room: Any) -> None:
    """Prepare `room` for products with some rows of x, or of its transpose, each `depth` long."""
    words, ones, byte_ones, byte_places = room.words, room.ones, room.byte_ones, room.byte_places
    stride = _pack(x, transposed, depth, start, stop, room)
    sparse = crowded = end = 0
    for r in range(stop - start):
        place = end
        for word in range((depth + WORD - 1) // WORD):
            bits = np.int64(item(words, word * stride + r)) & (1 << min(WORD, depth - word * WORD)) - 1  # no padding
            for k in range(0, WORD, 8):
                byte = bits >> k & 255
                store(ones, place, (load(byte_places, 8 * byte) + (word * WORD + k)) * (STRIP * lanes(x)))
                place += item(byte_ones, byte)
        if place - end < CROWDED * depth:
            room.sparse[sparse], room.ends[sparse] = r, place
            sparse, end = sparse + 1, place
        else:
            room.crowded[crowded] = r
            crowded += 1
    room.counts[0], room.counts[1], room.counts[2] = sparse, crowded, stride


@inner
def binary_strip(room: Any, depth: int, W: Any, top: int, bias: Any, out: Any, start: int, left: int) -> None:
    """out[start + r] = bias + Σᵢ x[r, i]·W[top + i] for the rows that `room` is prepared for, from column `left` on."""
    words, ones, table, sums, width = room.words, room.ones, room.table, room.sums, STRIP * lanes(W)
    sparse, ends, crowded, stride, strip = room.sparse, room.ends, room.crowded, room.counts[2], W[top:]
    place = 0
    for k in range(room.counts[0]):
        y, end = load_strip(bias, left), item(ends, k)
        z = y - y
        while place + 1 < end:  # two running sums need not wait for each other
            y, z = y + load_strip(strip, item(ones, place)), z + load_strip(strip, item(ones, place + 1))
            place += 2
        if place < end:
            y, place = y + load_strip(strip, item(ones, place)), end
        store(out, (start + item(sparse, k), left), y + z)

    count, last = room.counts[1], (depth - 1) // WORD
    for word in range(last + 1 if count else 0):
        _tabulate(strip, word * WORD, depth, table)
        for k in range(count):
            y = load_strip(sums, k * width) if word else load_strip(bias, left)
            bits = np.int64(item(words, word * stride + item(crowded, k)))
            for group in range(WORD // 4):
                y += load_strip(table, (16 * group + (bits >> 4 * group & 15)) * width)
            if word < last:
                store(sums, k * width, y)
            else:
                store(out, (start + item(crowded, k), left), y)
