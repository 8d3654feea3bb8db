"""run.py against a stand-in for pip, and the agreement of pyproject.toml, the lock and environment.yml."""

import ast
import os
import re
import shutil
import subprocess
import sys
import threading
import tomllib
import types
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from tools import versions

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = versions.declared(*PROJECT["optional-dependencies"])
LOCK_LINES = [line for line in (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines() if line[0] != "#"]
CONDA_NAMES = {"matplotlib": "matplotlib-base", "playwright": "playwright-python", "torch": "pytorch-cpu"}


def test_the_lock_holds_only_exact_versions():
    assert len(LOCK_LINES) > len(DECLARED)
    for line in LOCK_LINES:
        assert re.fullmatch(r"[a-z0-9-]+==[0-9a-z.]+( ; [^/\\@]+)?", line)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_lock_pins_each_dependency_once_and_within_its_range(platform, python):
    system = {"sys_platform": platform, "python_version": python, "python_full_version": f"{python}.7"}
    pins = [pin for pin in map(Requirement, LOCK_LINES) if not pin.marker or pin.marker.evaluate(system)]
    for declared in DECLARED:
        pinned = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == declared.name]
        assert len(pinned) == 1, f"{declared.name} needs one pin; docs/setup.md says how to update the lock"
        assert pinned[0] in declared.specifier


def test_the_conda_environment_states_the_same_ranges():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    *packages, pip_section = environment["dependencies"]
    *from_pypi, itself = pip_section["pip"]
    expected = [Requirement(f"{CONDA_NAMES.get(need.name, need.name)}{need.specifier}") for need in DECLARED]
    packages.remove("python=3.12")
    assert sorted(str(Requirement(line)) for line in packages + from_pypi) == sorted([*map(str, expected), "pip"])
    assert [Requirement(line).name for line in from_pypi] == ["nbgrader", "sphinx-mathjax-offline", "sphinx-revealjs"]
    assert itself == "--editable ."
    assert environment["channels"] == ["conda-forge", "nodefaults"]


