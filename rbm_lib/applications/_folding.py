"""Weights that cannot be negative: the loop trains a signed matrix, and all else sees its absolute values."""

from dataclasses import dataclass, replace
from typing import Any

from ..backends import Array, Arrays, namespace
from ..backends.random import Stream
from ..gradients import Gradient
from ..model import RBM
from ..penalties import Penalty
from ..state import Run
from ..stopping import EarlyStopping
from ..support.data import Dataset
from ._fitting import prepared


def folded(run: Run) -> Run:
    return run.replace(model=run.model.replace({"weights": abs(run.model.weights)}))


def settings_for(start: RBM, rows: Dataset, settings: dict[str, Any]) -> dict[str, Any]:
    """The gradient, penalties, monitors and `stop` among these settings, made to act on the absolute values."""
    given = prepared(start, rows, settings).settings  # checked while they are still the caller's own

    def gradient(run: Run, batch: Any, random: Stream) -> Gradient:
        found = given.gradient(folded(run), batch, random)
        return found._replace(parameters=_unfolded(found.parameters, run.model.weights))

    return {
        "gradient": gradient,
        "penalties": [_Folded(penalty.strength, penalty) for penalty in given.penalties],
        "monitors": {name: lambda run, f=f: f(folded(run)) for name, f in given.monitors.items()},
        "stop": _folded_stop(settings.get("stop")),
    }


def _folded_stop(stop: Any) -> Any:
    """Anything that the loop will refuse is left as it is."""
    if isinstance(stop, EarlyStopping):
        return replace(stop, score=_folded_stop(stop.score))
    return (lambda run: stop(folded(run))) if callable(stop) and not isinstance(stop, type) else stop


@dataclass(frozen=True)
class _Folded(Penalty):
    penalty: Penalty

    def apply(self, W: Array, gradient: Gradient, memory: Arrays) -> tuple[Arrays, Arrays]:
        pull, memory = self.penalty.apply(abs(W), gradient, memory)
        return _unfolded(pull, W), memory


def _unfolded(gradient: Arrays, W: Array) -> Arrays:
    """The chain rule: a gradient in |W| as one in W."""
    return {name: x * namespace(W).sign(W) if name == "weights" else x for name, x in gradient.items()}
