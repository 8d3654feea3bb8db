"""Sphinx's sources: a copy of the course, with a table of contents and the API reference added."""

import base64
import hashlib
import shutil
from pathlib import Path

import nbformat

ROOT = Path(__file__).resolve().parents[2]

PAGES = ["README.md", "notebooks/*.ipynb", "docs/**/*.md", "data/README.md"]
LINKED = ["docs", "rbm_lib", "benchmarks", "tests", "tools"]  # a page may link to a file in these, or at the top
TEACHING = [f"docs/{name}.md" for name in ("teachers", "glossary", "formula-sheet", "mock-exam", "bibliography")]
PROMPTS = {"solution": "solution", "checker": "check"}  # by the tag of a folded cell
API = [
    "__init__.py",
    *("datasets.py", "diagnostics.py", "measures.py", "composition.py", "mrf.py", "markov.py"),
    "applications/[!_]*.py",
    "experiments/__init__.py",
    *("display/__init__.py", "display/plots.py", "display/health.py"),
]


def _found(root: Path, *patterns: str) -> list[Path]:
    paths = [path.relative_to(root) for pattern in patterns for path in sorted(root.glob(pattern)) if path.is_file()]
    return [path for path in paths if not any(part.startswith(".") or part == "__pycache__" for part in path.parts)]


def _contents(caption: str, pages: list[Path], options: str = ":hidden:") -> str:
    names = "\n".join(f"/{page.with_suffix('').as_posix()}" for page in pages)
    return f"\n\n```{{toctree}}\n:caption: {caption}\n{options}\n\n{names}\n```\n" if pages else ""


def _prepare_notebook(path: Path) -> dict[str, str]:
    """Fold a notebook's solutions and checks. Returns its pictures' alt texts, by the names that MyST-NB gives them."""
    notebook, alts = nbformat.read(path, as_version=4), {}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        for tag in PROMPTS.keys() & cell.metadata.get("tags", []):
            cell.metadata.tags = ["hide-cell"]
            cell.metadata.mystnb = {
                f"code_prompt_{verb.lower()}": f"{verb} the {PROMPTS[tag]}" for verb in ("Show", "Hide")
            }
        for output in cell.outputs:
            if png := output.get("data", {}).get("image/png"):
                name = hashlib.sha256(base64.b64decode(png)).hexdigest()
                alts[name] = output.metadata.get("image/png", {}).get("alt", "")
    nbformat.write(notebook, path)
    return alts


def _write_api(root: Path, folder: Path) -> list[Path]:
    (folder / "api").mkdir()
    pages = []
    for path in _found(root, *(f"rbm_lib/{pattern}" for pattern in API)):
        module = ".".join(path.with_suffix("").parts).removesuffix(".__init__")
        title = module.removeprefix("rbm_lib.")
        pages.append(Path("api", f"{module}.rst"))
        text = f"{title}\n{'=' * len(title)}\n\n.. automodule:: {module}\n   :members:\n   :undoc-members:\n"
        (folder / pages[-1]).write_text(text, encoding="utf-8")
    if not pages:
        return []
    about = "# API reference\n\nSignatures and docstrings, by module. The [manual](../docs/library.md) has examples."
    (folder / "api" / "index.md").write_text(about + _contents("Modules", pages, ":maxdepth: 1"), encoding="utf-8")
    return [Path("api", "index.md")]


def stage(root: Path, folder: Path) -> dict[str, str]:
    """Write the sources into the empty `folder`. Returns the alt texts of the notebooks' pictures."""
    for path in _found(root, "*", *PAGES, *(f"{name}/**/*" for name in LINKED)):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / path, folder / path)
    notebooks, teaching = _found(folder, "notebooks/*.ipynb"), _found(folder, *TEACHING)
    manual = [path for path in _found(folder, "docs/*.md", "data/README.md") if path not in teaching]
    sections = {
        "Chapters": [path for path in notebooks if path.name[0].isdigit()],
        "Appendices": [path for path in notebooks if not path.name[0].isdigit()],
        "Teaching and revision": teaching,
        "Reference": manual + _write_api(root, folder),
    }
    for inner in sorted({path.parent for path in _found(folder, "docs/*/**/*.md")}):
        sections[inner.name.capitalize()] = _found(folder, f"{inner.as_posix()}/*.md")
    with (folder / "README.md").open("a", encoding="utf-8") as home:
        home.writelines(_contents(caption, pages) for caption, pages in sections.items())
    return {name: alt for path in notebooks for name, alt in _prepare_notebook(folder / path).items()}
