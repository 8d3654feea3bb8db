"""How long a control takes from a move to its picture: python benchmarks/latency.py [NOTEBOOK ...]

It prints a row for each widget. With no argument it measures every notebook, and writes a summary to docs/latency.md.
Run it on a quiet machine. It needs Chromium on PATH.
"""

import argparse
import json
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import nbformat
from playwright.sync_api import Page, sync_playwright

from benchmarks.machine import processor
from rbm_lib.display import Text, explorables, widgets
from rbm_lib.display.scene import Positions, Scene
from tools import refresh
from tools.lab import CHROMIUM_FLAGS, find_chromium, running_lab, up_to_first_widget

START = refresh.ROOT / "notebooks" / "00_start_here.ipynb"
REPORT = refresh.ROOT / "docs" / "latency.md"
REPEATS = 5

TRAININGS = {
    "the defaults: 50,000 updates of CD-1": "",
    "both layers centered, λ = 0.0005": "centering=dd&decay=0.0005",
    "k = 10": "k=10",
    "Gaussian hidden units, λ = 0.005": "units=Gaussian&decay=0.005",
    "ReLU hidden units, λ = 0.005": "units=ReLU&decay=0.005",
    "500,000 updates": "updates=500000",
}
RUNS = {  # the explorable, its settings, and the button that starts it
    "the digit, at 100 Gibbs steps a second": ("digit", "", "Half a digit"),
    "the digit, at 1,000": ("digit", "speed=1000", "Half a digit"),
    "the Ising grid of 128 × 128, a sweep a frame": ("ising", "", "Run"),
}
UNTIL_TRAINED = """async button => {
    const [status, began] = [button.getRootNode().querySelector(".status"), performance.now()];
    button.click();
    do await new Promise(requestAnimationFrame); while (!status.textContent.includes("Trained here"));
    return (performance.now() - began) / 1000;
}"""
REDRAWS = """async status => {
    let [count, began] = [0, performance.now()];
    new MutationObserver(() => count++).observe(status, {childList: true});
    await new Promise(done => setTimeout(done, 2000));
    return 1000 * count / (performance.now() - began);
}"""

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


def in_kernel(notebook: Any, function: str) -> list[Row]:
    """Run a notebook, then one of this file's functions in its kernel."""
    call = f"__import__('runpy').run_path({__file__!r})[{function!r}]()"
    _, printed = refresh.execute(notebook, f"print(__import__('json').dumps({call}))")
    return [tuple(row) for row in json.loads(printed)]


def in_jupyterlab(chromium: str) -> list[Row]:
    """Chapter 0's widget under the mouse, timed by the browser's clock."""
    with (
        tempfile.TemporaryDirectory() as home,
        running_lab(Path(home), chromium) as lab,
        lab.open(START.name, up_to_first_widget(START)) as tab,
    ):
        tab.run_all()

        def move(to: float) -> float:
            with tab.redrawn():
                tab.move(tab.control("Learning rate"), to)
            if errors := tab.errors():
                raise RuntimeError(errors[0])
            return tab.latency()

        rows: list[Row] = []
        for trainer in ("PT", "CD"):
            with tab.redrawn():
                tab.move(tab.control("Trainer"), trainer)
            times = [(move(0.25), move(0.5))[1] for _ in range(REPEATS)]
            rows.append((f"30,000 updates of {trainer}", median(times), max(times)))
        return rows


def training_seconds(page: Page) -> float:
    """From pressing Train to the frame that draws the last update."""
    return float(page.get_by_role("button", name="Train").evaluate(UNTIL_TRAINED))


def frames_a_second(page: Page) -> float:
    """How often a running explorable redraws."""
    return float(page.locator(".status").evaluate(REDRAWS))


