"""What belongs in a reader's folder: which files, and the bytes of each."""

from collections.abc import Collection, Sequence
from pathlib import Path

from . import chapters, links
from .solutions import without_solutions

PROJECTS = "projects"
FOLDERS = ("notebooks", PROJECTS, "docs")
LIBRARY = Path(__file__).resolve().parents[1]
_TO_READ = b"# A copy to read. The notebooks run the installed library, so a change to this file has no effect.\n"


def _found(root: Path, *patterns: str) -> list[str]:
    names = [path.relative_to(root) for pattern in patterns for path in sorted(root.glob(pattern)) if path.is_file()]
    return [name.as_posix() for name in names if not any(part.startswith((".", "__")) for part in name.parts)]


def notebooks(course: Path) -> list[str]:
    """The chapters in order, and then the projects."""
    return _found(course, "notebooks/*.ipynb", f"{PROJECTS}/*.ipynb")


def stock(course: Path) -> dict[str, Path]:
    """Every file that may be copied, and where it lies. Without an `__init__.py`, no copy can pass for the library."""
    pages = _found(course, "notebooks/**/*", f"{PROJECTS}/*.ipynb", "docs/**/*", "data/README.md")
    modules = {f"rbm_lib/{name}": LIBRARY / name for name in _found(LIBRARY, "**/*.py")}
    return {name: course / name for name in pages} | modules


def parts_named(course: Path, typed: Sequence[str]) -> set[str]:
    """What was typed after --chapters, in the words that a record keeps."""
    words = chapters.words(typed)
    others = {chapters.ALL, PROJECTS}.intersection(words)
    picked = chapters.named(list(course.glob("notebooks/*.ipynb")), [word for word in words if word not in others])
    return others | set(map(chapters.word_for, picked))


def contents(course: Path, parts: Collection[str], student: bool, held: Collection[str]) -> dict[str, bytes]:
    """The files of a folder that has these `parts` of the course, and has been given the files `held` before.

    A notebook brings the files that it links to, other notebooks excepted. In a hand-out, a page brings only its
    pictures, since the pages' links would lead on to the whole manual.
    """
    sources, whole = stock(course), chapters.ALL in parts
    own = list(course.glob("notebooks/*.ipynb"))
    waiting = [f"notebooks/{path.name}" for word in parts for path in chapters.matching(own, word)] + list(held)
    if whole:
        waiting += [name for name in sources if not name.startswith("rbm_lib/")]
    elif PROJECTS in parts:
        waiting += [name for name in sources if name.startswith((f"{PROJECTS}/", f"docs/{PROJECTS}.md"))]

    files: dict[str, bytes] = {}
    while waiting:
        if (name := waiting.pop()) in files or name not in sources:
            continue
        content = _TO_READ * name.startswith("rbm_lib/") + sources[name].read_bytes()
        files[name] = without_solutions(content, Path(name).suffix) if student else content
        for file, picture in links.linked(files[name], name).items():
            if whole or picture or (name.endswith(".ipynb") and not file.endswith(".ipynb")):
                waiting.append(file)
    return {name: links.within(files[name], name, files) for name in sorted(files)}
