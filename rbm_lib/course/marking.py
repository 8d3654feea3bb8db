"""Assertions for the assignments' tests. Each fails with the hint that it is given; nbgrader counts the marks.

The statistical ones look only at the distribution of independent draws, so any generator and any order of draws passes.
"""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np
from scipy import stats

FALSE_ALARM = 1e-9
"""The chance that one statistical assertion fails a right answer."""

LIBRARIES = ("rbm_lib", "sklearn")


def require(holds: Any, hint: str) -> None:
    """Fail unless `holds` is true, or true everywhere."""
    if not np.all(holds):
        raise AssertionError(hint)


def numbers(got: Any, shape: tuple[int, ...]) -> np.ndarray:
    """An answer as finite floats of this shape."""
    require(got is not None, "The answer is None. Is a `return` missing?")
    try:
        found = np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        raise AssertionError(f"The answer should be numbers of shape {shape}, but it is {got!r:.200}.") from None
    require(found.shape == shape, f"The answer should have the shape {shape}, but it has {found.shape}.")
    require(np.isfinite(found), "The answer holds NaN or infinity. Did an exp overflow, or was a logarithm given 0?")
    return found


def close(got: Any, wanted: Any, hint: str, within: float = 1e-6) -> None:
    """Fail unless each number differs from the wanted one by at most `within`. The message does not give that away."""
    found = numbers(got, np.shape(wanted))
    require(abs(found - wanted) <= within, f"{hint}\nYou gave {np.array2string(found, precision=4, threshold=12)}.")


def follows(draws: Any, p: np.ndarray, hint: str) -> None:
    """Fail unless independent `draws` could come from the table `p`, by an exact binomial test of each entry.

    `p` has an axis for each column of `draws`, whose values are places along that axis.
    """
    found = numbers(draws, (*np.shape(draws)[:1], p.ndim))
    require(len(found), "There are no draws.")
    require((found % 1 == 0) & (found >= 0) & (found < p.shape), f"Each draw should be whole numbers below {p.shape}.")
    counts = np.bincount(np.ravel_multi_index(tuple(found.astype(int).T), p.shape), minlength=p.size)
    chances(counts, len(found), p.ravel(), hint)


def chances(counts: Any, trials: int, p: Any, hint: str) -> None:
    """Fail unless each of the `counts` could be the successes in so many independent `trials` with its chance `p`."""
    found, law = numbers(counts, np.shape(p)), stats.binom(trials, np.clip(p, 0, 1))
    tail = np.minimum(law.cdf(found.round()), law.sf(found.round() - 1))
    require(tail > FALSE_ALARM / (2 * found.size), hint)


def averages(got: Any, mean: Any, error: Any, hint: str) -> None:
    """Fail unless each average lies near its `mean`. It is of many independent terms, with this standard `error`."""
    found = numbers(got, np.shape(mean))
    require(abs(found - mean) <= stats.norm.isf(FALSE_ALARM / (2 * found.size)) * np.asarray(error) + 1e-9, hint)


def _arrays_in(x: Any) -> list[np.ndarray]:
    if isinstance(x, tuple | list):
        return [array for part in x for array in _arrays_in(part)]
    return [x] if isinstance(x, np.ndarray) else []


def own_work(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a student's function, and fail if it calls the course's library or scikit-learn, or changes an argument.

    The watching slows Python down several times, so give it a small case.
    """
    called: list[str] = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        module = str(frame.f_globals.get("__name__"))
        if event == "call" and module.partition(".")[0] in LIBRARIES and module != __name__:
            called.append(f"{module}.{frame.f_code.co_name}")

    arrays = [(x, x.copy()) for x in _arrays_in(arguments)]
    before = sys.getprofile()
    sys.setprofile(watch)
    try:
        result = function(*arguments)
    finally:
        sys.setprofile(before)
    require(not called, f"Write this yourself, with NumPy and SciPy. Your answer calls {''.join(called[:1])}.")
    unchanged = [np.array_equal(*pair, equal_nan=True) for pair in arrays]
    require(unchanged, "Your function changed an argument. Copy it first.")
    return result
