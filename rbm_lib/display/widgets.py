"""`live` turns a plain drawing function into a widget.

The controls, the list of their settings, the picture and the caption are four separate outputs. The
last three are updated in place, so a saved notebook keeps them, in agreement, when its widgets are gone.
"""

import html
import os
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as ipw
from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from rbm_lib.display import style
from rbm_lib.display.canvas import GAP, MARGINS, Canvas, Output
from rbm_lib.display.controls import Control
from rbm_lib.display.scene import Frame, Positions, Scene
from rbm_lib.display.trail import GREYS
from rbm_lib.support import progress

WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
BUSY = "Working …"
FAILED = "The widget's function raised"
INVITATION = "Stored result. To move the controls, run the whole notebook (Run All):"
CELLS_RUNNING = "Cells are running. A move may have to wait until they finish."
NO_PICTURE = "No picture at this setting. Move a control to try another."

active: list["Widget"] = []  # the widgets now open in this kernel, oldest first


def _paragraph(text: str, css: str = "") -> Output:
    body = html.escape(text, quote=False).replace("\n", "<br>")
    markup = f'<p class="mathjax_ignore" style="max-width: 56em; margin: 0; {css}">{body}</p>'
    return Output({"text/plain": text, "text/html": markup})


def _small(text: str) -> str:
    css = "line-height: 1.3; font-size: 0.92em; opacity: 0.75"
    return f'<div style="{css}">{html.escape(text)}</div>'


def _key(frame: Frame) -> str:
    """A stroke of each grey, on white as in the picture, beside the settings that drew it."""
    stroke = "display: inline-block; width: 1.6em; height: 3px; vertical-align: middle; border: 5px solid white"
    entries = (
        f'<span style="display: inline-block; margin-right: 1em"><span style="{stroke}; background: {grey}"></span> '
        f"{html.escape(settings)}</span>"
        for grey, settings in zip(GREYS, frame.key, strict=False)
    )
    return f'<div class="rbm-key" style="line-height: 1.3; font-size: 0.92em">{" ".join(entries)}</div>'


def _view(widget: ipw.Widget) -> dict[str, Any]:
    return {WIDGET_MIME: {"model_id": widget.model_id, "version_major": 2, "version_minor": 0}}


def _close(widget: ipw.Widget) -> None:
    """Close a widget with its parts, each of which ipywidgets would otherwise keep for ever."""
    parts = [getattr(widget, "layout", None), getattr(widget, "style", None)]
    for part in [*getattr(widget, "children", ()), *parts]:
        if isinstance(part, ipw.Widget):
            _close(part)
    widget.close()


def _redraws_on_a_thread() -> bool:
    """Colab is reported to drop what a thread displays, so there a move is drawn by the callback that hears of it."""
    choice = os.environ.get("RBM_REDRAW") or ("callback" if "google.colab" in sys.modules else "thread")
    if choice not in ("thread", "callback"):
        raise ValueError(f"The environment has RBM_REDRAW={choice}. Set it to thread or callback, or leave it unset.")
    return choice == "thread"


