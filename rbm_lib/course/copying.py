"""Bring a reader's folder up to date with the course, and say what was done. Their work is never written over."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..support.files import COURSE, draft_of
from .chapters import ALL
from .contents import FOLDERS, LIBRARY, contents, parts_named, stock
from .edits import whole_hash, work_hash
from .recognising import recognised
from .record import Record
from .solutions import has_solutions


@dataclass
class Copied:
    """What became of the course's files, named relative to the reader's folder."""

    new: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # already there and different: edited, the reader's own, or links
    with_solutions: list[Path] = field(default_factory=list)  # kept files that a student's copy should not have
    updated: list[Path] = field(default_factory=list)
    behind: list[Path] = field(default_factory=list)  # kept files that would have been updated
    retired: list[Path] = field(default_factory=list)  # given once, and not part of this release
    record: Record | None = None  # None for a clone, which is left alone


def copy_course(folder: Path, student: bool = False, chapters: Sequence[str] | None = None) -> Copied:
    """Copy the files that `folder` lacks, and update those that were never edited.

    The folder remembers `student`, and `chapters` adds to those that it holds. A new one gets all of them for None.
    """
    asked = parts_named(COURSE, chapters or ())
    if folder.resolve() == COURSE or (folder / "rbm_lib" / "__init__.py").exists():
        return Copied()
    if any(folder.resolve().is_relative_to(own) for own in [LIBRARY, *(COURSE / name for name in FOLDERS)]):
        raise ValueError(f"{folder} is among the course's own files. Name a folder outside them.")
    try:
        record = Record.read(folder) or recognised(folder, COURSE, bool(asked))
        parts = asked.union(record.chapters)
        record.student, record.chapters = record.student or student, [ALL] if ALL in parts else sorted(parts)
        return _update(folder, record)
    except OSError as error:
        place = error.filename2 or error.filename or folder
        raise OSError(f"Could not copy to {place}: {error.strerror}. Name a folder you can write to.") from error


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _obstacle(folder: Path, name: Path) -> Path | None:
    """The link, or the thing of another kind, that the reader has put in the place of a file or of its folder."""
    for part in [*reversed(name.parents[:-1]), name]:
        path = folder / part
        if path.is_symlink() or (path.exists() and not (path.is_file() if part == name else path.is_dir())):
            return part
    return None


def _update(folder: Path, record: Record) -> Copied:
    files = contents(COURSE, record.chapters, record.student, record.unedited)
    copied, works = Copied(record=record), {}
    to_write: dict[str, bytes | None] = {}  # each with what it replaces
    for name, content in files.items():
        path, work = Path(name), work_hash(content, name)
        if obstacle := _obstacle(folder, path):
            copied.kept += [obstacle] * (obstacle not in copied.kept)
            continue
        if (found := _read(folder / path)) is None:
            to_write[name] = found
        elif whole_hash(found) != whole_hash(content):
            found_work, changed = work_hash(found, name), record.given.get(name) != whole_hash(content)
            solved = record.student and bool(has_solutions(found, path.suffix))
            if solved or found_work not in [work, *record.unedited.get(name, ())]:
                copied.kept.append(path)
                copied.with_solutions += [path] * solved
                copied.behind += [path] * (changed and name in record.given and not solved)
                continue
            if changed or found_work != work:  # or else it was only run, and keeps the reader's outputs
                to_write[name] = found
        works[name] = work

    # While the files are being written, the old and the new edition of each both count as unedited.
    record.unedited |= {name: sorted({works[name], *record.unedited.get(name, ())}) for name in to_write}
    record.write(folder)
    for name, found in to_write.items():
        path = Path(name)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if _read(folder / path) != found:  # JupyterLab has saved it meanwhile
            copied.kept.append(path)
            del works[name]
            continue
        with draft_of(folder / path) as draft:
            draft.write_bytes(files[name])
        (copied.new if found is None else copied.updated).append(path)
    record.unedited |= {name: [work] for name, work in works.items()}
    record.given |= {name: whole_hash(files[name]) for name in works}
    record.write(folder)
    copied.retired = [Path(name) for name in sorted(record.unedited.keys() - stock(COURSE)) if (folder / name).exists()]
    return copied


def report(folder: Path, copied: Copied) -> str:
    """A few lines that tell the reader what was copied and what was not."""
    if copied.record is None:
        return f"{folder} holds the course's own files, so nothing was copied. For a hand-out, name a new folder."
    lines = [f"The course is in {folder}. New files: {len(copied.new)}."]
    if copied.updated:
        lines[0] += f" Updated files, which you had not edited: {len(copied.updated)}."
    if copied.record.student:
        lines.append("It is a student's copy, so no solutions are added.")
    if ALL not in copied.record.chapters:
        lines.append(f"Its chapters: {', '.join(copied.record.chapters)}. Add more with --chapters, or --chapters all.")
    if copied.kept:
        lines.append("These differ from the course's own, and are kept. Rename one to get a fresh copy:")
    for name in copied.kept:
        remark = " (a link)" if (folder / name).is_symlink() else " (has solutions)" * (name in copied.with_solutions)
        lines.append(f"    {name}{remark}")
    if copied.behind:
        lines.append(f"Of those, the course has a newer version of: {', '.join(path.name for path in copied.behind)}.")
    if copied.retired:
        lines += ["This release does not have these, which are kept:", *(f"    {name}" for name in copied.retired)]
    if copied.with_solutions:
        lines.append("This folder still has solutions. To hand it out, use --student with a new folder.")
    return "\n".join(lines)
