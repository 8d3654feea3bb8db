"""The curves that a run records. Recording only reads the run, so it never changes what is learned."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from .. import likelihood, stopping
from ..state import Run
from .data import Dataset, Table
from .inputs import check_data

RECORDS = 100
CHEAP = 200_000
"""The exact likelihood is recorded unasked if it takes no more cumulants than this."""


Stop: TypeAlias = Callable[[Run], Any]


class Recorder:
    """Records a run at its start, at every multiple of `record_every`, and at `end`, and each time asks `stop`."""

    def __init__(self, run: Run, data: Dataset, end: int, stop: Stop | None = None) -> None:
        if stop is not None and (isinstance(stop, type) or not callable(stop)):
            raise TypeError(f"stop is a function of the run, or a rule such as EarlyStopping(held_out), not {stop!r}.")
        self.monitors: dict[str, Callable[[Run], Any]] = {"update": lambda run: run.update}
        if "log_likelihood" not in run.settings.monitors and _wants_likelihood(run, data):
            assert isinstance(data, Table)
            measure = likelihood.tracker(run.model, data.table, run.settings.kernels)
            self.monitors["log_likelihood"] = lambda run: measure(run.model)
        self.monitors |= run.settings.monitors
        self.stop, self.rule = stop, stop if isinstance(stop, stopping.EarlyStopping) else None
        if self.rule:
            self.monitors[stopping.CURVE] = self.rule.measure

        # A call that finishes another keeps to that one's records, so that it stops where that one would have.
        first = run.planned[0] if run.remaining and end == run.planned[1] else run.update
        self.every, self.planned = run.settings.record_every or max(1, -(-(end - first) // RECORDS)), (first, end)
        self.next_record = run.update if first == run.update else min(end, -(-run.update // self.every) * self.every)
        records = [dict(zip(run.history, row, strict=True)) for row in zip(*run.history.values(), strict=True)]
        self.records = [record for record in records if record["update"] <= run.update]
        if self.records and self.records[-1]["update"] == run.update < self.next_record:
            self.records.pop()
        self.shapes = {name: np.shape(curve)[1:] for name, curve in run.history.items()}
        self.curves = _Curves()

    def begin(self, run: Run) -> Run:
        """The run, ready for this call's first record."""
        return run.replace(planned=self.planned, interrupted=False, best=run.best if self.rule else None)

    def record(self, run: Run) -> Run:
        """Record the run if that is due. If `stop` says so, the run that comes back has no updates remaining."""
        if run.update != self.next_record:
            return run
        is_watched = len(self.monitors) > 1 or self.stop is not None  # the update's number needs no arrays
        seen = run.to("numpy") if is_watched and run.settings.backend != "numpy" else run
        self._measure(seen, self.monitors)
        self.next_record = min(self.planned[1], (run.update // self.every + 1) * self.every)
        if self.stop is None:
            return run
        seen = self.so_far(seen)
        if self.rule:
            run = run.replace(best=self.rule.best(seen))
        return run.replace(planned=(self.planned[0], run.update)) if self.stop(seen) else run

    def so_far(self, run: Run) -> Run:
        """The run with its history. A curve is NaN where its monitor was not there, or failed."""
        return run.replace(history=self.curves.of(self.records))

    def finish(self, run: Run) -> Run:
        """The run in NumPy arrays, with a last record. One that ends under `EarlyStopping` gives way to its best."""
        run = run.to("numpy")
        try:
            for name in self.monitors:
                with suppress(Exception):  # this last record must not cost the run, nor hide what stopped it
                    self._measure(run, [name])
        except KeyboardInterrupt:
            run = run.replace(interrupted=True)
        if run.best and not run.remaining:
            best = run.best.update
            kept = {name: getattr(run, name) for name in ("settings", "awaited", "interrupted")}
            run = run.best.replace(planned=(min(self.planned[0], best), best), **kept)
        return run.replace(history={name: curve.copy() for name, curve in self.curves.of(self.records).items()})

    def _measure(self, run: Run, names: Iterable[str]) -> None:
        if not self.records or self.records[-1]["update"] != run.update:
            self.records.append({})
        try:
            record = self.records[-1]
            record |= {name: self._read(name, run) for name in names if name not in record}
        finally:
            if not self.records[-1]:
                self.records.pop()

    def _read(self, name: str, run: Run) -> np.ndarray:
        """A monitor's value. One that cannot join its curve is refused now, and not when all the training is done."""
        x = np.array(self.monitors[name](run))
        if x.shape != self.shapes.setdefault(name, x.shape):
            raise ValueError(
                f"The monitor {name!r} gave shape {self.shapes[name]} before, and {x.shape} at update {run.update}. "
                "Return a number, or an array whose shape never changes."
            )
        return x


class _Curves:
    """Records as arrays. These double as they fill, so that reading them after every record stays cheap."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self.count = 0

    def of(self, records: list[dict[str, Any]]) -> dict[str, np.ndarray]:
        """The curves of these records, of which all but the last may have been seen before."""
        for place in range(max(0, self.count - 1), len(records)):
            for name in self.arrays | records[place]:
                x = np.asarray(records[place].get(name, np.nan))
                curve = self.arrays.get(name)
                if curve is None:
                    curve = np.full((place, *x.shape), np.nan) if place else np.empty((0, *x.shape), x.dtype)
                if x.dtype != curve.dtype:
                    curve = curve.astype(np.result_type(curve.dtype, x.dtype), copy=False)
                if place >= len(curve):
                    curve = np.resize(curve, (max(2 * place, len(records)), *curve.shape[1:]))
                curve[place, ...], self.arrays[name] = x, curve
        self.count = len(records)
        return {name: curve[: self.count] for name, curve in self.arrays.items()}


def _wants_likelihood(run: Run, data: Dataset) -> bool:
    model, asked = run.model, run.settings.likelihood
    if not (isinstance(data, Table) if asked is None else asked):
        return False
    if not isinstance(data, Table):
        raise ValueError("likelihood=True needs a plain table of data. Record your own measure with monitors=.")
    try:
        summed = likelihood.summed_side(model)
        if not asked and (summed.visible.count_states() * summed.hidden.n + data.table.size) > CHEAP:
            return False
        check_data(model.visible, data.table, states=True)
    except ValueError:
        if asked:
            raise
        return False
    return True
