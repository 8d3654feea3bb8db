"""`rbm figures` saves what a chapter draws as vector files, in reading order, and writes over nothing."""

import base64
import io
import re
import sys
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from rbm_lib.course import chapters
from rbm_lib.course.cli import main
from rbm_lib.display import figure, vectors

SVG = "{http://www.w3.org/2000/svg}"
FIGURE = """
from rbm_lib.display import Slider, figure, film, live
with figure("A <b>line</b> | ../*up*") as ax:
    ax.plot([0, 1], gid="line")
"""
MOVING = """
def draw(ax, n):
    ax.plot([0, n], gid=f"n-{n}")
    return f"Up to {n}."
live(draw, alt="A widget", n=Slider("Height", [6, 7, 8], 7))
film(draw, range(4), alt="A film", stills=[1, -1])
"""


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(chapters, "COURSE", tmp_path)
    (tmp_path / "notebooks").mkdir()
    cells = [new_markdown_cell("# One"), new_code_cell(FIGURE), new_markdown_cell("## Moving\n```\n# code\n```")]
    nbformat.write(new_notebook(cells=[*cells, new_code_cell(MOVING)]), tmp_path / "notebooks" / "01_one.ipynb")
    nbformat.write(new_notebook(cells=[new_code_cell("1 / 0")]), tmp_path / "notebooks" / "02_two.ipynb")
    return tmp_path


def test_figures_widgets_and_stills_are_saved_in_order_and_a_failed_chapter_leaves_nothing(course, capsys):
    assert main(["figures", str(course / "out")]) == 1
    assert "02_two.ipynb stopped with ZeroDivisionError" in capsys.readouterr().err
    (folder,) = (course / "out").iterdir()
    files = sorted(folder.glob("*.svg"))
    assert [path.stem for path in files] == ["01-01-a-b-line-b-up", "01-02-a-widget", "01-03-a-film", "01-04-a-film"]
    for path, curve in zip(files, ["line", "n-7", "n-1", "n-3"], strict=True):
        drawing = ElementTree.parse(path)
        assert drawing.find(f".//{SVG}g[@id='{curve}']/{SVG}path") is not None
        assert drawing.find(f".//{SVG}image") is None
    index = (folder / "index.md").read_text("utf-8")
    assert re.findall("^## (.*)", index, re.MULTILINE) == ["One", "Moving"]
    assert re.findall(r"\]\((.*?)\)", index) == [path.name for path in files]
    assert r"A \<b\>line" in index and "Height = 7. Up to 7." in index and "Frame 4 of 4. Up to 3." in index

    files[0].write_text("my own")
    assert main(["figures", str(course / "out"), "--chapters", "1"]) == 0
    assert files[0].read_text() == "my own" and "is kept" in capsys.readouterr().out


def test_without_nbclient_it_says_what_to_install(course, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nbclient", None)
    assert main(["figures", str(course / "out")]) == 1
    assert '"slides"' in capsys.readouterr().err and not (course / "out").exists()


def exported(monkeypatch, kind):
    shown = []
    monkeypatch.setenv("RBM_FIGURES", kind)
    monkeypatch.setattr(vectors, "display", lambda output, raw: shown.append(output[vectors.MIME]["file"]))
    monkeypatch.setattr("rbm_lib.display.canvas.display", lambda *_, **__: None)
    with figure("Pixels") as ax:
        ax.imshow(np.eye(3), cmap="gray", interpolation="antialiased")
    return [base64.b64decode(file) for file in shown]


def test_a_small_image_is_stored_as_sharp_blocks(monkeypatch):
    (file,) = exported(monkeypatch, "svg")
    address = ElementTree.fromstring(file).find(f".//{SVG}image").get("{http://www.w3.org/1999/xlink}href")
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("L"))
    block = np.array(pixels.shape) // 3
    assert min(block) > 100 and np.array_equal(pixels, np.kron(255 * np.eye(3), np.ones(block)))


def test_a_pdf_has_real_text_and_an_ordinary_run_exports_nothing(monkeypatch):
    (file,) = exported(monkeypatch, "pdf")
    assert file.startswith(b"%PDF") and b"/FontFile2" in file and b"/Interpolate true" not in file
    assert exported(monkeypatch, "") == []
