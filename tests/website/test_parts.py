"""The parts of the website's builder that need no run of Sphinx."""

import subprocess
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat import v4

from rbm_lib import RBM, Gaussian, Run, datasets
from rbm_lib.applications.alignments import Alignment
from rbm_lib.applications.classification import Hybrid
from rbm_lib.course.chapters import named
from tools import refresh
from tools.repository import Repository, repository_of
from tools.website import api, chapters, downloads, front
from tools.website.building import build
from tools.website.links import faults, read_pages
from tools.website.sources import ROOT

GITHUB = Repository("github.com", "Owner/rbm.course")


@pytest.mark.parametrize(
    ("what", "thing", "start", "returns"),
    [
        ("function", datasets.best_log_likelihood, "(data: ArrayLike)", "float"),
        ("function", datasets.protein_family, "(name: Literal['dhfr', 'proteases'])", "Family"),
        ("method", RBM.sample, "(count: int, ", "np.ndarray"),  # a function whose self is called model
        ("method", Alignment.split, "(held_out: float", "tuple[Alignment, Alignment]"),
        ("class", Gaussian, "(n: int, ", ""),
        ("class", Run, "(model, settings, update=0, chains=..., ", ""),
        ("class", Hybrid, "(classes, weight, generative=sampled_gradient)", ""),
    ],
)
def test_signatures_read_as_in_the_source(what, thing, start, returns):
    arguments, returned = api.signature_as_written(None, what, thing.__name__, thing)
    assert arguments.startswith(start) and returned == returns


def test_the_checker_finds_each_kind_of_fault(tmp_path):
    (tmp_path / "b c.html").write_text('<h1 id="here"></h1>')
    fine = '<a href="b%20c.html?x=1#here"></a><a href="https://example.org/"></a><a href="#"></a>'
    wrong = '<a href="gone.html"></a><a href="#there"></a><script src="//example.org/x.js"></script><img src="a.html">'
    (tmp_path / "a.html").write_text(fine + wrong)
    assert faults(tmp_path, read_pages(tmp_path)) == [
        "a.html: no alt text for a.html",
        "a.html: broken link to gone.html",
        "a.html: broken link to #there",
        "a.html: needs the network for //example.org/x.js",
    ]


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(FileExistsError, match="new or empty folder"):
        build(tmp_path, tmp_path)
    assert (tmp_path / "thesis.tex").read_text() == "mine"


def test_a_page_is_weighed_with_what_it_loads_and_not_what_it_links_to(tmp_path):
    for name in ("a.js", "b.png"):
        (tmp_path / name).write_bytes(bytes(1_600_000))
    (tmp_path / "light.html").write_text('<script src="a.js?v=1"></script><a href="b.png"></a>')
    (tmp_path / "heavy.html").write_text('<script src="a.js?v=1"></script><img src="b.png" alt="B">')
    (fault,) = faults(tmp_path, read_pages(tmp_path))
    assert fault.startswith("heavy.html: loads 3.20 MB")


@pytest.mark.parametrize(
    ("words", "stems"),
    [
        (["04"], "04_a"),
        (["4", "0"], "00_s 04_a"),
        (["1"], "01_m"),
        (["12"], "12a_x 12b_y"),
        (["12B", "appendix_a"], "12b_y appendix_a_z"),
        (["notebooks/14_f.ipynb"], "14_f"),
        ([], ""),
    ],
)
def test_chapters_are_named_as_people_type_them(words, stems):
    notebooks = [Path(f"{stem}.ipynb") for stem in ("00_s", "01_m", "04_a", "12a_x", "12b_y", "14_f", "appendix_a_z")]
    assert sorted(path.stem for path in named(notebooks, words)) == stems.split()


def test_an_unknown_chapter_is_refused_before_the_old_site_is_emptied(tmp_path):
    (tmp_path / ".course-website").touch()
    (tmp_path / "index.html").touch()
    with pytest.raises(ValueError, match="no chapter '40'"):
        build(ROOT, tmp_path, ["40"])
    assert (tmp_path / "index.html").exists()


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/Owner/rbm.course",
        " https://www.GitHub.com/Owner/rbm.course.git/ ",
        "github.com/Owner/rbm.course",
        "git@github.com:Owner/rbm.course.git",
        "ssh://git@github.com:22/Owner/rbm.course.git",
        "https://name:token@github.com/Owner/rbm.course",
    ],
)
def test_an_address_is_read_as_a_browser_or_git_shows_it(tmp_path, address):
    (tmp_path / "pyproject.toml").write_text(f'[project.urls]\nrepository = "{address}"')
    assert repository_of(tmp_path) == GITHUB


