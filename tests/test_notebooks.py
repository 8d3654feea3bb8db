"""The committed notebooks are fit to read, and the tools that store and test them work."""

import re
import subprocess
import sys

import nbformat
import pytest

from rbm_lib.display.widgets import INVITATION
from tools import refresh
from tools.repository import repository_of

NOTE = refresh.install_note(repository_of(refresh.ROOT))
NOTEBOOKS = sorted([*refresh.ROOT.glob("notebooks/*.ipynb"), *refresh.ROOT.glob("projects/*.ipynb")])


@pytest.fixture(params=NOTEBOOKS, ids=lambda path: path.stem)
def path(request):
    return request.param


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def test_a_notebook_is_stored_whole_small_and_clean(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "run tools/refresh.py"
    assert path.stat().st_size < 1.5e6
    assert "vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    assert not [o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"]
    pictures = [o for o in outputs(notebook) if "image/png" in o.get("data", {})]
    assert pictures and all(o.metadata.get("image/png", {}).get("alt") for o in pictures)
    if path.name[:2].isdigit():
        assert any(INVITATION in o.get("data", {}).get("text/plain", "") for o in outputs(notebook))


def test_the_first_cell_says_how_to_install(path):
    first = nbformat.read(path, as_version=4).cells[0]
    assert first.source.endswith(NOTE), "run tools/refresh.py --no-run"


def test_solutions_are_folded_and_verified(path):
    for cell in nbformat.read(path, as_version=4).cells:
        tags = set(cell.metadata.get("tags", []))
        if cell.cell_type == "code" and tags & refresh.FOLDED_TAGS:
            assert cell.metadata.jupyter.source_hidden
            assert cell.source.startswith("#"), "the first line shows when the cell is folded"
            assert "folded" not in tags or cell.metadata.cellView == "form"
            assert "solution" not in tags or re.search(r"\.verify\(|\bassert", cell.source)


def test_links_to_files_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([\w./-]+\.(?:ipynb|md|py))[)#]", prose)
    assert [target for target in targets if not (path.parent / target).exists()] == []


WIDGET = """
import os
from rbm_lib.display import Slider, live

def draw(ax, x):
    ax.plot([0, x])
    return f"exact {1 / x:.2f}, trained ≈ {os.getpid() * TRAINED}"
"""


def write(path, *sources):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources]), path)


def run_refresh(*arguments):
    command = [sys.executable, refresh.__file__, *arguments]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def test_the_install_note_is_added_once_and_without_running(tmp_path):
    path, notebook = tmp_path / "a.ipynb", nbformat.read(NOTEBOOKS[0], as_version=4)
    notebook.cells[0].source = f"# Title\n\n{refresh.NOTE_LEAD} An older wording.\n\nMore."
    notebook.cells.append(nbformat.v4.new_code_cell("1 / 0"))
    nbformat.write(notebook, path)
    assert run_refresh("--no-run", path).returncode == 0
    once, after = path.read_bytes(), nbformat.read(path, as_version=4)
    assert after.cells[0].source == f"# Title\n\nMore.\n\n{NOTE}"
    assert outputs(after) == outputs(notebook) != []
    assert run_refresh("--no-run", path).returncode == 0
    assert path.read_bytes() == once


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("# Check: the sum is 1\nx = 1", "Check: the sum is 1"),
        ("#@title Drawing code\nx = 1", "Drawing code"),
        ("# @title Drawing code\nx = 1", "Drawing code"),
        ("x = 1", "Code"),
    ],
)
def test_a_folded_cell_folds_in_jupyterlab_and_on_colab_and_passes_ruff(tmp_path, source, title):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source, metadata={"tags": ["folded"]})])
    refresh.tidy(notebook)
    cell, once = notebook.cells[-1], nbformat.writes(notebook)
    assert cell.source == f"# @title {title}\nx = 1"
    assert cell.metadata == {"tags": ["folded"], "jupyter": {"source_hidden": True}, "cellView": "form"}
    refresh.tidy(notebook)
    assert nbformat.writes(notebook) == once
    refresh.save(notebook, tmp_path / "a.ipynb")
    for check in (["check"], ["format", "--check"]):
        subprocess.run([sys.executable, "-m", "ruff", *check, tmp_path / "a.ipynb"], cwd=refresh.ROOT, check=True)


def test_refreshing_twice_gives_the_same_bytes(tmp_path):
    path, stored = tmp_path / "a.ipynb", []
    for _ in range(2):
        write(path, WIDGET, "TRAINED = 0", "live(draw, x=Slider('x', [1, 2]), alt='A line.')")
        assert run_refresh(path).returncode == 0
        stored.append(path.read_bytes())
    assert stored[0] == stored[1]
    assert b"image/png" in stored[0] and b"vnd.jupyter.widget" not in stored[0]


def test_a_notebook_that_fails_is_left_as_it_was(tmp_path):
    path = tmp_path / "a.ipynb"
    write(path, "1 / 0")
    before, result = path.read_bytes(), run_refresh(path)
    assert result.returncode == 1 and "ZeroDivisionError" in result.stderr
    assert path.read_bytes() == before


def test_nbval_ignores_trained_figures_but_not_exact_ones_or_a_bug_at_an_extreme(tmp_path):
    path = tmp_path / "a.ipynb"
    write(
        path,
        WIDGET + "TRAINED = -1.5",
        "live(draw, x=Slider('x', [1, 2]), alt='A line.')",
        "live(draw, x=Slider('x', [1, 0]), alt='A line.')",
        "print(f'≈ {os.getpid():,} ± {os.getpid() / 7:.1e}, then 1')",
        "print(f'≈ 1, then {os.getpid()}')",
    )
    assert run_refresh(path).returncode == 0
    command = [sys.executable, "-m", "pytest", "-p", "conftest", "-p", "no:cacheprovider", "--nbval", "-v", path]
    result = subprocess.run(command, cwd=refresh.ROOT, capture_output=True, text=True, errors="replace")
    verdicts = re.findall(r"Cell \d (PASSED|FAILED)", result.stdout)
    assert verdicts == ["PASSED", "PASSED", "FAILED", "PASSED", "FAILED"], result.stdout
