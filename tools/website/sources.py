"""Sphinx's sources: a copy of the course, with a front page, a table of contents and the API reference added."""

import re
import shutil
from pathlib import Path

from tools.repository import Repository

from . import api, front

ROOT = Path(__file__).resolve().parents[2]

PAGES = ["README.md", "notebooks/*.ipynb", "projects/*.ipynb", "docs/**/*.md", "data/README.md"]
LINKED = ["docs", "rbm_lib", "benchmarks", "tests", "tools"]  # a page may link to a file in these, or at the top
TEACHING = [
    f"docs/{name}.md"
    for name in (
        "teachers",
        "slides",
        "hand-outs",
        "assignments",
        "glossary",
        "notation",
        "formula-sheet",
        "mock-exam",
        "bibliography",
    )
]
MANUAL = [  # in reading order; pages that are not named here follow
    f"docs/{name}.md"
    for name in (
        *("setup", "library", "scikit-learn", "file-format", "likelihood", "mixing"),
        *("experiments", "scorecard", "performance", "gpu"),
    )
]


def _found(root: Path, *patterns: str) -> list[Path]:
    paths = [path.relative_to(root) for pattern in patterns for path in sorted(root.glob(pattern)) if path.is_file()]
    return [path for path in paths if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)]


def _contents(caption: str, pages: list[Path]) -> str:
    names = "\n".join(f"/{page.with_suffix('').as_posix()}" for page in pages)
    names = re.sub("^/README$", "Overview </README>", names, flags=re.MULTILINE)  # its title is the whole site's
    return f"\n\n```{{toctree}}\n:caption: {caption}\n:hidden:\n\n{names}\n```\n" if pages else ""


def _write_api(root: Path, folder: Path) -> list[Path]:
    modules = _found(root, *(f"rbm_lib/{pattern}" for pattern in api.MODULES))
    if not modules:
        return []
    pages, index = api.write_pages(modules, folder)
    (folder / "api" / "index.md").write_text(index + _contents("Modules", pages), encoding="utf-8")
    return [Path("api", "index.md")]


def stage(root: Path, folder: Path, downloads: dict[str, Path], repository: Repository | None) -> None:
    """Write the sources into the empty `folder`."""
    for path in _found(root, "*", *PAGES, *(f"{name}/**/*" for name in LINKED)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / path, folder / path)
    notebooks, teaching = _found(folder, "notebooks/*.ipynb"), _found(folder, *TEACHING)
    projects = _found(folder, "docs/projects.md", "projects/*.ipynb")
    pages = dict.fromkeys(_found(folder, *MANUAL, "docs/*.md", "data/README.md"))
    manual = [path for path in pages if path not in teaching + projects]
    sections = {
        "Chapters": [path for path in notebooks if path.name[0].isdigit()],
        "Appendices": [path for path in notebooks if not path.name[0].isdigit()],
        "Projects": projects,
        "Teaching and revision": teaching,
        "Reference": _found(folder, "README.md") + manual + _write_api(root, folder),
    }
    for inner in sorted({path.parent for path in _found(folder, "docs/*/**/*.md")}):
        sections[inner.name.capitalize()] = _found(folder, f"{inner.as_posix()}/*.md")
    front.write_page(folder, notebooks, downloads, repository)
    with (folder / "index.md").open("a", encoding="utf-8") as home:
        home.writelines(_contents(caption, paths) for caption, paths in sections.items())
