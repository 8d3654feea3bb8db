"""The declared ranges, and the tool that tries them. `python run.py test` also runs that tool for real."""

import ast
import json
import sys
from importlib.metadata import packages_distributions

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from packaging.utils import canonicalize_name

from tools import versions

COURSE = {need.name: need.specifier for need in versions.declared("course")}


def imported_by(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_course_extra_brings_all_that_the_notebooks_and_the_library_import():
    for_teachers = ("rbm_lib/course/slides/pages.py", "rbm_lib/course/figures.py")  # these ask for the extra "slides"
    sources = [
        path.read_bytes() for path in versions.ROOT.glob("rbm_lib/**/*.py") if not any(map(path.match, for_teachers))
    ]
    for path in versions.ROOT.glob("notebooks/*.ipynb"):
        cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
        sources += [TransformerManager().transform_cell("".join(cell["source"])) for cell in cells]
    modules = {module for source in sources for module in imported_by(source)} - {*sys.stdlib_module_names, "rbm_lib"}
    providers = packages_distributions()
    lacking = {name for name in modules if not COURSE.keys() & map(canonicalize_name, providers.get(name, []))}
    assert {"torch", "sklearn", "PIL"} <= modules
    # llvmlite is part of numba, Dask has an extra of its own, and Colab's module is used only there.
    assert lacking <= {"llvmlite", "distributed", "google"}


def test_colabs_versions_are_within_the_declared_ranges():
    assert COURSE.keys() - versions.COLAB.keys() == {"biopython", "jupyterlab"}  # Colab has neither
    assert [name for name, version in versions.COLAB.items() if version not in COURSE.get(name, [version])] == []


def test_the_kernels_that_kill_a_widgets_thread_are_excluded():
    assert [*COURSE["ipykernel"].filter(["6.31.0", "7.0.0", "7.0.1", "7.1.0"])] == ["6.31.0", "7.1.0"]


def test_the_lowest_environment_pins_every_floor_but_nbgraders():
    lowest = versions.starting_versions("lowest")
    needs = [need for need in versions.declared(*versions.PROJECT["optional-dependencies"]) if need.name != "nbgrader"]
    assert lowest.pop("python") == "3.11" and lowest.keys() == {need.name for need in needs}
    for need in needs:
        assert f">={lowest[need.name]}" in str(need.specifier).split(",") and lowest[need.name] in need.specifier


class Pretended(versions.Environment):
    """Records each command instead of running it. Installing the course adds `brings`, and `fails` fails."""

    def run(self, *command):
        self.commands.append(words := " ".join(map(str, command)))
        if self.fails in words:
            raise versions.Failure("the reason")
        if "micromamba create" in words:
            self.prefix.mkdir(exist_ok=True)
            self.packages.update(versions.COLAB)
        elif "[course]" in words:
            self.packages.update({"biopython": "1.85", "jupyterlab": "4.3.0"} | self.brings)
        elif "rbm lab" in words:
            (command[-2] / "notebooks").mkdir()
            for chapter in versions.CHAPTERS:
                (command[-2] / "notebooks" / f"{chapter}_title.ipynb").touch()
        return "bars3-PT: complete"

    def versions(self):
        return dict(self.packages)


@pytest.fixture
def pretended(monkeypatch, tmp_path):
    kind = type("Environment", (Pretended,), {"commands": [], "packages": {}, "brings": {}, "fails": "nothing"})
    kind.main = lambda: versions.main(["colab", "--keep", str(tmp_path)])
    monkeypatch.setattr(versions, "Environment", kind)
    monkeypatch.setattr(versions.shutil, "which", str)
    monkeypatch.setattr(versions, "build_wheel", lambda folder: folder / "course.whl")
    return kind


def test_a_kept_environment_is_made_once_and_gets_the_course_each_time(pretended):
    assert pretended.main() == pretended.main() == 0
    steps = ["micromamba create", "uninstall --yes rbm-lib", "[course]", "jupyter execute", "rbm reproduce"]
    assert [sum(step in command for command in pretended.commands) for step in steps] == [1, 2, 2, 6, 2]


def test_an_upgrade_fails_the_trial_and_fails_it_again(pretended, capsys):
    pretended.brings = {"ipykernel": "7.4.0"}
    assert pretended.main() == pretended.main() == 1
    assert capsys.readouterr().out.count("replaced ipykernel 6.17.1 by 7.4.0") == 2


@pytest.mark.parametrize("step", ["numpy==", "[course]", "13_title", "rbm reproduce"])
def test_a_failed_step_fails_the_trial(pretended, capsys, step):
    pretended.fails = step
    assert pretended.main() == 1
    assert capsys.readouterr().out.endswith("colab: FAILED\nthe reason\n")


def test_a_command_cannot_see_the_checkout_and_its_failure_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(versions.ROOT))
    with pytest.raises(versions.Failure, match="No module named 'rbm_lib'"):
        versions.Environment(tmp_path).run(sys.executable, "-S", "-c", "import rbm_lib")
