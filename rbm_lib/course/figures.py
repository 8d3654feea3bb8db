"""`rbm figures`: run chapters, and save what they draw as vector files. `display.vectors` is the kernel's half."""

import base64
import importlib.util
import os
import re
import tempfile
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .chapters import chosen, word_for

_MIME = "application/vnd.rbm.figure+json"


def _run(chapter: Path, kind: str) -> Any:
    """The chapter with fresh outputs. It runs in a temporary folder, since some chapters save files."""
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    notebook = nbformat.read(chapter, as_version=4)
    client = NotebookClient(notebook, kernel_name="python3", timeout=None, shutdown_kernel="immediate")
    client.extra_arguments = ["--log-level=ERROR"]
    client.create_kernel_manager().kernel_spec_manager.kernel_dirs = []  # which leaves only this Python's kernel
    environment = os.environ | {"RBM_FIGURES": kind, "RBM_PROGRESS": "0"}
    with tempfile.TemporaryDirectory() as scratch, client.setup_kernel(cwd=scratch, env=environment):
        try:
            for index, cell in enumerate(notebook.cells):  # `client.execute` would turn Ctrl-C into a traceback
                client.execute_cell(cell, index)
        except CellExecutionError as error:
            raise RuntimeError(
                f"{chapter.name} stopped with {error.ename}: {error.evalue}\n"
                'The chapters need the extra "course". To go on without this one, name the others with --chapters.'
            ) from error
    return notebook


def _drawn(notebook: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """Each figure in reading order, after the heading that it stands under."""
    section = ""
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose = re.sub(r"```.*?```", "", cell.source, flags=re.DOTALL)
            section = [section, *re.findall(r"^#+ +(.+)", prose, re.MULTILINE)][-1]
        yield from ((section, out.data[_MIME]) for out in cell.get("outputs", ()) if _MIME in out.get("data", ()))


def _slug(text: str) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub("['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).lower()))
    return textwrap.shorten(" ".join(words), 48, placeholder="").replace(" ", "-") or "figure"


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&$~]", r"\\\g<0>", " ".join(text.split()))


def _write(notebook: Any, chapter: Path, kind: str, folder: Path) -> int:
    figures = list(_drawn(notebook))
    index, last = [f"# Figures of {_literal(chapter.stem)}"], None
    for number, (section, figure) in enumerate(figures, 1):
        name = f"{word_for(chapter)}-{number:02}-{_slug(figure['alt'])}.{kind}"
        (folder / name).write_bytes(base64.b64decode(figure["file"]))
        index += [f"## {section}"] * (section != last)
        index += [f"[{_literal(name)}]({name}): {_literal(figure['alt'] + ' ' + figure['caption'])}"]
        last = section
    (folder / "index.md").write_text("\n\n".join(index) + "\n", encoding="utf-8")
    return len(figures)


def export(folder: Path, chapters: Sequence[str] | None = None, kind: str = "svg") -> Iterator[str]:
    """Give each chapter a new folder of figures within `folder`, whole or not at all, and yield lines of news."""
    notebooks = chosen(chapters)
    if importlib.util.find_spec("nbclient") is None:
        raise RuntimeError('nbclient is not installed. It is in the extra "slides", or run: pip install nbclient')
    for chapter in notebooks:
        target = folder / f"{chapter.stem}-{kind}"
        if os.path.lexists(target):
            yield f"{target} is already there, and is kept. Rename it to draw the chapter afresh."
            continue
        try:
            folder.mkdir(parents=True, exist_ok=True)
            scratch = tempfile.TemporaryDirectory(prefix=".", dir=folder)
        except OSError as error:
            raise OSError(f"Could not write to {folder}: {error.strerror}. Name a folder you can write to.") from error
        with scratch:
            yield f"Running {chapter.name} ..."
            draft = Path(scratch.name, target.name)
            draft.mkdir()
            count = _write(_run(chapter, kind), chapter, kind, draft)
            draft.rename(target)
        yield f"{target}: {count} figure{'s' * (count != 1)}, listed in index.md."
