"""What a folder remembers: whether it is a student's, its chapters, and its files as they were given."""

import json
import os
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from .. import __version__
from ..support.files import draft_of

NAME = "rbm-course.json"  # not hidden, so that whoever zips the folder takes it along
FORMAT = 1


class RecordError(ValueError):
    """A folder's record cannot be used, so the folder is left as it is."""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


@dataclass
class Record:
    """docs/hand-outs.md describes the fields."""

    student: bool = False
    chapters: list[str] = field(default_factory=list)
    unedited: dict[str, list[str]] = field(default_factory=dict)
    given: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "Record | None":
        """The folder's record, or None if it has none."""
        path = folder / NAME
        if not os.path.lexists(path):
            return None
        try:
            saved = json.loads(path.read_bytes())
            newer = saved.pop("format") > FORMAT or _numbers(saved.pop("release")) > _numbers(__version__)
            if not newer:
                record = cls(*(saved[key] for key in asdict(cls())))
                lists = [record.chapters, list(record.given.values()), *record.unedited.values()]
                if isinstance(record.student, bool) and all(map(_is_texts, lists)) and not path.is_symlink():
                    return record
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            newer = False
        if newer:
            raise RecordError(
                f"{folder} is from a newer release, so no file was changed. Upgrade rbm_lib to update it."
            )
        raise RecordError(
            f"{path} is damaged, or is a link, so no file was changed. "
            "Rename it and run this again: the folder is then recognised by its files."
        )

    def write(self, folder: Path) -> None:
        """Save the record, whole or not at all. One that has not changed is not written, so it can be read-only."""
        path, saved = folder / NAME, {"format": FORMAT, "release": __version__, **asdict(self)}
        if not path.exists() or json.loads(path.read_bytes()) != saved:
            folder.mkdir(parents=True, exist_ok=True)
            with draft_of(path) as draft:
                draft.write_bytes(f"{json.dumps(saved, indent=1, sort_keys=True)}\n".encode())
