"""The shape of the library: what imports what, and who may know a unit's type."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import rbm_lib
from rbm_lib import units

PACKAGE = Path(rbm_lib.__file__).parent
ABOVE, BELOW = {"display", "experiments", "applications", "cli.py", "__main__.py"}, {"kernels", "backends"}
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}
CORE = {path: tree for path, tree in MODULES.items() if path.parts[0] not in ABOVE | BELOW}


def imports(path):
    """The dotted names that a module imports, anywhere in it."""
    for node in ast.walk(MODULES[path]):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = ["rbm_lib", *path.parts][: -node.level] if node.level else []
            yield from ([*parent, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def test_importing_the_library_loads_nothing_heavy():
    command = [sys.executable, "-c", "import sys, rbm_lib; print(*sys.modules)"]
    loaded = set(subprocess.run(command, cwd=PACKAGE.parent, check=True, capture_output=True, text=True).stdout.split())
    assert "rbm_lib.training" in loaded
    assert not loaded & {"torch", "numba", "matplotlib", "scipy", "ipywidgets", "pandas", "sklearn", "networkx", "tqdm"}


def test_imports_point_one_way():
    assert ["rbm_lib", "model", "RBM"] in imports(Path("training.py"))
    for path in MODULES:
        if path.parts[0] in ABOVE:
            continue
        for name in imports(path):
            assert name[0] not in ("matplotlib", "ipywidgets", "IPython"), path
            if name[0] == "rbm_lib":
                assert not {name[1], f"{name[1]}.py"} & ABOVE, path
                assert path.parts[0] != "backends" or name[1] == "backends", path


def type_branches(tree):
    """The lines that test for a unit type, by its class or by its name."""
    names = set(units.__all__) - {"Units"}
    for node in ast.walk(tree):
        is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("isinstance", "issubclass")
        if is_call or isinstance(node, ast.Compare | ast.MatchClass | ast.Dict):
            for part in ast.walk(node):
                if any(str(getattr(part, field, "")) in names for field in ("id", "attr", "value")):
                    yield node.lineno


@pytest.mark.parametrize(
    "code", ["isinstance(x, units.ReLU)", "type(x) is Softmax", "type(x).__name__ == 'Gaussian'", "{Bernoulli: 1}[t]"]
)
def test_the_search_finds_a_branch_on_unit_type(code):
    assert list(type_branches(ast.parse(code)))


def test_no_core_code_outside_the_units_asks_which_type_it_has():
    outside = {
        path: tree for path, tree in CORE.items() if path.parts[0] not in ("units", "fast_paths")
    }  # the latter picks kernels
    assert Path("samplers.py") in outside
    assert [(path, line) for path, tree in outside.items() for line in type_branches(tree)] == []
