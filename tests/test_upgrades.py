"""A reader's folder follows the course from release to release, and loses nothing. Most tests use a tiny course."""

import itertools
import json
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rbm_lib.course import copying, record
from rbm_lib.course.lab import copy_course, report
from rbm_lib.support.files import COURSE

ONE, TWO = Path("notebooks/01_one.ipynb"), Path("notebooks/02_two.ipynb")
PROJECT, PAGE = Path("projects/maze.ipynb"), Path("docs/page.md")


def release(course, version, output="3"):
    texts = {ONE: "[two](02_two.ipynb), [page](../docs/page.md)", TWO: "[one](01_one.ipynb)", PROJECT: "A maze"}
    for name, text in texts.items():
        cells = [
            new_markdown_cell(f"Version {version}\n{text}", id="a"),
            new_code_cell("1 + 2", id="b", outputs=[new_output("stream", text=output)]),
            new_code_cell("SECRET", id="c", metadata={"tags": ["solution"]}),
        ]
        write(course / name, json.dumps(new_notebook(cells=cells)))
    write(course / PAGE, f"# Version {version}\n\n![A cat](cat.png) [more](more.md)\n")
    for name in ("docs/cat.png", "docs/more.md", "docs/projects.md", "assignments/one.ipynb"):
        write(course / name, "[the source](../assignments/one.ipynb)")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def change(path, how):
    notebook = nbformat.read(path, as_version=4)
    how(notebook)
    nbformat.write(notebook, path)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path, monkeypatch):
    release(course := tmp_path.resolve() / "course", 1)
    monkeypatch.setattr(copying, "COURSE", course)
    return course


@pytest.fixture
def folder(tmp_path, course):
    copy_course(tmp_path / "mine", student=True, chapters=["1"])
    return tmp_path / "mine"


def test_pages_bring_only_their_pictures_projects_come_when_asked_and_assignments_never(folder):
    held = {record.NAME, ONE.as_posix(), "docs/page.md", "docs/cat.png"}
    assert files_in(folder).keys() == held
    copy_course(folder, chapters=["Projects"])
    assert files_in(folder).keys() - held == {PROJECT.as_posix(), "docs/projects.md"}
    copy_course(folder, chapters=["all"])
    copy_course(whole := folder.with_name("whole"), student=True)
    assert files_in(folder) == files_in(whole) and (whole / TWO).exists() and not (whole / "assignments").exists()


def run_and_save(notebook):
    notebook.metadata |= {"kernelspec": {"name": "mine", "display_name": "Mine"}, "language_info": {"name": "python"}}
    notebook.cells[1] |= {"execution_count": 7, "outputs": [new_output("stream", text="my run")], "id": "new"}
    notebook.cells[1].metadata |= {"scrolled": True, "tags": [], "editable": True, "slideshow": {"slide_type": ""}}
    notebook.cells.append(new_code_cell())  # Shift+Enter in the last cell adds it


def test_a_notebook_that_was_only_run_keeps_its_outputs_until_the_course_changes(folder, course):
    change(folder / ONE, run_and_save)
    before = files_in(folder)
    assert copy_course(folder).kept == [] and files_in(folder) == before
    release(course, 1, output="a corrected picture")
    assert copy_course(folder).updated == [ONE] and "corrected" in (folder / ONE).read_text("utf-8")
    change(folder / ONE, run_and_save)
    release(course, 2)
    assert copy_course(folder).updated == [PAGE, ONE] and "Version 2" in (folder / ONE).read_text("utf-8")


@pytest.mark.parametrize(
    "work",
    [
        lambda notebook: notebook.cells[1].update(source="1 + 2  # why?"),
        lambda notebook: notebook.cells.append(new_markdown_cell("A note")),
        lambda notebook: notebook.cells.pop(),
        lambda notebook: notebook.cells.reverse(),
        lambda notebook: notebook.cells[0].update(cell_type="raw"),
        lambda notebook: notebook.cells[0].update(attachments={"a.png": {"image/png": "AAAA"}}),
        lambda notebook: notebook.cells[0].metadata.update(tags=["mine"]),
        lambda notebook: notebook.cells[0].metadata.update(slideshow={"slide_type": "slide"}),
        lambda notebook: notebook.metadata.update(authors=[{"name": "Me"}]),
    ],
)
def test_work_is_kept_and_listed_while_the_rest_is_updated(work, folder, course):
    change(folder / ONE, work)
    mine = (folder / ONE).read_bytes()
    assert "newer" not in report(folder, copy_course(folder))
    release(course, 2)
    copied = copy_course(folder)
    assert (copied.kept, copied.updated) == ([ONE], [PAGE]) and (folder / ONE).read_bytes() == mine
    assert f"newer version of: {ONE.name}" in report(folder, copied)


