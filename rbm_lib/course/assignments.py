"""`rbm assignments`: set up a folder for nbgrader, with the assignments' numbers drawn from a teacher's own seed."""

import hashlib
import json
import re
import secrets
from pathlib import Path

from ..support.files import COURSE, draft_of

SOURCES = COURSE / "assignments"
SEED_FILE = "seed.txt"
CONFIG = '''"""nbgrader's settings for the assignments on restricted Boltzmann machines."""

c = get_config()
c.CourseDirectory.course_id = "rbm"
c.Execute.timeout = 60  # seconds for one cell, after which it is interrupted and earns nothing
c.Execute.extra_arguments = [  # an error shows its message alone, since a traceback would quote the hidden tests
    "--InteractiveShell.xmode=Minimal",
    "--HistoryManager.hist_file=:memory:",
    "--log-level=ERROR",
]
c.OverwriteCells.add_missing_cells = True  # a test that a student has deleted is put back
c.IgnorePattern.enabled = True  # or a harmless warning would cost a right answer its marks
c.IgnorePattern.pattern = "."
c.GenerateFeedback.preprocessors = [  # feedback shows neither the hidden tests nor the mark scheme
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
'''


def with_seed(source: Path, seed: str) -> str:
    """A source notebook with its two seeds set. Students see `SEED`, which tells them nothing of `HIDDEN_SEED`."""

    def assign(found: re.Match[str]) -> str:
        digest = hashlib.sha256(f"{source.stem} {found[1]} {seed}".encode()).digest()
        return f"{found[1]} = {int.from_bytes(digest[:4])}"

    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = [re.sub(r"^(SEED|HIDDEN_SEED) = \d+", assign, line) for line in cell["source"]]
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _seed_of(folder: Path, asked: str | None) -> str:
    if asked is not None and not (asked := asked.strip()):
        raise ValueError("--seed is empty. Give a number or a few words, or leave it out for a random one.")
    if not (folder / SEED_FILE).exists():
        return asked or secrets.token_hex(8)
    kept = (folder / SEED_FILE).read_text(encoding="utf-8-sig").strip()
    if asked not in (None, kept):
        raise ValueError(f"{folder} was made with another seed, which is in its {SEED_FILE}. Name a new folder.")
    return kept


def set_up(folder: Path, seed: str | None = None) -> str:
    """Write whatever `folder` lacks, and say what was done. A file that is there may be in use, so it stays."""
    sources = sorted(SOURCES.glob("*.ipynb"))
    if not sources:
        raise FileNotFoundError(
            "The assignments hold their solutions, so they are in neither the wheel nor the website's archive. "
            "Clone the course's repository, run `python run.py setup` there, and use the `rbm` in its .venv."
        )
    seed = _seed_of(folder, seed)
    files = {Path(SEED_FILE): f"{seed}\n", Path("nbgrader_config.py"): CONFIG}
    files |= {Path("source", path.stem, path.name): with_seed(path, seed) for path in sources}
    differing = []
    for name, text in files.items():
        target = folder / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft_of(target) as draft:
                draft.write_text(text, encoding="utf-8")
        elif target.read_bytes().splitlines() != text.encode().splitlines():
            differing.append(f"    {name}")
    lines = [f"{folder} holds {len(sources)} assignments, with their solutions and your seed. Keep it private."]
    if differing:
        lines += ["These differ from the course's own, and are kept. Rename one to get a fresh copy:", *differing]
    lines += ["To make the students' copy of one, run `nbgrader generate_assignment NAME` in that folder. The names:"]
    return "\n".join([*lines, "    " + " ".join(path.stem for path in sources)])
