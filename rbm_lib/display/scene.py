"""A drawing function with its canvas and controls: all of a widget that needs no browser."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rbm_lib import DivergenceError
from rbm_lib.display import style
from rbm_lib.display.canvas import Canvas, drawing
from rbm_lib.display.controls import Control

TRAIL_OPACITY = (0.75, 0.45, 0.3, 0.2)  # of the earlier curves, latest first

Positions = dict[str, Any]


@dataclass(frozen=True)
class Frame:
    """One drawing. Without a picture, the caption says why there is none."""

    png: bytes | None
    caption: str


class Scene:
    """Calls `draw(axes, **settings)` for any positions of the controls."""

    def __init__(
        self,
        draw: Callable[..., str | None],
        canvas: Canvas,
        controls: Mapping[str, Control],
        trail: bool = False,
    ) -> None:
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise TypeError(f"{name}={control!r} is not a control: use Slider, Choice, Toggle, Subset or Text.")
        self.draw, self.canvas, self.controls, self.trail = draw, canvas, dict(controls), trail
        self.earlier: deque[tuple[Positions, list[Any]]] = deque(maxlen=len(TRAIL_OPACITY) + 1)

    def start(self) -> Positions:
        """Where the controls stand at first."""
        return {name: control.start for name, control in self.controls.items()}

    def extremes(self) -> list[Positions]:
        """Each control at each of its extremes, with the others where they start."""
        return [
            self.start() | {name: position}
            for name, control in self.controls.items()
            for position in control.extremes()
            if position != control.start
        ]

    def describe(self, positions: Positions, unlike: Positions | None = None) -> str:
        """The positions in words; with `unlike`, only those that differ from it."""
        return "; ".join(
            f"{control.label} = {control.name(positions[name])}"
            for name, control in self.controls.items()
            if unlike is None or positions[name] != unlike[name]
        )

    def trail_key(self) -> str:
        """How the settings of the darkest grey curve differ from those of the latest drawing."""
        if len(self.earlier) < 2:
            return ""
        (latest, _), (previous, _), *_ = self.earlier
        return f"Darkest grey curve: {self.describe(previous, unlike=latest) or 'the same settings'}"

    def render(self, positions: Positions) -> Frame:
        """Draw afresh. Training that diverges is an outcome; any other error is raised."""
        settings = {name: self.controls[name].value(at) for name, at in positions.items()}
        with drawing:
            self.canvas.wipe()
            try:
                caption = self.draw(self.canvas.axes, **settings)
            except DivergenceError as error:
                return Frame(None, str(error))
            if not isinstance(caption, str | None):
                raise TypeError("A widget's function must return its caption as a str, or None.")
            if self.trail:
                self._draw_trail(positions)
            return Frame(self.canvas.png(), caption or "")

    def _draw_trail(self, positions: Positions) -> None:
        ax = self.canvas.panels[0]
        curves = [line.get_xydata() for line in ax.lines if line.get_transform() is ax.transData]
        ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())  # earlier curves must not move the axes
        for (_, old_curves), opacity in zip(self.earlier, TRAIL_OPACITY, strict=False):
            for xy in old_curves:
                ax.plot(*xy.T, color=style.GREY, alpha=opacity, linewidth=1.1, zorder=1.5)
        self.earlier.appendleft((positions, curves))