def in_the_page(chromium: str) -> tuple[list[Row], list[Row]]:
    """Each explorable alone in a page, opened from a folder: the playground's times, and the others' frame rates."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS).new_page()
        for name in ("playground", "digit", "ising"):
            Path(folder, f"{name}.html").write_text(f'<meta charset="utf-8">{explorables.page(name)}', "utf-8")

        def repeated(name: str, query: str, measure: Callable[[Page], float], press: str = "") -> list[float]:
            page.goto(f"{Path(folder, f'{name}.html').as_uri()}?{query}")
            page.wait_for_timeout(500)
            if press:
                page.get_by_role("button", name=press).click()
            return [measure(page) for _ in range(REPEATS)]

        times = {case: repeated("playground", query, training_seconds) for case, query in TRAININGS.items()}
        rates = {case: repeated(name, query, frames_a_second, press) for case, (name, query, press) in RUNS.items()}
        return (
            [(case, median(found), max(found)) for case, found in times.items()],
            [(case, round(median(found)), round(min(found))) for case, found in rates.items()],
        )


def table(header: Sequence[str | float], rows: Iterable[Row]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{x:.2f}" if isinstance(x, float) else str(x).replace("|", r"\|") for x in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def chapter(path: Path) -> str:
    """A notebook's number or letter: "12a" for 12a_experiments, and "B" for appendix_b_your_own_data."""
    label = path.stem.removeprefix("appendix_").partition("_")[0].removeprefix("0")
    return label.upper() if len(label) == 1 else label


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    chosen = [path.resolve() for path in parser.parse_args().notebooks]
    paths = chosen or sorted(START.parent.glob("*.ipynb"))
    parts = [
        "# Latency",
        "Seconds from releasing a control to the new picture, with the kernels already compiled. The aim is under 1 s\n"
        "at a widget's defaults, and under 3 s anywhere.",
        f"Measured by `python benchmarks/latency.py` on {processor()}, {os.cpu_count()} cores, "
        f"{platform.system()}, Python {platform.python_version()}.",
    ]
    if START in paths:
        chromium = find_chromium() or sys.exit("This benchmark needs Chromium or Chrome on PATH.")
        times, rates = in_the_page(chromium)
        parts += [
            "## Explorables",
            f"In headless Chromium with no GPU, {REPEATS} times each. The playground is timed from pressing Train to\n"
            "the frame that draws the last update. Its curve grows in the meantime.",
            table(["Playground", "Median", "Slowest"], times),
            "Frames drawn in a second. The browser offers at most 60.",
            table(["Explorable", "Median", "Slowest"], rates),
            "## A widget in JupyterLab",
            f"Chapter 0's, in the same browser, from releasing the mouse to the loaded image, {REPEATS} moves each.",
            table(["Position", "Median", "Slowest"], in_jupyterlab(chromium)),
        ]
    rows: list[Row] = []
    for path in paths:
        print(f"Timing {path.name}", file=sys.stderr)
        rows += [(chapter(path), *row) for row in in_kernel(nbformat.read(path, as_version=4), "time_widgets")]
    header = ["Ch.", "Widget", "Defaults", "Slowest extreme", "Where"]
    print(table(header, rows), end="\n\n")
    defaults, extremes = ([float(row[place]) for row in rows] for place in (2, 3))
    slow = [row for row, usual, worst in zip(rows, defaults, extremes, strict=True) if usual >= 1 or worst >= 3]
    parts += [
        "## Every widget",
        f"Timed in the kernel: the median of {REPEATS} moves at the defaults, and the slowest of the extremes.",
        table(
            [f"{len(rows)} widgets", "Median", "Slowest", "Under 1 s"],
            [
                (name, median(x), max(x), sum(seconds < 1 for seconds in x))
                for name, x in {"At the defaults": defaults, "At the slowest extreme": extremes}.items()
                if x
            ],
        ),
        *(["These miss the aim.", table(header, slow)] if slow else ["None misses the aim."]),
    ]
    report = "\n\n".join(parts) + "\n"
    print(report)
    if not chosen:
        REPORT.write_text(report, encoding="utf-8")


if __name__ == "__main__":
    main()
