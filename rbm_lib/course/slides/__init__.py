"""`rbm slides`: a reveal.js deck for each chapter, from the notebook's own cells.

`content.py` finds what each slide shows, `pages.py` writes the HTML, and `deck.js` fits it to the screen.
"""

import json
from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from ...support.files import COURSE
from ..chapters import named

MARKER = ".course-slides"  # only a folder that has this is ever written over
NEEDS = ("markdown-it-py", "mdit-py-plugins", "pygments", "sphinx-mathjax-offline", "sphinx-revealjs")


def build(folder: Path, chapters: Sequence[str] | None = None, notebooks: Path | None = None) -> list[Path]:
    """Write the decks of some chapters, or of all, from the course's notebooks or those in the folder `notebooks`."""
    try:
        for package in NEEDS:
            version(package)
    except PackageNotFoundError:
        raise RuntimeError(f"The slides need {package}. Run: pip install {' '.join(NEEDS)}") from None
    from . import pages

    home = notebooks or COURSE / "notebooks"
    if not (found := list(home.glob("*.ipynb")) or list(home.glob("notebooks/*.ipynb"))):
        raise FileNotFoundError(f"There is no notebook in {home}. Name the folder that holds the chapters.")
    decks = {}
    for path in sorted(named(found, chapters)):
        try:
            cells = json.loads(path.read_bytes())["cells"]
            decks[path.stem] = pages.deck(cells, "_static")
        except (ValueError, KeyError) as error:
            raise ValueError(f"{path.name} could not be made into slides. {error}") from error
    if folder.exists() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise FileExistsError(f"{folder} holds files that are not the slides'. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    return pages.write(decks, folder, "_static")
