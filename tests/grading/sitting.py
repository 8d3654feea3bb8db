"""Sit an assignment in this process, which is far quicker than nbgrader's kernels.

answers/NAME.py has other answers, in sections that begin "# %% KIND PART" or "# %% KIND PART: what it gets wrong".
KIND is `other` for a second right answer, `mistake`, or `library` for a right answer that only calls the library.
"""

import re
import warnings
from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from pathlib import Path

import nbformat

from rbm_lib.course.assignments import SOURCES, with_seed

NAMES = sorted(path.stem for path in SOURCES.glob("*.ipynb"))


@cache
def source(name, seed="0"):
    return nbformat.reads(with_seed(SOURCES / f"{name}.ipynb", str(seed)), as_version=4)


def role(cell):
    return cell.metadata.get("nbgrader", {})


def answers(name, kind):
    """The part, the description and the code of each answer of this kind."""
    text = Path(__file__).with_name("answers").joinpath(f"{name}.py").read_text(encoding="utf-8")
    return re.findall(rf"^# %% {kind} (\w+):? ?([^\n]*)\n(.*?)(?=^# %%|\Z)", text, re.MULTILINE | re.DOTALL)


def tests_of(name, part=None):
    """The marks of each test cell, by its id, which is its part's and one more word."""
    marks = {role(cell)["grade_id"]: role(cell)["points"] for cell in source(name).cells if role(cell).get("grade")}
    return {test: points for test, points in marks.items() if points and part in (None, test.rpartition("_")[0])}


def failures(name, seed, given=None, only=None, explore=False):
    """Why each test failed, with the answers `given` in place of the source's, and the tests of `only` one part."""
    space, failed, given, tests = {"__name__": "__main__"}, {}, given or {}, tests_of(name)
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
        for cell in source(name, seed).cells:
            cell_id = role(cell).get("grade_id")
            if cell.cell_type != "code" or ("explore" in cell.metadata.get("tags", []) and not explore):
                continue
            if cell_id not in tests:
                with suppress(*[NotImplementedError] * bool(given)):
                    exec(given.get(cell_id, cell.source), space)
            elif cell_id in tests_of(name, only):
                try:
                    exec(cell.source, space)
                except Exception as error:
                    failed[cell_id] = f"{type(error).__name__}: {error}"
    return failed
