"""The page on projects keeps up with their notebooks."""

import re
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "projects.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(ROOT.glob("projects/*.ipynb")), ids=lambda path: path.stem)
def test_the_page_asks_a_projects_own_question_and_its_marks_make_100(path):
    first, *_, last = nbformat.read(path, as_version=4).cells
    title = re.match(r"# Project (.+)", first.source)[1]
    (question,) = re.findall(r"\*\*([^*]+\?)\*\*", first.source)
    assert f"| [{title}](../projects/{path.name}) | {question} |" in PAGE

    *common, own = map(int, re.findall(r"^\|[^|]+\| (\d+) \|", PAGE, re.MULTILINE))
    marks = last.source.partition("## Marks")[2]
    stated, each = map(int, re.search(r"gives (\d+) marks, and these rows give (\d+) each", marks).groups())
    rows = len(re.findall(r"^\| ", marks, re.MULTILINE)) - 1  # less the heading
    assert (sum(common), own) == (stated, rows * each) and stated + own == 100


def test_the_example_of_a_verdict_runs():
    (code,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(code, {})
