"""What goes on a slide, and that every chapter has a deck which keeps up with it. tests/pages/ opens the decks."""

import json
import re

import pytest
from nbformat import v4, write

from rbm_lib.course.chapters import chosen
from rbm_lib.course.cli import main
from rbm_lib.course.slides import content, pages

TEXT = """## Sums

The total is about 42, which is **large. Very** large.
It needs $a < b$, see [the proof](01.ipynb).

So it is

$$x = 1$$

<details><summary>Solution</summary>

The secret.

</details>"""
CODE = "def one():\n    return 1\n\n\ndef two():\n    return 2"


def chapter(*show, on_code=False, title="T", text=TEXT):
    outputs = [v4.new_output("stream", text=printed) for printed in ("first <b>", "second")]
    cells = [v4.new_markdown_cell("# 1. Title"), v4.new_markdown_cell(text), v4.new_code_cell(CODE, outputs=outputs)]
    cells[1 + on_code].metadata["slides"] = [{"title": title, "show": list(show)}]
    return [*cells, v4.new_markdown_cell("What it means.\n\nAnother matter.")]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("total is … 42", "Total is about 42."),
        ("Very** large. It needs $a < b$", "Very large. It needs $a < b$."),
        ("x =", "$$x = 1$$"),
        ("So it is", "So it is"),
    ],
)
def test_a_quotation_stands_as_a_sentence_and_a_formula_comes_whole(words, said):
    slide = content.slides(chapter(words))[1]
    assert (slide.section, slide.said) == ("Sums", [said]) and slide.notes[0].startswith(("The total", "So it"))


def test_a_slide_follows_an_edit_to_its_chapter():
    assert content.slides(chapter("The total … which", text=TEXT.replace("42", "43")))[1].said == [
        "The total is about 43, which."
    ]


def test_a_code_cell_gives_its_outputs_and_functions_with_the_text_round_it_as_notes():
    slide = content.slides(chapter("code two", "output 2", "What it", on_code=True))[1]
    assert slide.shown == ["def two():\n    return 2", [v4.new_output("stream", text="second")]]
    assert slide.notes == ["What it means."]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("The secret", "0 times"),
        ("large", "2 times"),
        ("needs $a", "inside a formula"),
        ("output 3", "2 outputs"),
        ("code three", "no function three"),
        ("…", "Write it as"),
        (7, "Write it as"),
    ],
)
def test_a_pointer_that_leads_nowhere_is_explained_and_nothing_is_written(tmp_path, capsys, words, cause):
    write(v4.new_notebook(cells=chapter(words, on_code=True)), tmp_path / "01_a.ipynb")
    assert main(["slides", str(tmp_path / "out"), "--notebooks", str(tmp_path)]) == 1
    said = capsys.readouterr().err
    assert "01_a.ipynb" in said and "cell 3" in said and cause in said and not (tmp_path / "out").exists()


def test_text_stays_text_and_links_go():
    page = pages.deck(chapter("It needs … (01.ipynb).", "output 1", on_code=True, title="<i>T</i>"), "_static")
    assert r"\(a &lt; b\),</span> see the proof." in page and "first &lt;b&gt;" in page and "&lt;i&gt;T" in page
    assert "secret" not in page


def test_the_chapters_can_be_named_in_two_goes(tmp_path):
    assert main(["slides", str(tmp_path), "--chapters", "4", "--chapters", "1"]) == 0
    assert sorted(path.name[:2] for path in tmp_path.glob("0*.html")) == ["01", "04"]


def test_later_decks_join_the_index_and_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    assert main(["slides", str(tmp_path / "decks"), "--chapters", "4"]) == 0
    assert main(["slides", str(tmp_path / "decks"), "--chapters", "1"]) == 0
    assert re.findall(r'<li><a href="(\d+)', (tmp_path / "decks" / "index.html").read_text("utf-8")) == ["01", "04"]
    assert main(["slides", str(tmp_path), "--chapters", "4"]) == 1
    assert "Name a new or empty folder" in capsys.readouterr().err and not (tmp_path / "index.html").exists()


@pytest.mark.parametrize("path", chosen(None), ids=lambda path: path.stem)
def test_a_chapters_deck_has_all_that_moves_and_no_number_of_its_own(path):
    cells = json.loads(path.read_bytes())["cells"]
    slides = content.slides(cells)
    assert len(slides) >= 5 and slides[0].said
    shown = [output for slide in slides for item in slide.shown if not isinstance(item, str) for output in item]
    lesson = "\n".join("".join(cell["source"]) for cell in cells)
    for cell in cells:
        if "".join(cell["source"]).startswith("## Exercises"):
            break
        for output in cell.get("outputs", []):
            if 'class="rbm-live' in "".join(output.get("data", {}).get("text/html", "")):
                assert output in shown, output["data"]["text/plain"][0]
    assert [n for slide in slides for n in re.findall(r"\d+(?:[.,]\d+)*", slide.title) if n not in lesson] == []
