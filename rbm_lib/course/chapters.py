"""The chapters' files, and the words by which a command names them."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..support.files import COURSE

ALL = "all"
NOTE_LEAD = "*No `rbm_lib` yet, as on Colab?*"  # begins the note on installing, which ends a chapter's first cell
_RANGE = re.compile(r"(\d+[a-z]?|[a-z])\s*[-–]\s*(\d+[a-z]?|[a-z])")


def words(chapters: Sequence[str]) -> list[str]:
    """What was typed, in lower case and parted at its commas. A part that is only commas stays, to be refused."""
    parts = [part.strip().lower() for word in chapters for part in word.split(",")]
    return [part for part in parts if part] or list(chapters)


def word_for(notebook: Path) -> str:
    """The part of a chapter's name that outlasts a change of its title: 04, 12a or appendix_a."""
    return "_".join(notebook.stem.split("_")[: 1 + notebook.stem.startswith("appendix_")])


def matching(notebooks: Sequence[Path], word: str) -> list[Path]:
    """The notebooks that one word names, in order. There may be none."""
    stem = Path(word).name.removesuffix(".ipynb")
    start = re.compile(rf"(0*|appendix_){re.escape(stem)}([a-z]?_|$)", re.IGNORECASE)
    return sorted(path for path in notebooks if word == ALL or (stem and start.match(path.stem)))


def named(notebooks: Sequence[Path], chapters: Sequence[str] | None) -> set[Path]:
    """The notebooks that words such as 04, 4, 12, 12a, A, appendix_a, 4,5 or 4-6 name, or all of them for None."""
    if chapters is None:
        return set(notebooks)

    def found(word: str) -> list[Path]:
        if paths := matching(notebooks, word):
            return paths
        raise ValueError(f"There is no chapter {word!r}. Name chapters by number or letter, as in 4 5, 4-6, 12a or A.")

    picked: set[Path] = set()
    for word in words(chapters):
        if ends := _RANGE.fullmatch(word):
            first, last = found(ends[1])[0], found(ends[2])[-1]
            if first > last:
                raise ValueError(f"The chapters {word} run backwards. Write {ends[2]}-{ends[1]}.")
            picked.update(path for path in notebooks if first <= path <= last)
        else:
            picked.update(found(word))
    return picked


def chosen(chapters: Sequence[str] | None) -> list[Path]:
    """The course's own notebooks that these words name, in order."""
    return sorted(named(list(COURSE.glob("notebooks/*.ipynb")), chapters))
