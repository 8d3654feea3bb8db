"""Try the course on other versions than the locked ones, as a reader has it: from the wheel, outside the checkout.

    python -m tools.versions lowest colab newest

micromamba provides each environment's Python and a CPU build of PyTorch, and pip does the rest. See docs/setup.md.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
CHAPTERS = ["00", "05", "13"]
RECIPE = "bars3-PT"
RECORD = "made_from.json"  # in an environment, for as long as it holds the versions that it was made with

# From pip-freeze.txt in github.com/googlecolab/backend-info: our dependencies, and the Jupyter beneath them.
COLAB = {
    "python": "3.13",
    "filelock": "4.2.4",
    "ipykernel": "6.17.1",
    "ipython": "7.34.0",
    "ipywidgets": "7.7.1",
    "joblib": "1.6.0",
    "jupyter-client": "7.4.9",
    "jupyter-core": "5.9.1",
    "jupyter-server": "2.20.0",
    "matplotlib": "3.10.0",
    "nbclient": "0.10.4",
    "networkx": "3.7",
    "notebook": "6.5.7",
    "numba": "0.61.2",
    "numpy": "2.1.3",
    "pandas": "2.2.3",
    "pillow": "11.3.0",
    "pyzmq": "27.0.2",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
    "threadpoolctl": "3.7.0",
    "torch": "2.10.0",  # Colab has 2.11.0. This is the nearest earlier CPU build that was to be had from conda-forge
    "tornado": "6.6",
    "tqdm": "4.67.3",
    "traitlets": "5.7.1",
}


class Failure(Exception):
    pass


def declared(*extras: str) -> list[Requirement]:
    """The direct dependencies of the library and of these extras."""
    groups = [PROJECT["dependencies"], *(PROJECT["optional-dependencies"][extra] for extra in extras)]
    return [Requirement(line) for line in dict.fromkeys(line for group in groups for line in group)]


def floor(versions: SpecifierSet) -> str:
    (lowest,) = (clause.version for clause in versions if clause.operator == ">=")
    return lowest


def starting_versions(name: str) -> dict[str, str]:
    """What an environment holds before the course is installed."""
    extras = [name for name in PROJECT["optional-dependencies"] if name != "grading"]  # nbgrader needs IPython 8.10
    floors = {need.name: floor(need.specifier) for need in declared(*extras)}
    lowest = {"python": floor(SpecifierSet(PROJECT["requires-python"])), **floors}
    return {"lowest": lowest, "colab": COLAB, "newest": {}}[name]


@dataclass
class Environment:
    """A conda prefix, in a folder that also takes everything else that its programs write."""

    folder: Path

    @property
    def prefix(self) -> Path:
        return self.folder / "environment"

    def run(self, *command: str | Path) -> str:
        """Run a command that cannot see the checkout, the caller's packages or the user's Jupyter settings."""
        hidden = ("PYTHON", "JUPYTER", "NUMBA", "VIRTUAL_ENV")
        variables = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
        variables |= {name: str(self.folder / "jupyter") for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
        variables |= {"IPYTHONDIR": str(self.folder / "ipython"), "PYTHONNOUSERSITE": "1", "PYTHONUTF8": "1"}
        variables["RBM_TEST"] = "1"  # an error in a widget fails its cell
        words = [str(word) for word in command]
        result = subprocess.run(words, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8")
        if result.returncode:
            raise Failure(f"{' '.join(words)}\n{result.stdout}{result.stderr}")
        return result.stdout

    def inside(self, *command: str | Path) -> str:
        return self.run("micromamba", "run", "--prefix", self.prefix, *command)

    def install(self, *arguments: str | Path) -> None:
        self.inside("python", "-m", "pip", "install", "--quiet", "--prefer-binary", "--no-compile", *arguments)

    def versions(self) -> dict[str, str]:
        packages = json.loads(self.inside("python", "-m", "pip", "list", "--format=json"))
        found: dict[str, str] = {canonicalize_name(package["name"]): package["version"] for package in packages}
        return {"python": self.inside("python", "--version").split()[1], **found}

    def create(self, versions: dict[str, str]) -> None:
        """PyPI's PyTorch for Linux is a CUDA build of several gigabytes, so a pinned one comes from conda-forge."""
        pins = {name: f"{name}=={version}" for name, version in versions.items()}
        from_conda = [pins.pop("python", "python").replace("==", "="), "pip"]
        if "torch" in pins:
            from_conda.append(pins.pop("torch").replace("torch", "pytorch-cpu"))
        channel = ["--override-channels", "--channel", "conda-forge"]
        self.run("micromamba", "create", "--yes", *channel, "--prefix", self.prefix, *from_conda)
        if pins:
            self.install(*pins.values())

    def install_course(self, wheel: Path, kept: Iterable[str]) -> dict[str, str]:
        """Install as the manual says, with no constraints, and fail if pip replaces a package that should be kept."""
        self.inside("python", "-m", "pip", "uninstall", "--yes", PROJECT["name"])  # from an earlier run in this folder
        before = self.versions()
        self.install(f"{wheel}[course]")
        after = self.versions()
        if changes := [f"{name} {before[name]} by {after[name]}" for name in kept if after[name] != before[name]]:
            (self.prefix / RECORD).unlink()
            raise Failure(f"Installing the course replaced {', '.join(changes)}.")
        return after


def build_wheel(folder: Path) -> Path:
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    subprocess.run(build, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("*.whl"))


def try_course(name: str, folder: Path) -> None:
    environment = Environment(folder)
    wanted, record = starting_versions(name), environment.prefix / RECORD
    if not record.exists() or json.loads(record.read_bytes()) != wanted:
        print(f"{name}: making the environment")
        folder.mkdir(parents=True, exist_ok=True)
        environment.create(wanted)
        record.write_text(json.dumps(wanted), encoding="utf-8")

    with tempfile.TemporaryDirectory(dir=folder) as temporary:
        work = Path(temporary)
        versions = environment.install_course(build_wheel(work), kept=wanted)
        shown = ["python", *(need.name for need in declared("course"))]
        print(f"{name}: " + ", ".join(f"{package} {versions[package]}" for package in shown))

        environment.inside("rbm", "lab", work, "--copy-only")
        for chapter in CHAPTERS:
            (notebook,) = work.glob(f"notebooks/{chapter}_*.ipynb")
            print(f"{name}: running {notebook.name}")
            environment.inside("jupyter", "execute", notebook)
        print(f"{name}: running rbm reproduce {RECIPE}")
        if f"{RECIPE}: complete" not in (said := environment.inside("rbm", "reproduce", RECIPE, "--out", work / "out")):
            raise Failure(said)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.versions", description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="+", choices=["lowest", "colab", "newest"])
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the environments here, and use them again")
    options = parser.parse_args(arguments)
    if not shutil.which("micromamba"):
        print("Other versions are tried with micromamba, and it is not on PATH. See docs/setup.md.", file=sys.stderr)
        return 1
    status = 0
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.names:
            try:
                try_course(name, Path(options.keep or temporary).resolve() / name)
                print(f"{name}: passed")
            except Failure as failure:
                print(f"{name}: FAILED\n{failure}")
                status = 1
    return status


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.exit(main())
