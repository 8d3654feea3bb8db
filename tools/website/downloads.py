"""What a reader can take away: each notebook, the whole course as an archive, and the wheel."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import nbformat
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from tools.refresh import add_install_note, save
from tools.repository import Repository

NAME = "rbm-course"  # of the archive, and of the folder in it
PRIVATE = ("assignments", "tests/grading")  # these hold the graded assignments' solutions


def course_files(root: Path) -> list[Path]:
    """The files that git tracks. In a copy with no history, they are those that .gitignore does not name."""
    if not (root / ".git").exists():
        return sorted(Path(file.relative_path) for file in SdistBuilder(str(root)).recurse_included_files())
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=root, capture_output=True)
    if listed.returncode:
        raise OSError(f"git could not list the course's files: {listed.stderr.decode(errors='replace')}")
    return [path for path in map(Path, os.fsdecode(listed.stdout).split("\0")) if (root / path).is_file()]


def offer_notebook(path: Path, target: Path, repository: Repository | None) -> None:
    """Copy a notebook, with the note on installing that fits the repository."""
    notebook = nbformat.read(path, as_version=4)
    add_install_note(notebook, repository)
    target.parent.mkdir(parents=True, exist_ok=True)
    save(notebook, target)


def pack(root: Path, scratch: Path, site: Path, repository: Repository | None) -> dict[str, Path]:
    """Write the archive and the wheel into `site`/downloads, from a clean copy in `scratch`. Returns their paths."""
    if not (root / "pyproject.toml").exists():
        return {}
    copy, archive = scratch / NAME, site / "downloads" / f"{NAME}.zip"
    archive.parent.mkdir(parents=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for name in course_files(root):
            if (root / name).is_relative_to(site) or any(map(name.is_relative_to, PRIVATE)):
                continue
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, copy / name)
            if name.match("notebooks/*.ipynb") or name.match("projects/*.ipynb"):
                offer_notebook(root / name, copy / name, repository)
            packed.write(copy / name, NAME / name)
    (wheel,) = WheelBuilder(str(copy)).build(directory=str(archive.parent), versions=["standard"])
    Path(wheel).chmod(archive.stat().st_mode)
    return {"archive": archive, "wheel": Path(wheel)}
