"""The frames' cache, in build/frames of the notebook's checkout. Each widget has a folder, named for what drew it."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from rbm_lib.display.widgets import INVITATION
from tools.refresh import REPEATABLE

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ["rbm_lib/**/*.py", "data/**/*.npz", "tools/frames/drawing.py", "tools/frames/dials.py"]
MANIFEST = "widget.json"  # written last, so that it marks a folder as complete


def stored_widgets(notebook: Any) -> Iterator[tuple[Any, Any]]:
    """The cell of each widget, and the output that lists its settings. Its picture and caption follow that."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("data", {}).get("text/plain", "").startswith(INVITATION):
                yield cell, output


def folders(path: Path) -> list[Path]:
    """Where each widget's frames belong. A name changes with the library, its data, and the code up to the widget."""
    digest = hashlib.sha256(f"{version('matplotlib')} {version('numpy')}".encode())
    for file in (file for pattern in SOURCES for file in sorted(ROOT.glob(pattern))):
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    notebook, keys = nbformat.read(path, as_version=4), {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            digest.update(cell.source.encode() + b"\0")
            keys[id(cell)] = digest.hexdigest()[:12]
    home = path.resolve().parents[1] / "build" / "frames" / path.stem
    return [home / f"{number}-{keys[id(cell)]}" for number, (cell, _) in enumerate(stored_widgets(notebook), 1)]


def drawn(path: Path) -> list[Path]:
    """The folders of a notebook's widgets, after drawing whatever they lack. Frames that are out of date go."""
    wanted = folders(path)
    if all((folder / MANIFEST).exists() for folder in wanted):
        return wanted
    for stale in set(wanted[0].parent.glob("*")) - set(wanted):
        shutil.rmtree(stale)
    print(f"Drawing the widgets of {path.name}", file=sys.stderr, flush=True)
    drawing = subprocess.run(
        [sys.executable, "-m", "tools.frames.drawing", path.resolve(), *wanted],
        cwd=ROOT,
        env=os.environ | REPEATABLE | {"PYTHONUTF8": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )
    if drawing.returncode:
        raise RuntimeError(f"The widgets of {path.name} could not be drawn.\n{drawing.stderr.strip()}")
    sys.stderr.write(drawing.stderr)
    return wanted
