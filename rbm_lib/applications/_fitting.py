"""What the applications share when they call `train`."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import checks
from ..data import Dataset
from ..model import RBM
from ..schedules import Linear
from ..state import Run
from ..training import train


def falling_rate(rate: float, rows: Dataset, epochs: int, batch_size: int) -> Linear:
    """A learning rate that is steady for the first half of the epochs, and falls to zero over the second."""
    end = checks.whole_number("epochs", epochs) * rows.batches_per_epoch(checks.whole_number("batch_size", batch_size))
    return Linear({end // 2: checks.number("learning_rate", rate), end: 0})


@contextmanager
def no_advice_to_resume() -> Iterator[None]:
    """After an interrupt, `train` says to pass it the run again. An application's user cannot, so hold that back."""
    if threading.current_thread() is not threading.main_thread():
        yield  # no interrupt reaches another thread, and all threads share the warning filters
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Interrupted after update")
        yield


def train_or_warn(start: RBM, data: Any, advice: str = "", /, **settings: Any) -> Run:
    """`train` for an application's `fit`, with a warning that suits its caller if it is interrupted."""
    with no_advice_to_resume():
        run = train(start, data, **settings)
    if run.interrupted:
        advice = advice or "Call fit again to start over."
        warnings.warn(f"Interrupted after update {run.update}: the model is partly trained. {advice}", stacklevel=3)
    return run
