"""How long a widget takes from a move to its picture: python benchmarks/latency.py [NOTEBOOK ...]

With no argument it measures every notebook and writes docs/latency.md; otherwise it only prints.
Run it on a quiet machine. It needs Chromium on PATH.
"""

import argparse
import itertools
import json
import os
import platform
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import nbformat

from rbm_lib.display import Text, widgets
from rbm_lib.display.scene import Positions, Scene
from tools import refresh
from tools.lab import find_chromium, running_lab, up_to_first_widget

PLAYGROUND = refresh.ROOT / "notebooks" / "00_start_here.ipynb"
REPORT = refresh.ROOT / "docs" / "latency.md"
REPEATS = 5

Row = tuple[str | float, ...]


def seconds(widget: widgets.Widget, positions: Positions) -> float:
    """From the kernel's hearing of a move to its having sent the picture."""
    widget.positions |= positions
    began = time.perf_counter()
    widget.move(*next(iter(positions.items())))
    widget.wait()
    if widget.frame.caption.startswith(widgets.FAILED):
        raise RuntimeError(widget.frame.caption)
    return time.perf_counter() - began


def warm_seconds(widget: widgets.Widget, positions: Positions) -> float:
    """The second of two moves, since the first may compile."""
    seconds(widget, positions)
    return seconds(widget, positions)


def in_words(scene: Scene, positions: Positions) -> str:
    """How an extreme differs from the defaults. A text box's extremes are test strings, which tell a reader nothing."""
    for name, control in scene.controls.items():
        if isinstance(control, Text) and positions[name] != control.start:
            return f"{control.label} = {'a few characters' if positions[name] else 'empty'}"
    return scene.describe(positions, scene.start())


def time_widgets() -> list[Row]:
    """Runs in a notebook's kernel: each widget at its defaults, and at the slowest of its extremes."""
    rows: list[Row] = []
    for widget in widgets.active:
        scene = widget.scene
        default = median(seconds(widget, scene.start()) for _ in range(REPEATS))
        worst, where = max((warm_seconds(widget, at), in_words(scene, at)) for at in scene.extremes())
        rows.append((getattr(scene.draw, "__name__", "widget").replace("_", " "), default, worst, where))
    return rows


def time_playground() -> list[Row]:
    """Runs in the playground's kernel: every combination of k, units and trainer, with centering on."""
    widget = widgets.active[0]
    controls, start = widget.scene.controls, widget.scene.start()
    start["centering"] = controls["centering"].names.index("aa")
    rows: list[Row] = []
    for units, trainer in itertools.product(*(range(len(controls[name].names)) for name in ("units", "trainer"))):
        positions = [start | {"units": units, "trainer": trainer, "k": k} for k in range(len(controls["k"].names))]
        seconds(widget, positions[0])  # may compile
        name = f"{controls['units'].name(units)}, {controls['trainer'].name(trainer)}"
        rows.append((name, *(seconds(widget, at) for at in positions)))
    return [("Hidden units, trainer", *(f"k = {k}" for k in controls["k"].names)), *rows]


def in_kernel(notebook: Any, function: str) -> list[Row]:
    """Run a notebook, then one of this file's functions in its kernel."""
    call = f"__import__('runpy').run_path({__file__!r})[{function!r}]()"
    _, printed = refresh.execute(notebook, f"print(__import__('json').dumps({call}))")
    return [tuple(row) for row in json.loads(printed)]


def in_browser(chromium: str) -> list[Row]:
    """The playground under the mouse, timed by the browser's clock."""
    with (
        tempfile.TemporaryDirectory() as home,
        running_lab(Path(home), chromium) as lab,
        lab.open(PLAYGROUND.name, up_to_first_widget(PLAYGROUND)) as tab,
    ):
        tab.run_all()

        def move(label: str, to: float | str) -> float:
            with tab.redrawn():
                tab.move(tab.control(label), to)
            if errors := tab.errors():
                raise RuntimeError(errors[0])
            return tab.latency()

        def there_and_back(name: str, label: str, away: float | str, back: float | str) -> Row:
            times = [(move(label, away), move(label, back))[1] for _ in range(REPEATS)]
            return name, median(times), max(times)

        rows = [there_and_back("the defaults: 50,000 updates of CD-1", "Weight decay", 0.25, 0.0)]
        move("Gibbs steps", 1.0)
        rows.append(there_and_back("CD, k = 20", "Weight decay", 0.25, 0.0))
        move("Trainer", "PT")
        move("Hidden units", "ReLU")
        rows.append(there_and_back("PT, k = 20, ReLU units", "Weight decay", 0.25, 0.0))
        return rows


def table(header: Sequence[str | float], rows: Iterable[Row]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{x:.2f}" if isinstance(x, float) else str(x).replace("|", r"\|") for x in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def chapter(path: Path) -> str:
    """A notebook's number or letter: "12a" for 12a_experiments, and "B" for appendix_b_your_own_data."""
    label = path.stem.removeprefix("appendix_").partition("_")[0].removeprefix("0")
    return label.upper() if len(label) == 1 else label


def processor() -> str:
    """The processor's name, where the system gives it."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    chosen = [path.resolve() for path in parser.parse_args().notebooks]
    paths = chosen or sorted(PLAYGROUND.parent.glob("*.ipynb"))
    parts = [
        "# Widget latency",
        "Seconds from releasing a control to the new picture, with the kernels already compiled. The aim is under 1 s\n"
        "at a widget's defaults, and under 3 s anywhere.",
        f"Measured by `python benchmarks/latency.py` on {processor()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}.",
    ]
    if PLAYGROUND in paths:
        chromium = find_chromium() or sys.exit("This benchmark needs Chromium or Chrome on PATH.")
        header, *grid = in_kernel(up_to_first_widget(PLAYGROUND), "time_playground")
        parts += [
            "## The playground in a browser",
            f"JupyterLab in headless Chromium, from releasing the mouse to the loaded image, {REPEATS} moves each.",
            table(["Position", "Median", "Slowest"], in_browser(chromium)),
            "## The playground's costly positions",
            "Timed in the kernel, from hearing of the move to sending the picture, once each, with centering `aa`.\n"
            "Costly positions run fewer updates, and their captions say so. Noisy ReLU has no PT: that row only draws.",
            table(header, grid),
        ]
    rows: list[Row] = []
    for path in paths:
        print(f"Timing {path.name}", file=sys.stderr)
        rows += [(chapter(path), *row) for row in in_kernel(nbformat.read(path, as_version=4), "time_widgets")]
    parts += [
        "## Every widget",
        f"Timed in the kernel: the median of {REPEATS} moves at the defaults, and the slowest of the extremes.",
        table(["Ch.", "Widget", "Defaults", "Slowest extreme", "Where"], rows),
    ]
    report = "\n\n".join(parts) + "\n"
    print(report)
    if not chosen:
        REPORT.write_text(report, encoding="utf-8")


if __name__ == "__main__":
    main()