class Widget:
    """A scene on screen. Where it can, it redraws on a thread, so that a newer move can cancel an older one."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.positions = scene.start()
        self.frame = Frame(None, "")
        self.cell: tuple[Any, int] = (None, 0)
        self._settings, self._picture, self._caption = DisplayHandle(), DisplayHandle(), DisplayHandle()
        self._threaded = _redraws_on_a_thread()
        self._state = threading.Condition()  # guards the four attributes below, and `positions`
        self._moves = 0
        self._drawing = False
        self._forget_trail = False
        self._closed = False

        self.inputs = {name: control.build(partial(self.move, name)) for name, control in scene.controls.items()}
        self.status = ipw.HTML().add_class("rbm-status")
        self.notice = ipw.HTML().add_class("rbm-notice")
        self.trail_key = ipw.HTML(layout={"flex": "1 1 0"})
        self.status.layout.min_width = "7em"
        footer = [self.status, self.notice, self.trail_key]
        if scene.trail:
            clear = ipw.Button(description="Clear earlier curves", layout={"width": "auto", "flex": "none"})
            clear.on_click(lambda _: self.clear_trail())
            footer.insert(0, clear)
        rows = [self._row(control, self.inputs[name]) for name, control in scene.controls.items()]
        self.box = ipw.VBox([*rows, ipw.HBox(footer, layout={"min_height": "36px", "align_items": "center"})])
        self.box.add_class("rbm-widget")
        # Shown in place of the list of settings while the controls work. An output of their own lets that list change
        # without the controls being built again, which would take the keyboard's focus from them.
        self._blank = ipw.Box(layout={"display": "none"})

    @staticmethod
    def _row(control: Control, widget: ipw.Widget) -> ipw.HBox:
        label = f'<div class="rbm-label" style="line-height: 1.3">{html.escape(control.label)}</div>'
        parts = [ipw.HTML(label, layout={"flex": "0 0 11em"}), widget]
        fills_the_row = not control.help and not isinstance(widget, ipw.SelectionSlider)
        widget.layout.flex = "1 1 30em" if fills_the_row else "0 0 30em"
        if control.help:
            parts.append(ipw.HTML(_small(control.help), layout={"flex": "1 1 14em"}))
        return ipw.HBox(
            parts, layout={"flex_flow": "row wrap", "align_items": "center", "margin": "0 0 3px 0"}
        ).add_class("rbm-control")

    def open(self) -> None:
        """Show the controls and draw once. This is no callback, so an error fails the cell."""
        self._say(BUSY)
        display(Output(_view(self.box)), raw=True)
        try:
            with progress.on_notice(self._say):
                frame = self.scene.render(self.scene.start())
        finally:
            self._say("")
        self._show(frame, self.scene.start(), update=False)
        if frame.png:
            self.scene.canvas.export(f"Settings: {self.scene.describe(self.scene.start())}. {frame.caption}")

    def move(self, name: str, position: Any) -> None:
        """Set one control, and redraw. With a thread to do that, it returns at once."""
        with self._state:
            self.positions[name] = position
        self._wake()

    def clear_trail(self) -> None:
        """Redraw without the earlier curves."""
        with self._state:
            self._forget_trail = True
        self._wake()

    def wait(self) -> None:
        """Block until the picture shows the last move."""
        with self._state:
            self._state.wait_for(lambda: not self._drawing)

    def close(self) -> None:
        """Stop drawing, and take the controls off the screen."""
        with self._state:
            self._closed = True
            self._moves += 1
        _close(self.box)
        _close(self._blank)
        if self in active:
            active.remove(self)

    def _wake(self) -> None:
        with self._state:
            self._moves += 1
            if self._drawing or self._closed:
                return
            self._drawing = True
        if self._threaded:
            threading.Thread(target=self._catch_up, daemon=True).start()
        else:
            self._catch_up()

    def _catch_up(self) -> None:
        drawn = None
        while True:
            with self._state:
                if drawn == self._moves or self._closed:
                    self._say("")
                    self._drawing = False
                    self._state.notify_all()
                    return
                drawn, positions = self._moves, dict(self.positions)
                if self._forget_trail:
                    self.scene.earlier.clear()
                    self._forget_trail = False
            self._redraw(drawn, positions)

    def _redraw(self, move: int, positions: dict[str, Any]) -> None:
        self._say(BUSY)
        try:
            with progress.cancel_when(lambda: self._moves != move), progress.on_notice(self._say):
                frame = self.scene.render(positions)
        except progress.Cancelled:
            return
        except KeyboardInterrupt:
            frame = Frame(None, "The drawing was interrupted.")
        except Exception as error:  # nothing above a thread or a callback could report it
            frame = Frame(None, f"{FAILED} {type(error).__name__}: {error}")
        if self._moves == move:
            self._show(frame, positions, update=True)

    def _say(self, text: str) -> None:
        self.status.value = f"<b>{html.escape(text)}</b>" if text else ""

    def _listing(self, frame: Frame, positions: Positions) -> Output:
        lines = [INVITATION]
        for name, control in self.scene.controls.items():
            lines += [f"  {control.label} = {control.name(positions[name])}"]
            lines += [f"      {control.help}"] if control.help else []
        if frame.key:
            lines += ["Grey curves, darkest first:", *(f"  {settings}" for settings in frame.key)]
        return Output(_view(self._blank) | {"text/plain": "\n".join(lines)})

    def _show(self, frame: Frame, positions: Positions, update: bool) -> None:
        self.frame = frame
        self.trail_key.value = _key(frame)
        if frame.png is None:
            alarm = f"border-left: 4px solid {style.RED}; padding: 1em"
            picture: dict[str, Any] = {"obj": _paragraph(frame.caption, alarm)}
            caption = NO_PICTURE
        else:
            picture, caption = self.scene.canvas.output(frame.png), frame.caption
        for handle, output in [
            (self._settings, {"obj": self._listing(frame, positions)}),
            (self._picture, picture),
            (self._caption, {"obj": _paragraph(caption)}),
        ]:
            (handle.update if update else handle.display)(**output, raw=True)


def _cell_begins(*_: Any) -> None:
    """A busy kernel does not hear of moves, so the notice goes up beforehand."""
    for widget in active:
        widget.notice.value = _small(CELLS_RUNNING)


def _cell_ends(*_: Any) -> None:
    for widget in active:
        widget.notice.value = ""


def _watch_cells() -> None:
    shell: Any = get_ipython()
    for event, callback in [("pre_run_cell", _cell_begins), ("post_run_cell", _cell_ends)]:
        if hasattr(shell, "events") and callback not in shell.events.callbacks[event]:
            shell.events.register(event, callback)


def _running_cell(draw: Callable[..., Any]) -> tuple[Any, int]:
    """Which cell is running, and which run of it this is. Without cell ids, `draw` stands in."""
    shell: Any = get_ipython()
    request = shell.get_parent() if hasattr(shell, "get_parent") else {}
    cell = request.get("metadata", {}).get("cellId") or getattr(draw, "__qualname__", draw)
    return cell, getattr(shell, "execution_count", 0)


def live(
    draw: Callable[..., str | None],
    /,
    *,
    alt: str,
    panels: int | Sequence[float] = 1,
    rows: int = 1,
    size: tuple[float, float] | None = None,
    gap: float = GAP,
    margins: tuple[float, float, float, float] = MARGINS,
    trail: bool = False,
    **controls: Control,
) -> None:
    """Show controls and a picture, and call `draw(axes, **settings)` again after every move.

    `draw` draws on the axes that it is handed and returns a caption. Each further keyword names
    one of its arguments and gives the control that sets it. With `trail`, the curves of the first
    panel stay behind faintly. The other arguments are those of `figure`.

    When the environment has RBM_TEST=1, each control's extremes are drawn too, unseen, so that an
    error at any of them fails the cell. With RBM_TEST_VIEW=1 as well, so does a curve wholly outside its axes.

    With RBM_REDRAW=callback, which is the default on Colab, moves are drawn without a thread, each to
    its end. A plain script gets the starting picture, as from `figure`.
    """
    layout: dict[str, Any] = {"alt": alt, "panels": panels, "rows": rows, "size": size, "gap": gap, "margins": margins}
    for name, value in (layout | {"trail": trail}).items():
        if isinstance(value, Control):
            raise TypeError(
                f"{name} is an argument of live itself. Give the control, and draw's argument, another name."
            )
    scene = Scene(draw, Canvas(**layout), controls, trail)
    testing = os.environ.get("RBM_TEST") == "1"
    testing_view = testing and os.environ.get("RBM_TEST_VIEW") == "1"
    for positions in scene.extremes() if testing else ():
        frame = scene.render_alone(positions)
        if testing_view:
            scene.check_in_view(frame, positions)

    _watch_cells()
    widget = Widget(scene)
    widget.cell = cell, run = _running_cell(draw)
    for old in [old for old in active if old.cell[0] == cell and old.cell[1] != run]:
        old.close()
    active.append(widget)
    try:
        widget.open()
        if testing_view:
            scene.check_in_view(widget.frame, scene.start())
    except BaseException:
        widget.close()
        raise
