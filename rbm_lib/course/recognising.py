"""A record for a folder that has none: a new one, one made by release 2b588af, or one whose record was lost."""

import json
from pathlib import Path

from . import chapters, contents, links
from .edits import work_hash
from .record import Record
from .solutions import has_solutions

FIRST_RELEASE = Path(__file__).with_name("first_release.json")
"""The `work_hash` of each file of that release, and then of its student's edition if that differs."""


def _is_a_students(course: Path, found: dict[str, bytes], first: dict[str, list[str]]) -> bool:
    """Whether a file is that release's student's edition, or at least half of those that should have solutions lack
    them. One alone may be a reader's doing."""
    votes = []
    for name, content in found.items():
        suffix = Path(name).suffix
        if name in first:
            if work_hash(content, name) in first[name][1:]:
                return True
            telling = len(first[name]) > 1
        else:
            telling = bool(has_solutions((course / name).read_bytes(), suffix))
        if telling:
            votes.append(has_solutions(content, suffix))
    return votes.count(False) >= max(1, votes.count(True))


def recognised(folder: Path, course: Path, some_chapters: bool) -> Record:
    """What the files in `folder` say of it. Unless it is plainly a hand-out, or `some_chapters` are being asked for,
    it is to hold the whole course."""
    first = json.loads(FIRST_RELEASE.read_bytes())
    names = [name for name in sorted({*first, *contents.notebooks(course)}) if (folder / name).is_file()]
    found = {name: (folder / name).read_bytes() for name in names}
    held = [name for name in names if name.startswith("notebooks/")]
    parts = {chapters.word_for(Path(name)) for name in held}
    parts |= {contents.PROJECTS for name in names if name.startswith(contents.PROJECTS)}
    is_a_hand_out = any(links.LEFT_OUT.encode() in found[name] for name in held or names)
    if not (is_a_hand_out or some_chapters) or first.keys() <= found.keys():
        parts = {chapters.ALL}
    unedited = {name: first[name] for name in names if name in first}
    return Record(_is_a_students(course, found, first), sorted(parts), unedited)
