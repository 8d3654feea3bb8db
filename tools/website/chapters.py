"""A notebook as a web page: what is folded, what is left out, and the links under its title."""

import base64
import hashlib
import io
import re
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import nbformat
from PIL import Image

from rbm_lib.course import contents
from rbm_lib.course.slides import pages
from tools import frames
from tools.frames.cache import stored_widgets
from tools.refresh import title_of, without_install_note
from tools.repository import Repository

from .downloads import offer_notebook

CLOSE = "</details>"


@dataclass
class Report:
    """What a build found."""

    problems: list[str] = field(default_factory=list)
    widgets: int = 0
    answering: int = 0  # widgets whose frames are on the site
    alts: dict[str, str] = field(default_factory=dict)  # of the stored pictures, by MyST-NB's names for them


def _fold(cell: Any, tag: str, show: str, hide: str) -> None:
    cell.metadata.tags = [tag]
    cell.metadata.mystnb = {"code_prompt_show": show, "code_prompt_hide": hide}


def join_optional(notebook: Any) -> None:
    """Move each cell whose title begins "Optional" into the folded text just above it, output and all."""
    cells: list[Any] = []
    for cell in notebook.cells:
        optional = cell.cell_type == "code" and title_of(cell).startswith("Optional")
        if optional and cells and cells[-1].cell_type == "markdown" and cells[-1].source.rstrip().endswith(CLOSE):
            cells[-1].source = cells[-1].source.rstrip().removesuffix(CLOSE)
            cells += [cell, nbformat.v4.new_markdown_cell(CLOSE)]
        else:
            cells.append(cell)
    notebook.cells = cells


def fold_cells(notebook: Any) -> None:
    """Fold the tagged cells. An exercise's checker is left out: it holds the answer, and a page cannot run it."""
    notebook.cells = [cell for cell in notebook.cells if "checker" not in cell.metadata.get("tags", [])]
    for before, cell in zip([None, *notebook.cells], notebook.cells, strict=False):
        tags = cell.metadata.get("tags", []) if cell.cell_type == "code" else []
        if "solution" in tags:
            worked = before is not None and before.source.rstrip().endswith(CLOSE)  # in words, just above
            what = "the solution in code" if worked else "the solution"
            _fold(cell, "hide-cell", f"Show {what}", f"Hide {what}")
        elif "folded" in tags:
            title = title_of(cell)
            _fold(cell, "hide-input", title or "Code", title or "Code")
            cell.source = cell.source.partition("\n")[2] if title else cell.source


def has_slides(notebook: Any) -> bool:
    return any("slides" in cell.metadata for cell in notebook.cells)


def add_links(notebook: Any, name: Path, repository: Repository | None) -> None:
    """Put the ways to run the notebook under its title, in place of the note on installing."""
    links = {"How to run it": "../index.html#run-it"}
    if has_slides(notebook):
        links["Slides"] = f"../slides/{name.stem}.html"
    if repository:
        links |= {f"Open in {service}": url for service, url in repository.launchers(name.as_posix()).items()}
        links["Source"] = repository.source(name.as_posix())
    anchors = [f'<a href="{escape(name.name)}" download>Download the notebook</a>']
    anchors += [f'<a href="{escape(url)}">{text}</a>' for text, url in links.items()]
    bar = f'<nav class="take" aria-label="This notebook">{" ".join(anchors)}</nav>'
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            text = without_install_note(cell.source)
            cell.source = re.sub(r"\A(\s*# .*)?", lambda title: f"{title[0]}\n\n{bar}\n\n", text)
            return


def measure_pictures(notebook: Any) -> dict[str, str]:
    """Give each picture its height, so that no text moves when it loads. Returns the alt texts, by MyST-NB's names."""
    alts = {}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if png := base64.b64decode(output.get("data", {}).get("image/png", "")):
            width, height = Image.open(io.BytesIO(png)).size
            output.metadata.setdefault("image/png", {})
            shown = output.metadata["image/png"]
            shown["height"] = round(height * shown.setdefault("width", width) / width)
            alts[hashlib.sha256(png).hexdigest()] = shown.get("alt", "")
    return alts


def write_pages(source: Path, site: Path, root: Path, drawn: set[Path], repository: Repository | None) -> Report:
    """Make pages of the notebooks in `source`. Downloads, slides and the frames of those `drawn` go into `site`."""
    report, assets = Report(), site / "_static" / "frames"
    decks, players = {}, [path.name for path in frames.STATIC]
    for name in map(Path, contents.notebooks(source)):
        offer_notebook(root / name, site / name, repository)
        notebook = nbformat.read(root / name, as_version=4)
        report.widgets += len(list(stored_widgets(notebook)))
        try:
            report.answering += frames.attach(notebook, root / name, assets, root / name in drawn)
        except RuntimeError as error:  # the other chapters are still worth building
            report.problems.append(str(error))
            frames.attach(notebook, root / name, assets, False)
        if has_slides(notebook):
            decks[name.stem] = pages.deck(notebook.cells, "../_static", players)
        join_optional(notebook)
        fold_cells(notebook)
        add_links(notebook, name, repository)
        report.alts |= measure_pictures(notebook)
        (source / name).write_text(nbformat.writes(notebook), encoding="utf-8")
    pages.write(decks, site / "slides", "../_static")
    return report
