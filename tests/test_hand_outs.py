"""`rbm lab --chapters` copies part of the course, and no link in any copy leads nowhere."""

import json
import os
import posixpath
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from rbm_lib.course import lab, links
from rbm_lib.course.chapters import chosen, word_for
from rbm_lib.course.cli import main
from rbm_lib.course.contents import contents
from rbm_lib.support.files import COURSE

MARKDOWN = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
NOTE = f"‡ *{links.LEFT_OUT}*"


class Addresses(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.found = []
        self.feed(MARKDOWN.render(markdown))

    def handle_starttag(self, tag, attributes):
        self.found += [value for key, value in attributes if key in ("href", "src")]


def prose(name, content):
    if name.endswith(".ipynb"):
        return ["".join(cell["source"]) for cell in json.loads(content)["cells"] if cell["cell_type"] == "markdown"]
    return [content.decode()] if name.endswith(".md") else []


def broken(files):
    """The links that lead to no file or no heading, as a real Markdown parser finds them."""
    for name, content in files.items():
        for url in (urlsplit(address) for text in prose(name, content) for address in Addresses(text).found):
            target = (
                posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(url.path))) if url.path else name
            )
            if url.scheme:
                continue
            if target not in files:
                yield name, url.path
            elif url.fragment:
                titles = re.findall(r"^#+ (.*)", "\n".join(prose(target, files[target])), re.MULTILINE)
                if url.fragment not in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]:
                    yield name, url.fragment


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def copy(folder, *options):
    return main(["lab", str(folder), "--copy-only", *options])


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (["4,5"], "04 05"),
        (["4,", "5"], "04 05"),
        (["4-6", "A"], "04 05 06 appendix_a"),
        (["11–12"], "11 12a 12b"),
        (["12B-13,0"], "00 12b 13"),
        (["20-a"], "20 appendix_a"),
    ],
)
def test_chapters_are_named_as_people_type_them(typed, words):
    assert [word_for(path) for path in chosen(typed)] == words.split()


@pytest.mark.parametrize("word", ["40", "4-40", "6-4", "4.5", "4-", ",", "", "Z"])
def test_a_wrong_chapter_is_refused_before_anything_is_copied(word, tmp_path, capsys):
    assert copy(tmp_path / "new", "--chapters", word) == 1
    assert re.search("no chapter|backwards", capsys.readouterr().err) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("[in](here.md#a) and [out](gone.md#a)", "[in](here.md#a) and out‡"),
        ('[`a[0]`\nb](<gone.md> "title")', "`a[0]`\nb‡"),
        (
            "[4], [five][4], [4][] and [6]\n\n[4]: gone.md\n[6]: ../docs/here.md",
            "4‡, five‡, 4‡ and [6]\n\n[6]: ../docs/here.md",
        ),
        ("[![a cat](gone.png)](here.md)", "[A picture‡ (a cat)](here.md)"),
        ('<a href="gone.md">out</a> <img alt="" src="gone.png">', "out‡ A picture‡"),
        ("from [0, 1) by [this](gone.md) to (0, 1]", "from [0, 1) by this‡ to (0, 1]"),
        ("`[a](gone.md)` $f[0](x)$\n\n```\n[a](gone.md)\n```\n[b](../README.md)", None),
    ],
)
def test_a_link_to_what_is_left_out_becomes_marked_text(text, mended):
    page = {"docs/page.md": f"# T\n\n{text}".encode(), "docs/here.md": b"# A"}
    assert list(broken(page))
    page["docs/page.md"] = links.within(page["docs/page.md"], "docs/page.md", page)
    assert page["docs/page.md"].decode() == f"# T\n\n{NOTE}\n\n{mended or text.replace('[b](../README.md)', 'b‡')}"
    assert not list(broken(page))


def test_the_search_finds_the_links_of_a_chapter_that_is_copied_alone():
    (path,) = chosen(["4"])
    found = {target for _, target in broken({f"notebooks/{path.name}": path.read_bytes()})}
    assert {"05_contrastive_divergence.ipynb", "../rbm_lib/model.py"} <= found


@pytest.mark.parametrize("part", ["all", "projects", *map(word_for, chosen(None))])
def test_no_link_leads_nowhere(part):
    assert list(broken(contents(COURSE, [part], student=True, held=()))) == []


def test_a_hand_out_has_what_its_chapters_link_to_and_grows_only_when_asked(tmp_path, capsys):
    assert copy(tmp_path, "--student", "--chapters", "4", "5") == 0
    before = files_in(tmp_path)
    assert [name[10:12] for name in sorted(before) if name.endswith(".ipynb")] == ["04", "05"]
    assert "rbm_lib/model.py" in before and not (tmp_path / "docs").exists()
    five = tmp_path / "notebooks" / "05_contrastive_divergence.ipynb"
    nbformat.validate(nbformat.read(five, as_version=4))
    assert "chapter 6‡" in five.read_text("utf-8") and NOTE in five.read_text("utf-8")

    five.unlink()
    assert copy(tmp_path) == 0 and files_in(tmp_path) == before
    assert copy(tmp_path, "--chapters", "6") == 0 and "Its chapters: 04, 05, 06." in capsys.readouterr().out
    after = files_in(tmp_path)
    assert "[chapter 6](06_" in five.read_text("utf-8") and not list(broken(after))
    assert not [name for name, content in after.items() if b"# Solution to" in content]


def test_the_copies_of_the_source_do_not_hide_the_library(tmp_path):
    copy(tmp_path, "--chapters", "4")
    command = [sys.executable, "-c", "import rbm_lib.model; print(rbm_lib.model.__file__)"]
    found = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert Path(found.strip()).parents[1] == COURSE


@pytest.mark.skipif(sys.platform == "win32", reason="there it starts a process")
def test_jupyterlab_opens_at_the_first_chapter_that_is_there_even_with_a_damaged_record(tmp_path, monkeypatch, capsys):
    commands = []
    monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command))
    main(["lab", str(tmp_path), "--chapters", "A", "20"])
    shutil.copy(tmp_path / "docs" / "gpu.md", tmp_path / "rbm-course.json")
    main(["lab", str(tmp_path)])
    first = f"--LabApp.default_url=/lab/tree/notebooks/{chosen(['20'])[0].name}"
    assert [first in command for command in commands] == [True, True] and "damaged" in capsys.readouterr().err
    assert f"--FileContentsManager.pre_save_hook={lab.__name__}.strip_widgets" in commands[0]