class Course:
    """A copy of run.py in a folder with a space in its name. Its commands are recorded instead of run."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ["run.py", "pyproject.toml", "package-lock.json"]:
            shutil.copyfile(ROOT / name, folder / name)
        (folder / "requirements.lock").write_text("torch==2.13.0\n")
        self.run = types.ModuleType("run")
        self.run.__file__ = str(folder / "run.py")
        exec((folder / "run.py").read_text(), vars(self.run))
        self.run.subprocess = types.SimpleNamespace(**{**vars(subprocess), "run": self.record})
        self.programs = {"npm", "micromamba"}
        self.run.shutil = types.SimpleNamespace(rmtree=shutil.rmtree, which=lambda name: name * (name in self.programs))
        self.fails = lambda command: False
        self.commands = []

    def record(self, command, cwd, env, **_):
        assert cwd == self.folder
        assert env["PATH"].startswith(str(self.folder / ".venv"))
        self.commands.append(words := " ".join(command[1:]))
        return subprocess.CompletedProcess(command, int(self.fails(words)), f"output of {words}".encode())

    def main(self, *arguments):
        self.commands.clear()
        return self.run.main(list(arguments))

    def ran(self, words):
        return [command for command in self.commands if words in command]

    def pretend(self, platform):
        """Change the platform that run.py sees. Its lock on .venv belongs to the real one, so is left out."""
        self.run.sys = types.SimpleNamespace(**{**vars(sys), "platform": platform})
        self.run.VENV.mkdir(exist_ok=True)
        self.run.exclusive_use = self.run.contextlib.nullcontext


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Course(tmp_path.resolve() / "my course")


def test_it_installs_once(course):
    assert course.main("setup") == 0
    assert course.ran("-m venv") == [f"-m venv {course.folder / '.venv'}"]
    extras = ",".join(PROJECT["optional-dependencies"])
    assert course.commands[-1].endswith(f"--constraint requirements.lock --editable .[{extras}]")
    course.main("setup")
    assert course.commands == ["-c import pip"]


@pytest.mark.parametrize("name", ["requirements.lock", "pyproject.toml"])
def test_a_change_of_versions_updates_in_place(course, name):
    course.main("setup")
    with (course.folder / name).open("a") as file:
        file.write("# changed\n")
    course.main("setup")
    assert course.ran("--editable")
    assert not course.ran("-m venv")


@pytest.mark.parametrize("interrupted", [True, False])
@pytest.mark.parametrize("step", ["-m venv", "torch==", "--editable"])
def test_an_unfinished_install_is_redone_from_nothing(course, step, interrupted):
    def fails(command):
        if interrupted and step in command:
            raise KeyboardInterrupt
        return step in command

    course.fails = fails
    with pytest.raises(SystemExit, match="interrupted" if interrupted else "reason is above"):
        course.main("setup")
    half_a_package = course.folder / ".venv" / "lib" / "numpy"
    half_a_package.mkdir(parents=True)
    course.fails = lambda command: False
    course.main("setup")
    assert course.ran("-m venv") and course.ran("--editable")
    assert not half_a_package.exists()


def test_a_failed_update_is_not_mistaken_for_the_old_install(course):
    course.main("setup")
    course.run.LOCK.write_text("torch==2.14.0\n")
    course.fails = lambda command: "--editable" in command
    with pytest.raises(SystemExit, match="install failed"):
        course.main("setup")
    course.run.LOCK.write_text("torch==2.13.0\n")
    course.fails = lambda command: False
    course.main("setup")
    assert course.ran("-m venv")


@pytest.mark.parametrize("accident", ["moved", "Python removed", "receipt damaged"])
def test_a_broken_environment_is_rebuilt(course, accident):
    course.main("setup")
    if accident == "moved":
        old, course = course, Course(course.folder.with_name("elsewhere"))
        old.run.VENV.rename(course.run.VENV)
    elif accident == "Python removed":
        course.fails = lambda command: command == "-c import pip"
    else:
        course.run.RECEIPT.write_text('{"fold')
    course.main("setup")
    assert course.ran("-m venv")


def test_a_readers_own_environment_is_left_alone(course):
    own = course.folder / ".venv" / "pyvenv.cfg"
    own.parent.mkdir()
    own.touch()
    with pytest.raises(SystemExit, match="Move or delete it"):
        course.main("setup")
    assert list(own.parent.iterdir()) == [own]


def test_two_installs_do_not_run_at_once(course):
    with course.run.exclusive_use(), pytest.raises(SystemExit, match=r"Another run\.py"):
        course.main("setup")
    assert course.main("setup") == 0


@pytest.mark.parametrize(
    ("platform", "options", "pip_sees_variants", "expected"),
    [
        ("linux", [], True, "torch==2.13.0+cpu"),
        ("linux", [], False, "torch==2.13.0+cpu --index-url https://download.pytorch.org/whl/cpu"),
        ("linux", ["--cuda"], True, "torch===2.13.0"),
        ("darwin", [], False, "torch===2.13.0"),
        ("win32", [], False, "torch===2.13.0"),
        ("win32", ["--cuda"], False, "torch==2.13.0+cu130 --index-url https://download.pytorch.org/whl/cu130"),
    ],
)
def test_the_build_of_torch(course, platform, options, pip_sees_variants, expected):
    course.pretend(platform)
    course.fails = lambda command: "2.13.0+" in command and not (pip_sees_variants or "--index-url" in command)
    course.main("setup", *options)
    assert course.ran("torch==")[-1].endswith(f"--no-deps {expected}")


def test_cuda_replaces_the_cpu_build_and_then_stays(course):
    course.pretend("linux")
    course.main("setup")
    course.main("setup", "--cuda")
    assert course.ran("torch===2.13.0")
    course.main("setup")
    assert not course.ran("install")


def test_cuda_is_refused_on_macos(course):
    course.pretend("darwin")
    with pytest.raises(SystemExit, match="without --cuda"):
        course.main("--cuda")


LINTERS = ["-m ruff check", "-m ruff format --check", "-m mypy", "ci --no-audit --no-fund", "run check"]


def test_every_check_runs_and_every_failure_is_reported(course, capsys):
    assert course.main("test") == 0
    course.fails = lambda command: command in ("-m ruff check", "-m pytest -m browser")
    assert course.main("test") == 1
    tests = ["-m pytest -m not browser", "-m pytest -m browser", "-m pytest --nbval notebooks/ projects/"]
    tools = ["-m tools.versions lowest", "-m tools.website --frames 04"]
    assert sorted(course.commands[1:]) == sorted(LINTERS + tests + tools)
    said = capsys.readouterr().out
    assert re.findall(r"FAILED +\d+ s  (.*)", said) == ["ruff check", "pytest -m browser"]
    assert "$ mypy\noutput of -m mypy\n" in said and "Not run" not in said


def test_the_quick_run_says_what_it_left_out(course, capsys):
    course.main("setup")
    assert course.main("test", "--quick") == 0
    (notebook,) = course.ran("--nbval")
    assert (ROOT / notebook.split()[-1]).is_file()
    assert sorted(course.commands[1:]) == sorted([*LINTERS, "-m pytest --quick", notebook])
    left_out = capsys.readouterr().out.partition("Not run")[2]
    assert all(word in left_out for word in ("browser", "notebooks/", "lowest", "website")) and "mypy" not in left_out


def test_an_interrupt_starts_no_further_check(course):
    course.main("setup")
    interrupted = threading.Event()

    class Pool(course.run.ThreadPoolExecutor):
        def shutdown(self, **options):
            super().shutdown(wait=False, **options)
            interrupted.set()
            super().shutdown()

    def interrupt(_):
        raise KeyboardInterrupt

    course.run.ThreadPoolExecutor, course.run.as_completed = Pool, interrupt
    course.fails = lambda command: command.startswith("-m") and not interrupted.wait(60)
    with pytest.raises(KeyboardInterrupt):
        course.main("test")
    assert len(course.ran("-m ")) <= 2


@pytest.mark.parametrize(("program", "check"), [("npm", "npm run check"), ("micromamba", "tools.versions lowest")])
@pytest.mark.parametrize(("ci", "verdict", "status"), [("", "skipped", 0), ("true", "FAILED", 1)])
def test_a_missing_program_fails_only_in_ci(course, monkeypatch, capsys, program, check, ci, verdict, status):
    monkeypatch.setenv("CI", ci)
    course.programs.remove(program)
    assert course.main("test") == status
    said = capsys.readouterr().out
    assert f"needs {program}" in said and re.findall(rf"{verdict} +0 s  (.*)", said) == [check]


def test_npm_installs_only_when_its_lock_is_newer(course):
    installed = course.folder / "node_modules" / ".package-lock.json"
    installed.parent.mkdir()
    installed.touch()
    course.main("test")
    assert course.ran("run check") and not course.ran("ci --no-audit")
    os.utime(installed, (0, 0))
    course.fails = lambda command: command.startswith("ci ")
    assert course.main("test") == 1
    assert course.ran("ci --no-audit") and not course.ran("run check")


def test_a_reader_needs_neither_node_nor_micromamba(course, monkeypatch):
    monkeypatch.setenv("CI", "true")
    course.programs.clear()
    assert course.main("setup") == course.main("site") == 0


def test_the_website_is_one_command_that_takes_options(course):
    assert course.main("site") == 0 and course.commands[-1] == "-m tools.website"
    assert course.main("site", "--frames", "04") == 0 and course.commands[-1] == "-m tools.website --frames 04"
    course.fails = lambda command: "website" in command
    assert course.main("site") == 1


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_jupyterlab_gets_the_first_notebook_and_the_readers_options(course, monkeypatch, platform):
    course.pretend(platform)
    monkeypatch.setattr(os, "execve", lambda _, command, env: course.record(command, Path.cwd(), env))
    monkeypatch.setattr(course.run.signal, "signal", lambda *_: None)
    course.main("--port", "9000", "--cuda")
    assert course.commands[-1] == (
        f"-m jupyterlab --config {course.folder / 'jupyter_server_config.py'} "
        "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb --port 9000"
    )


@pytest.mark.parametrize("arguments", [["tests"], ["test", "-k", "units"]])
def test_an_unknown_command_installs_nothing(course, arguments):
    with pytest.raises(SystemExit, match="Unknown command"):
        course.main(*arguments)
    assert not course.run.VENV.exists()


def test_an_incomplete_copy_is_explained(course):
    course.run.LOCK.unlink()
    with pytest.raises(SystemExit, match=r"requirements\.lock"):
        course.main()


def test_a_python_without_venv_is_told_what_to_install(course, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        course.main()


@pytest.mark.parametrize(("minor", "refused"), [(10, True), (11, False), (14, False), (15, True)])
def test_a_python_that_the_lock_does_not_cover_reaches_a_plain_message(course, minor, refused):
    source = (ROOT / "run.py").read_text(encoding="ascii")
    ast.parse(source, feature_version=(3, 7))
    pretend = f"import runpy, sys; sys.version_info = (3, {minor}, 2); runpy.run_path(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", pretend, course.run.__file__], capture_output=True, text=True)
    assert result.returncode == refused
    assert bool(re.match(rf"run.py needs Python 3.11 to 3.14, .* this is Python 3.{minor}\.", result.stderr)) == refused


def test_run_py_and_the_package_start_at_the_same_python(course):
    assert PROJECT["requires-python"] == ">={}.{}".format(*course.run.OLDEST)
