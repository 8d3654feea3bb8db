"""A teacher's folder, and one assignment's way through nbgrader's own commands."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from grading.sitting import NAMES, answers, role, source
from nbgrader.api import Gradebook

from rbm_lib.course import assignments
from rbm_lib.course.cli import main

NAME = NAMES[0]
SOLUTION = {role(cell)["grade_id"]: cell.source for cell in source(NAME).cells if role(cell).get("solution")}
OTHER = {part: code for part, _, code in answers(NAME, "other")}
STUDENTS = {  # nbgrader takes them in this order
    "a-endless": SOLUTION | {"hand": "import time\nwhile True:\n    time.sleep(0.1)"},
    "blank": {},
    "half": {part: OTHER[part] for part in ("hand", "energy", "table", "belief")},
    "right": SOLUTION,
    "untidy": OTHER | {"energy": OTHER["energy"].replace("):\n", "):\n    np.log(0.0)  # warns\n", 1)},
}


def nbgrader(folder, *arguments):
    private = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(folder.with_name("jupyter")))
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | private, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher") / "my term"
    assert main(["assignments", str(folder), "--seed", "spring"]) == 0
    nbgrader(folder, "generate_assignment", "*")
    return folder


def secret_lines(notebook):
    """The lines of solutions, hidden tests and mark schemes, except for those that also stand outside them."""
    text = "\n".join(cell.source for cell in notebook.cells)
    region = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END \1", re.DOTALL)
    lines = {line.strip() for _, inside in region.findall(text) for line in inside.splitlines()}
    return {line for line in lines if len(line) > 12 and line not in region.sub("", text)}


@pytest.mark.parametrize("name", NAMES)
def test_a_released_notebook_holds_no_solution_hidden_test_or_mark_scheme(term, name):
    released = nbformat.read(term / "release" / name / f"{name}.ipynb", as_version=4)
    text, secret = "\n".join(cell.source for cell in released.cells), secret_lines(source(name, "spring"))
    assert len(secret) > 30 and any(line.startswith("HIDDEN_SEED = ") for line in secret)
    assert [line for line in secret if line in text] == [] and not re.search("HIDDEN|hidden_cases|BEGIN ", text)
    assert all("NotImplementedError" in cell.source for cell in released.cells if role(cell).get("solution"))
    assert [path.name for path in (term / "release" / name).iterdir()] == [f"{name}.ipynb"]


def test_the_whole_cycle_gives_each_student_the_marks_that_they_earned(term):
    for student, given in STUDENTS.items():
        notebook = nbformat.read(term / "release" / NAME / f"{NAME}.ipynb", as_version=4)
        for cell in notebook.cells:
            cell.source = given.get(role(cell).get("grade_id"), cell.source)
            if student == "blank" and role(cell).get("grade"):
                cell.source = "pass"
        if student == "untidy":
            notebook.cells = [cell for cell in notebook.cells if role(cell).get("grade_id") != "map_hidden"]
        (term / "submitted" / student / NAME).mkdir(parents=True)
        nbformat.write(notebook, term / "submitted" / student / NAME / f"{NAME}.ipynb")
    nbgrader(term, "autograde", NAME, "--Execute.timeout=20")
    with Gradebook(f"sqlite:///{term / 'gradebook.db'}", "rbm") as book:
        marks = {student: book.find_submission(NAME, student).score for student in STUDENTS}
        assert marks == {"a-endless": 72, "blank": 0, "half": 42, "right": 80, "untidy": 80}
        book.find_grade("written", NAME, NAME, "right").manual_score = 20
        book.db.commit()
    assert "MARK SCHEME" in (term / "autograded" / "right" / NAME / f"{NAME}.ipynb").read_text(encoding="utf-8")

    nbgrader(term, "generate_feedback", NAME, "--student", "[hr]*")
    right, half = ((term / "feedback" / who / NAME / f"{NAME}.html").read_text("utf-8") for who in ("right", "half"))
    assert "100.0 / 100.0" in right and "42.0 / 100.0" in half and "NotImplementedError" in half
    assert not re.search("hidden_cases|hidden_entropy|HIDDEN|MARK SCHEME", right + half)
    nbgrader(term, "export")
    assert re.search(r"right,.*,100\.0,100\.0$", (term / "grades.csv").read_text(encoding="utf-8"), re.MULTILINE)


def test_a_folder_keeps_its_seed_and_a_teachers_edits(tmp_path, capsys):
    first, second = (tmp_path / name / "source" / NAME / f"{NAME}.ipynb" for name in "ab")
    assert main(["assignments", str(tmp_path / "a")]) == main(["assignments", str(tmp_path / "b")]) == 0
    made = first.read_bytes()
    assert made != second.read_bytes()
    first.unlink()
    (tmp_path / "a" / "nbgrader_config.py").write_text("mine")
    assert main(["assignments", str(tmp_path / "a")]) == 0
    assert first.read_bytes() == made and (tmp_path / "a" / "nbgrader_config.py").read_text() == "mine"
    assert "are kept. Rename one to get a fresh copy:\n    nbgrader_config.py\n" in capsys.readouterr().out
    assert main(["assignments", str(tmp_path / "a"), "--seed", "7"]) == 1
    assert "another seed" in capsys.readouterr().err


def test_without_the_sources_it_says_where_they_are(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(assignments, "SOURCES", tmp_path / "missing")
    assert main(["assignments", str(tmp_path / "a")]) == 1
    assert "Clone the course's repository" in capsys.readouterr().err and not (tmp_path / "a").exists()
