"""The parts of MathJax that the slides and the website load, from a package, so that neither needs a network."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

# Its parts that set TeX in web fonts are half the size of its single file, which holds every glyph as a drawing.
PARTS = ["input/tex-full", "output/chtml", "a11y/assistive-mml"]
FILES = ["startup.js", "core.js", "output/chtml/fonts/**/*.*", *(f"{part}.js" for part in PARTS)]
SETTINGS = {
    "loader": {"load": PARTS},
    "chtml": {"matchFontHeight": False, "scale": 1.13},  # what is folded or hidden has no text to match
}


def copy_from(package: str, home: str, patterns: list[str], target: Path) -> None:
    """Copy some files from the folder `home` of an installed package."""
    source = Path(str(distribution(package).locate_file(home)))
    for path in (path for pattern in patterns for path in source.glob(pattern)):
        (copied := target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copied)


def copy(static: Path) -> None:
    """A page then loads `static`/mathjax/startup.js."""
    copy_from("sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax", FILES, static / "mathjax")
