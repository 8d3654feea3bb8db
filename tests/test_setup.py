"""run.py against a stand-in for pip, and the agreement of pyproject.toml, the lock and environment.yml."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
import types
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = [
    Requirement(line)
    for group in [PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()]
    for line in group
]
LOCK_LINES = [line for line in (ROOT / "requirements.lock").read_text(encoding="utf-8").splitlines() if line[0] != "#"]
CONDA_NAMES = {"matplotlib": "matplotlib-base", "playwright": "playwright-python", "torch": "pytorch-cpu"}


def test_the_lock_holds_only_exact_versions():
    assert len(LOCK_LINES) > len(DECLARED)
    for line in LOCK_LINES:
        assert re.fullmatch(r"[a-z0-9-]+==[0-9a-z.]+( ; [^/\\@]+)?", line)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_the_lock_pins_each_dependency_once_and_within_its_range(platform, python):
    system = {"sys_platform": platform, "python_version": python, "python_full_version": f"{python}.7"}
    pins = [pin for pin in map(Requirement, LOCK_LINES) if not pin.marker or pin.marker.evaluate(system)]
    for declared in DECLARED:
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == declared.name]
        assert len(versions) == 1, f"{declared.name} needs one pin; docs/setup.md says how to update the lock"
        assert versions[0] in declared.specifier


def test_the_conda_environment_states_the_same_ranges():
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    *packages, pip_section = environment["dependencies"]
    *from_pypi, itself = pip_section["pip"]
    expected = [f"{CONDA_NAMES.get(declared.name, declared.name)}{declared.specifier}" for declared in DECLARED]
    assert sorted(packages + from_pypi) == sorted([*expected, "python=3.12", "pip"])
    assert from_pypi == ["sphinx-mathjax-offline>=0.0.2"] and itself == "--editable ."
    assert environment["channels"] == ["conda-forge", "nodefaults"]


class Course:
    """A copy of run.py in a folder with a space in its name. Its commands are recorded instead of run."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ["run.py", "pyproject.toml"]:
            shutil.copyfile(ROOT / name, folder / name)
        (folder / "requirements.lock").write_text("torch==2.13.0\n")
        self.run = types.ModuleType("run")
        self.run.__file__ = str(folder / "run.py")
        exec((folder / "run.py").read_text(), vars(self.run))
        self.run.subprocess = types.SimpleNamespace(run=self.record)
        self.fails = lambda command: False
        self.commands = []

    def record(self, command, cwd, env, capture_output=False):
        assert cwd == self.folder
        assert env["PATH"].startswith(str(self.folder / ".venv"))
        self.commands.append(" ".join(command[1:]))
        return subprocess.CompletedProcess(command, int(self.fails(self.commands[-1])))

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


def test_every_check_runs_and_every_failure_is_reported(course, capsys):
    assert course.main("test") == 0
    course.fails = lambda command: command in ("-m ruff check", "-m pytest")
    assert course.main("test") == 1
    checks = ["ruff check", "ruff format --check", "mypy", "pytest", "pytest --nbval notebooks/", "tools.website"]
    assert course.ran("-m ") == [f"-m {check}" for check in checks]
    assert re.findall("FAILED  (.*)", capsys.readouterr().out) == ["ruff check", "pytest"]


def test_the_website_is_one_command(course):
    assert course.main("site") == 0 and course.commands[-1] == "-m tools.website"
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


def test_an_old_python_reaches_a_plain_message(course):
    source = (ROOT / "run.py").read_text(encoding="ascii")
    ast.parse(source, feature_version=(3, 7))
    pretend = "import runpy, sys; sys.version_info = (3, 10, 0); runpy.run_path(sys.argv[1])"
    result = subprocess.run([sys.executable, "-c", pretend, course.run.__file__], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("This course needs Python 3.11 or newer")