def test_the_record_survives_a_zip_and_windows_line_ends(folder, course, tmp_path):
    with zipfile.ZipFile(tmp_path / "mail.zip", "w") as archive:
        for name, content in files_in(folder).items():
            if not name.startswith("."):
                archive.writestr(name, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n"))
    shutil.unpack_archive(tmp_path / "mail.zip", theirs := tmp_path / "theirs")
    release(course, 2)
    copied = copy_course(theirs)
    assert (copied.new, copied.kept, copied.updated) == ([], [], [PAGE, ONE])
    assert b"SECRET" not in (theirs / ONE).read_bytes()


def test_after_an_interrupt_at_any_write_a_later_release_still_updates_everything(folder, course, monkeypatch):
    release(course, 3)
    copy_course(clean := folder.with_name("clean"), student=True, chapters=["1", "2"])
    replace = Path.replace
    for writes in itertools.count():
        shutil.copytree(folder, trial := folder.with_name(str(writes)))
        allowed = iter(range(writes))

        def stop(draft, path, allowed=allowed):
            if next(allowed, None) is None:
                raise KeyboardInterrupt
            replace(draft, path)

        release(course, 2)
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stop)
            try:
                copy_course(trial, chapters=["2"])
                break
            except KeyboardInterrupt:
                release(course, 3)
        copy_course(trial, chapters=None if writes else ["2"])
        assert files_in(trial) == files_in(clean)
    assert writes == 5  # three files, and the record before and after


def test_a_save_during_the_update_is_kept(folder, course, monkeypatch):
    release(course, 2)
    monkeypatch.setattr(record.Record, "write", lambda *_: write(folder / ONE, "saved just now"))
    assert copy_course(folder).kept == [ONE]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        *[(text, "damaged") for text in ("", "{", "[]", "null", '{"format": 1}')],
        *[({key: value}, "damaged") for key in ("student", "chapters", "unedited", "given") for value in (None, "01")],
        ({"unedited": {"a": 1}}, "damaged"),
        ('{"format": 2}', "newer release"),
        ({"release": "99.0"}, "newer release"),
    ],
)
def test_a_record_that_cannot_be_used_changes_nothing(damage, message, folder, course):
    path = folder / record.NAME
    write(path, damage if isinstance(damage, str) else json.dumps(json.loads(path.read_bytes()) | damage))
    release(course, 2)
    before = files_in(folder)
    with pytest.raises(record.RecordError, match=message):
        copy_course(folder)
    assert files_in(folder) == before


def test_a_hand_out_that_lost_its_record_is_recognised(folder):
    before = files_in(folder)
    (folder / record.NAME).unlink()
    copy_course(folder)
    assert files_in(folder) == before


def test_a_renamed_chapter_arrives_and_the_old_file_stays(folder, course):
    (course / ONE).rename(course / "notebooks" / "01_first.ipynb")
    write(folder / "notebooks" / "mine.ipynb", "mine")
    copied = copy_course(folder)
    assert (copied.new, copied.retired) == ([Path("notebooks/01_first.ipynb")], [ONE]) and (folder / ONE).exists()
    assert str(ONE) in report(folder, copied) and "mine.ipynb" not in report(folder, copied)


@pytest.mark.parametrize("name", [ONE, ONE.parent])
def test_nothing_is_written_over_a_link_or_through_it(name, folder, course, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (folder / name).rename(elsewhere / name.name)
    try:
        (folder / name).symlink_to(elsewhere / name.name)
    except OSError:
        pytest.skip("links need a privilege on Windows")
    before = files_in(elsewhere)
    release(course, 2)
    assert f"{name} (a link)" in report(folder, copy_course(folder, chapters=["2"]))
    assert (folder / name).is_symlink() and files_in(elsewhere) == before


def test_a_clone_is_left_alone(course, tmp_path):
    shutil.copytree(course, other := tmp_path / "another clone")
    write(other / "rbm_lib" / "__init__.py", "")
    before = files_in(tmp_path)
    for clone in (course, other):
        assert "nothing was copied" in report(clone, copy_course(clone, student=True, chapters=["1"]))
    with pytest.raises(ValueError, match="course's own files"):
        copy_course(course / "notebooks")
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("edition", ["full", "student"])
def test_a_folder_of_the_first_release_is_recognised_and_updated(edition, tmp_path):
    """The archive has three files of each edition, as that release's `rbm lab` wrote them, less the outputs."""
    shutil.unpack_archive(Path(__file__).parent / "files" / "folders_2b588af.zip", tmp_path)
    folder, chapter, edited = tmp_path / edition, Path("notebooks/04_the_rbm.ipynb"), Path("docs/gpu.md")
    write(folder / edited, mine := (folder / edited).read_text("utf-8") + "My note.")
    copied = copy_course(folder)
    assert chapter in copied.updated and copied.kept == [edited] and (folder / edited).read_text("utf-8") == mine
    assert len(list(folder.glob("notebooks/*"))) == len(list(COURSE.glob("notebooks/*.ipynb")))
    solved = [name for name, content in files_in(folder).items() if b"# Solution to" in content and ".ipynb" in name]
    assert bool(solved) == (edition == "full")


@pytest.mark.parametrize(("bare", "student"), [([ONE, TWO], True), ([ONE], False)])
def test_without_a_record_most_notebooks_decide_whose_folder_it_is(bare, student, course, tmp_path):
    copy_course(folder := tmp_path / "old")
    (folder / record.NAME).unlink()
    for name in bare:
        change(folder / name, lambda notebook: notebook.cells[2].update(source="my try", metadata={}))
    assert copy_course(folder).record.student == student