@pytest.mark.parametrize("address", ["", "course", "https://github.com/a", "github.com/a/b/tree/main", 'a.org/b"c', 3])
def test_what_is_no_address_is_refused_with_the_fix(address):
    with pytest.raises(ValueError, match="OWNER/NAME"):
        Repository.parse(address)


@pytest.mark.parametrize(
    ("repository", "links"),
    [
        (None, []),
        (
            GITHUB,
            [
                "https://colab.research.google.com/github/Owner/rbm.course/blob/main/notebooks/a.ipynb",
                "https://mybinder.org/v2/gh/Owner/rbm.course/main?urlpath=lab%2Ftree%2Fnotebooks%2Fa.ipynb",
                "https://github.com/Owner/rbm.course/blob/main/notebooks/a.ipynb",
            ],
        ),
        (
            Repository("gitlab.com", "a/b"),
            [
                "https://mybinder.org/v2/git/https%3A%2F%2Fgitlab.com%2Fa%2Fb.git/main"
                "?urlpath=lab%2Ftree%2Fnotebooks%2Fa.ipynb",
                "https://gitlab.com/a/b/-/blob/main/notebooks/a.ipynb",
            ],
        ),
    ],
)
def test_a_chapter_links_to_other_sites_only_if_there_is_a_repository(repository, links):
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell(f"# Title\n\nText.\n\n{refresh.INSTALL_NOTE}")])
    chapters.add_links(notebook, Path("notebooks/a.ipynb"), repository)
    text = notebook.cells[0].source
    assert [part for part in text.split('"') if "://" in part] == links
    assert text.startswith("# Title\n") and text.endswith("Text.") and 'href="a.ipynb" download' in text


def test_the_front_page_lists_every_notebook_under_the_part_that_the_map_gives_it(tmp_path):
    rows = ["| **One** | |", "| [1](1.ipynb) | What is $Z$? |", "| **Two** | |", "| [2](2.ipynb) | Why? |"]
    cells = [v4.new_markdown_cell("\n".join([*rows, "", "| **Notation** | | |"]))]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "0.ipynb")
    parts = front.parts_of(tmp_path, [Path(f"{number}.ipynb") for number in range(4)])
    assert {part: [(line.page, line.question) for line in lines] for part, lines in parts.items()} == {
        "One": [("0.ipynb", ""), ("1.ipynb", "What is *Z*?")],
        "Two": [("2.ipynb", "Why?"), ("3.ipynb", "")],
    }


@pytest.mark.parametrize("cloned", [True, False])
def test_the_downloads_hold_the_course_with_its_one_line_install_and_no_stray_files(tmp_path, cloned):
    root, ignored = tmp_path / "root", ".venv/big.py"
    files = {
        ".gitignore": ".venv/",
        "notebooks/a.ipynb": nbformat.writes(v4.new_notebook()),
        "pyproject.toml": '[project]\nname = "rbm-lib"\nversion = "1"',
        "rbm_lib/__init__.py": "",
    }
    for name, text in {**files, ignored: "", "assignments/1.ipynb": "", "tests/grading/answers/1.py": ""}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for command in [["init", "-q"], ["add", "."]] if cloned else []:
        subprocess.run(["git", *command], cwd=root, check=True)
    if cloned:
        (root / "my marks.csv").touch()
    packed = downloads.pack(root, tmp_path, tmp_path / "site", GITHUB)
    with zipfile.ZipFile(packed["archive"]) as archive, zipfile.ZipFile(packed["wheel"]) as wheel:
        assert sorted(archive.namelist()) == [f"rbm-course/{name}" for name in files]
        note = nbformat.reads(archive.read("rbm-course/notebooks/a.ipynb").decode(), 4).cells[0].source
        assert '%pip install "rbm-lib[course] @ git+https://github.com/Owner/rbm.course.git"' in note
        assert "rbm_lib/__init__.py" in wheel.namelist()
