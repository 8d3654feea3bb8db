"""`rbm lab`: copy the course into a folder of the reader's own, and open it in JupyterLab."""

import importlib.util
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..support.files import COURSE
from .contents import notebooks
from .copying import Copied, copy_course, report
from .solutions import text_without_solutions, without_solutions

__all__ = [
    "Copied",
    "copy_course",
    "open_lab",
    "report",
    "strip_widgets",
    "text_without_solutions",
    "without_solutions",
]


def strip_widgets(model: dict[str, Any], **_: Any) -> None:
    """Remove widget state and views from a notebook that is about to be saved.

    A saved widget reopens as "model not found", since its other half died with the kernel. The pictures are separate
    outputs, and are kept.
    """
    if model.get("type") != "notebook" or not model.get("content"):
        return
    notebook = model["content"]
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
        if "outputs" in cell:  # the controls' own output has nothing else
            cell["outputs"] = [output for output in cell["outputs"] if output.get("data") != {}]


def open_lab(folder: Path, options: Sequence[str] = ()) -> None:
    """Become JupyterLab, at the folder's first chapter, with its token authentication and the course's save hook."""
    if importlib.util.find_spec("jupyterlab") is None:
        raise RuntimeError('JupyterLab is not installed. Run: pip install "jupyterlab>=4.3" pandas scikit-learn torch')
    command = [sys.executable, "-m", "jupyterlab", f"--FileContentsManager.pre_save_hook={__name__}.strip_widgets"]
    there = [name for name in notebooks(COURSE) if (folder / name).is_file()]
    command += [f"--ServerApp.root_dir={folder}", *(f"--LabApp.default_url=/lab/tree/{name}" for name in there[:1])]
    sys.stdout.flush()
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for JupyterLab, which shuts its kernels down
        sys.exit(subprocess.run([*command, *options]).returncode)
    os.execv(sys.executable, [*command, *options])
