"""Run notebooks and store their outputs: python tools/refresh.py [NOTEBOOK ...]

With no argument, all of them. An unchanged notebook comes out the same on the same machine, and
one that fails is left as it was. With --no-run, the stored outputs stay, and only the rest is tidied.
"""

import argparse
import base64
import hashlib
import io
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image

sys.path.append(str(Path(__file__).resolve().parent.parent))  # run as a script, this file does not see `tools`

from rbm_lib.course import contents
from rbm_lib.course.chapters import NOTE_LEAD
from rbm_lib.course.lab import strip_widgets
from rbm_lib.support.files import draft_of
from tools.repository import Repository, repository_of

ROOT = Path(__file__).resolve().parent.parent
FOLDED_TAGS = {"folded", "solution", "checker"}
TITLE = "# @title "  # Colab shows the rest of such a first line in place of a folded cell
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
REPEATABLE = {"RBM_PROGRESS": "0", "RBM_TEST": "0", "RBM_BACKEND": "numpy", "PYTHONHASHSEED": "0"}
INSTALL_NOTE = (
    f'{NOTE_LEAD} Upload or clone the course\'s repository, run `%pip install "./FOLDER[course]"` with the name of '
    "its folder, and restart the kernel."
)


def execute(notebook: Any, epilogue: str = "") -> tuple[float, str]:
    """Run a notebook in a fresh kernel, then the code `epilogue`, which is not kept.

    Returns the CPU seconds that the notebook took, and what the epilogue printed.
    """
    extra = [
        nbformat.v4.new_code_cell("print(__import__('time').process_time())"),
        nbformat.v4.new_code_cell(epilogue),
    ]
    environment = os.environ | {
        **REPEATABLE,
        # The kernel is whichever `python` comes first, and it must be this one.
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    }
    notebook.cells += extra
    try:
        NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=None,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": str(ROOT / "notebooks")}},
        ).execute(env=environment)
    finally:
        del notebook.cells[-len(extra) :]
    seconds, printed = (
        "".join(output.text for output in cell.outputs if output.get("name") == "stdout") for cell in extra
    )
    return float(seconds), printed


def shrink(png: str) -> str:
    """The same picture in 256 colours, at about a third of the size."""
    image = Image.open(io.BytesIO(base64.b64decode(png)))
    if image.mode == "P":
        return png
    file = io.BytesIO()
    image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def install_note(repository: Repository | None) -> str:
    """How to install the library from inside a notebook: in one line, if the repository has an address."""
    if repository is None:
        return INSTALL_NOTE
    return f'{NOTE_LEAD} Run `%pip install "{repository.requirement}"`, and restart the kernel.'


def without_install_note(text: str) -> str:
    return re.sub(rf"^{re.escape(NOTE_LEAD)}.*\n*", "", text, flags=re.MULTILINE).rstrip()


def add_install_note(notebook: Any, repository: Repository | None = None) -> None:
    """End the first cell with the note on installing, in place of any earlier one."""
    if not notebook.cells or notebook.cells[0].cell_type != "markdown":
        notebook.cells.insert(0, nbformat.v4.new_markdown_cell())
    first = notebook.cells[0]
    first.source = f"{without_install_note(first.source)}\n\n{install_note(repository)}".lstrip()


def title_of(cell: Any) -> str:
    """The words of the comment on a cell's first line, or "" if it has none."""
    line = cell.source.partition("\n")[0]
    return line.lstrip("# ").removeprefix("@title").strip() if line.startswith("#") else ""


def fold(cell: Any) -> None:
    """Hide a code cell's source in JupyterLab and, if it has a title line, on Colab. A `folded` cell is given one."""
    if "folded" in cell.metadata["tags"]:
        code = cell.source.partition("\n")[2] if cell.source.startswith("#") else cell.source
        cell.source = f"{TITLE}{title_of(cell) or 'Code'}\n{code}".rstrip()
    cell.metadata["jupyter"] = {"source_hidden": True}
    if cell.source.startswith(TITLE):
        cell.metadata["cellView"] = "form"


def tidy(notebook: Any) -> None:
    """Leave only what follows from the source, fold the tagged cells, and say how to install."""
    add_install_note(notebook, repository_of(ROOT))
    strip_widgets({"type": "notebook", "content": notebook})
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "slides") if cell.metadata.get(key)}
        if cell.cell_type == "code" and FOLDED_TAGS.intersection(tags):
            fold(cell)
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                output.data["image/png"] = shrink(output.data["image/png"])


def save(notebook: Any, path: Path) -> None:
    """Write a notebook whole or not at all."""
    with draft_of(path) as draft:
        draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--no-run", action="store_true", help="keep the stored outputs")
    options = parser.parse_args()
    paths = options.notebooks or [ROOT / name for name in contents.notebooks(ROOT)]
    if missing := [str(path) for path in paths if not path.is_file()]:
        parser.error(f"no such notebook: {', '.join(missing)}")
    try:
        repository_of(ROOT)  # before any notebook is run in vain
    except ValueError as error:
        parser.error(str(error))
    failed = False
    for path in paths:
        notebook = nbformat.read(path, as_version=4)
        try:
            seconds = 0.0 if options.no_run else execute(notebook)[0]
        except CellExecutionError as error:
            print(f"{path.name} failed, and is unchanged.\n{error}", file=sys.stderr)
            failed = True
            continue
        tidy(notebook)
        save(notebook, path)
        print(f"{path.name:44} {seconds:5.1f} CPU s {path.stat().st_size / 1e6:5.2f} MB")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
