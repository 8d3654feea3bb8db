"""The page for teachers keeps up with the notebooks."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
TEACHERS = (ROOT / "docs" / "teachers.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_each_chapter_is_listed_with_the_time_that_it_states(path):
    opening = nbformat.read(path, as_version=4).cells[0].source
    stated = re.search(r"(?:Allow|It takes)\s+(?:about\s+)?(\w+)\s+(?:minutes|hour)", opening)[1]
    (label,) = re.findall(rf"^\[(\w+)\]: \.\./notebooks/{path.name}$", TEACHERS, re.MULTILINE)
    assert re.findall(rf"\]\[{label}\] \| (\d+) \|", TEACHERS) == [{"an": "60", "five": "5"}.get(stated, stated)]
