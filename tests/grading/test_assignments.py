"""Each assignment's tests pass any right answer and fail the wrong ones, whatever the teacher's seed."""

import re

import nbformat
import pytest
from grading import sitting
from grading.sitting import NAMES, answers, failures, role, source

each_assignment = pytest.mark.parametrize("name", NAMES)


def each_answer(kind):
    found = [(name, *answer) for name in NAMES for answer in answers(name, kind)]
    cases = [pytest.param(name, part, code, id=f"{name}-{part}-{about}") for name, part, about, code in found]
    return pytest.mark.parametrize(("name", "part", "code"), cases)


def parts(name):
    return [role(cell)["grade_id"] for cell in source(name).cells if role(cell).get("solution")]


@each_assignment
def test_it_has_the_marks_that_it_states_and_a_written_question_with_a_rubric(name):
    notebook = source(name)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    (task,) = [cell for cell in notebook.cells if role(cell).get("task")]
    assert (sum(sitting.tests_of(name).values()), role(task)["points"]) == (80, 20)
    stated = re.findall(r"^## Part \d+\. .* \((\d+) marks\)$", text, re.MULTILINE)
    assert [*map(int, stated)] == [sum(sitting.tests_of(name, part).values()) for part in parts(name)]
    rubric, scheme = task.source.split("=== BEGIN MARK SCHEME ===")
    assert sum(map(int, re.findall(r"\| (\d+) \|", rubric))) == 20 and "END MARK SCHEME" in scheme
    assert not any(cell.get("outputs") for cell in notebook.cells)
    assert not re.search(r"^(own_work|numbers)\(", text, re.MULTILINE), "nbgrader would read the value as the marks"


@each_assignment
def test_the_teachers_seed_sets_both_seeds(name):
    def seeds(seed):
        return re.findall(r"^(?:HIDDEN_)?SEED = (\d+)", "\n".join(c.source for c in source(name, seed).cells), re.M)

    assert len({*seeds("spring"), *seeds("autumn")}) == 4


@each_assignment
def test_the_solution_passes_on_twenty_seeds_and_its_experiments_run(name):
    for seed in range(20):
        assert failures(name, seed, explore=seed == 0) == {}, seed


@each_assignment
def test_a_solution_written_another_way_passes_on_twenty_seeds(name):
    other = {part: code for part, _, code in answers(name, "other")}
    assert sorted(other) == sorted(parts(name))
    for seed in range(20):
        assert failures(name, seed, other) == {}, seed


@each_assignment
def test_it_is_tried_with_five_mistakes_and_with_the_library(name):
    assert len(answers(name, "mistake")) >= 5 and answers(name, "library")


@each_answer("mistake")
def test_a_typical_mistake_loses_marks(name, part, code):
    for seed in range(5):
        failed = failures(name, seed, {part: code}, only=part)
        assert any(why.startswith("AssertionError") for why in failed.values()), (seed, failed)


@each_answer("library")
def test_an_answer_that_only_calls_the_library_earns_nothing(name, part, code):
    failed = failures(name, 0, {part: code}, only=part)
    assert failed.keys() == sitting.tests_of(name, part).keys()
    assert all("Write this yourself" in why for why in failed.values()), failed


@each_assignment
@pytest.mark.parametrize("body", ["raise NotImplementedError", "pass"])
def test_a_part_that_is_left_blank_earns_nothing(name, body):
    for cell in (cell for cell in source(name).cells if role(cell).get("solution")):
        part = role(cell)["grade_id"]
        blank = re.sub(r"### BEGIN SOLUTION.*?### END SOLUTION", body, cell.source, flags=re.DOTALL)
        assert failures(name, 0, {part: blank}, only=part).keys() == sitting.tests_of(name, part).keys()
