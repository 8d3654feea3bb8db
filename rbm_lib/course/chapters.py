"""The chapters' files, and the words by which a command names them."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..support.files import COURSE


def named(notebooks: Sequence[Path], chapters: Sequence[str] | None) -> set[Path]:
    """The notebooks that words such as 04, 4, 12, 12a or appendix_a name, or all of them for None."""
    if chapters is None:
        return set(notebooks)
    picked = set()
    for word in chapters:
        start = re.compile(rf"0*{re.escape(Path(word).stem)}([a-z]?_|$)", re.IGNORECASE)
        if not (found := {path for path in notebooks if start.match(path.stem)}):
            raise ValueError(f"There is no chapter {word!r}. Name it as its file in notebooks/ begins, such as 04.")
        picked |= found
    return picked


def chosen(chapters: Sequence[str] | None) -> list[Path]:
    """The course's own notebooks that these words name, in order."""
    return sorted(named(list(COURSE.glob("notebooks/*.ipynb")), chapters))
