"""Say in words how an answer differs from the right one."""

import textwrap
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _numbers(value: Any) -> NDArray[np.float64] | None:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def brief(value: Any) -> str:
    """A value on one short line."""
    if isinstance(value, tuple):
        return f"({', '.join(brief(part) for part in value)})"
    if isinstance(value, np.ndarray) and value.ndim:
        text = np.array2string(value, precision=4, threshold=12, edgeitems=2, separator=", ")
        return f"{' '.join(text.split())} of shape {value.shape}"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return textwrap.shorten(str(value), 120)


def difference(got: Any, expected: Any, rtol: float, atol: float) -> str | None:
    """What is wrong with `got`, or None if it matches `expected`."""
    if isinstance(expected, tuple):
        parts = list(got) if isinstance(got, np.ndarray) and got.ndim else got
        if not isinstance(parts, tuple | list) or len(parts) != len(expected):
            return f"There should be {len(expected)} results, in a tuple."
        for i, pair in enumerate(zip(parts, expected, strict=True), 1):
            if problem := difference(pair[0], pair[1], rtol, atol):
                return f"Result {i} of {len(expected)}: {problem}"
        return None
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return f"The result should be a dict with the keys {brief(list(expected))}."
        for key in expected:
            if problem := difference(got[key], expected[key], rtol, atol):
                return f"At the key {key!r}: {problem}"
        return None
    if isinstance(expected, set | frozenset):
        return _set_difference(got, expected)
    if isinstance(expected, bool | np.bool_):
        if not isinstance(got, int | np.bool_ | np.integer):
            return "The answer should be True or False."
        return None if got == expected else f"It is not {bool(got)}."
    right, given = _numbers(expected), _numbers(got)
    if right is None:
        same = np.array_equal(np.asarray(got, dtype=object), np.asarray(expected, dtype=object))
        return None if same else f"It is not {brief(got)}."
    if given is None:
        return f"The result should be numbers, but it is {brief(got)} ({type(got).__name__})."
    with np.errstate(all="ignore"):
        return _array_difference(given, right, rtol, atol)


def _set_difference(got: Any, expected: set[Any] | frozenset[Any]) -> str | None:
    try:
        members = set(got)
    except TypeError:
        return f"The result should be a set, but it is a {type(got).__name__}."
    if extra := members - expected:
        return f"These do not belong: {brief(sorted(extra, key=str))}."
    return f"Members are missing: {len(expected - members)}." if members != expected else None


def _array_difference(got: NDArray[np.float64], right: NDArray[np.float64], rtol: float, atol: float) -> str | None:
    def matches(candidate: NDArray[np.float64]) -> bool:
        return candidate.shape == right.shape and np.allclose(candidate, right, rtol, atol)

    if matches(got):
        return None
    if got.ndim == 2 and matches(got.T):
        return "The result is transposed: swap its rows and columns."
    if got.shape != right.shape:
        wanted = f"have shape {right.shape}" if right.ndim else "be a single number"
        found = f"has shape {got.shape}" if got.ndim else "is a single number"
        return f"The result should {wanted}, but it {found}. Check the axis of each sum or mean."
    if (~np.isfinite(got) & np.isfinite(right)).any():
        return "The result has NaN or infinity. Look for an exp that overflows, or a log of 0."
    if matches(-got):
        return "The sign is wrong: the result is minus the right one."
    if ((right >= 0) & (right <= 1)).all() and matches(1 - got):
        return "The result is 1 minus the right one."
    if np.ptp(right) > 10 * atol:  # one value alone is always "off by a constant"
        factor, shift = (got * right).sum() / (right * right).sum(), (got - right).mean()
        if factor and matches(got / factor):
            return f"The result is {factor:.4g} times the right one: check sums against means."
        if matches(got - shift):
            return f"Every value is off by {shift:+.4g}: a term is missing, or one too many."
    elif right.ndim == 0 and abs(right) > 10 * atol:
        for times in (2, 3, 4):
            if matches(got / times) or matches(got * times):
                size = "large" if abs(got) > abs(right) else "small"
                return f"The result is too {size} by a factor of {times}."
    if right.ndim == 0:
        near = " It is close: keep more digits." if abs(got - right) < 5 * atol else ""
        return f"{got:g} is too {'high' if got > right else 'low'}.{near}"
    wrong = np.argwhere(~np.isclose(got, right, rtol, atol))
    return f"{len(wrong)} of {got.size} values are wrong, the first at index {wrong[0].tolist()}."
