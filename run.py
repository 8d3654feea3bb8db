"""Set the course up in .venv, then open it or test it.

    python run.py [--cuda] [JupyterLab options]   open JupyterLab at the first notebook
    python run.py test [--cuda]                   run every check, test and notebook, and build the website
    python run.py site                            build the website in build/site
    python run.py setup [--cuda]                  only install

--cuda installs the CUDA build of PyTorch (several gigabytes), which later runs keep. See docs/setup.md.
"""

# Standard library only, ASCII, and no syntax newer than Python 3.6, so that an old Python reaches the version check.
import contextlib
import hashlib
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"This course needs Python 3.11 or newer, and this is Python {sys.version.split()[0]}.\n"
        "Install Python 3.13 from https://www.python.org/downloads/ and run `python3.13 run.py` "
        "(on Windows, `py -3.13 run.py`)."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
GUARD = VENV / "run.lock"  # marks the folder as this script's own, and is locked during an install
RECEIPT = VENV / "run.json"  # exists only while the environment is complete

TORCH_INDEX = "https://download.pytorch.org/whl/"
CUDA_BUILD = "cu130"  # the CUDA version of PyPI's Linux build, which Windows has to ask for by name

CHECKS = ["ruff check", "ruff format --check", "mypy", "pytest", "pytest --nbval notebooks/", "tools.website"]


def venv_python() -> Path:
    return VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def activated() -> dict[str, str]:
    """The environment variables of a shell in which .venv is active and no other Python's packages are visible."""
    variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "PYTHONPATH")}
    path = os.pathsep.join([str(venv_python().parent), *os.get_exec_path()])
    return {**variables, "VIRTUAL_ENV": str(VENV), "PATH": path}


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    try:
        result = subprocess.run([str(word) for word in command], cwd=ROOT, env=activated(), capture_output=quiet)
    except OSError:  # the Python that made .venv has been removed, for one
        return False
    return result.returncode == 0


def pip_install(*arguments: str, quiet: bool = False) -> bool:
    options = ["--disable-pip-version-check", "--no-user", "--prefer-binary"]
    return succeeds(venv_python(), "-m", "pip", "install", *options, *arguments, quiet=quiet)


def install_torch(cuda: bool) -> bool:
    """Install the wanted build of the locked PyTorch. Its dependencies come later, with all the others."""
    version = re.findall(r"^torch==([\d.]+)", LOCK.read_text(encoding="utf-8"), re.MULTILINE)[0]
    # PyPI has the CUDA build for Linux and the CPU build for the rest. "===" rules out a variant such as +cpu.
    if cuda == (sys.platform == "linux"):
        return pip_install("--no-deps", f"torch==={version}")
    build = CUDA_BUILD if cuda else "cpu"
    wanted = ["--no-deps", f"torch=={version}+{build}"]
    return pip_install(*wanted, quiet=True) or pip_install(*wanted, "--index-url", TORCH_INDEX + build)


@contextlib.contextmanager
def exclusive_use() -> Iterator[None]:
    """Claim .venv. The system drops the lock when this process ends, however it ends."""
    if VENV.exists() and not GUARD.exists() and any(VENV.iterdir()):
        sys.exit(f"{VENV} was not made by run.py, so it is left alone. Move or delete it, then run this again.")
    VENV.mkdir(exist_ok=True)
    with GUARD.open("a") as guard:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(guard.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(guard, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            sys.exit("Another run.py is installing into .venv. Let it finish, then run this again.")
        except OSError:
            pass  # some network file systems have no locks
        yield


def create_environment() -> None:
    """Make an empty environment. An interrupted pip can leave half a package that looks whole, so nothing is kept."""
    if not (importlib.util.find_spec("venv") and importlib.util.find_spec("ensurepip")):
        package = f"python3.{sys.version_info[1]}-venv"
        sys.exit(
            "This Python cannot make virtual environments: its venv or ensurepip module is missing.\n"
            f"On Debian or Ubuntu, run `sudo apt install {package}`; elsewhere, install Python from "
            "https://www.python.org/downloads/. Then run this again."
        )
    # If .venv is active, sys.executable lies in the folder that is about to be emptied.
    python = getattr(sys, "_base_executable", sys.executable)
    for entry in VENV.iterdir():
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        elif entry != GUARD:
            entry.unlink()
    if not succeeds(python, "-m", "venv", VENV):
        sys.exit(f"Could not make a virtual environment in {VENV}; the reason is above.")


def read_receipt() -> dict[str, object]:
    try:
        return dict(json.loads(RECEIPT.read_text(encoding="utf-8")))
    except (OSError, TypeError, ValueError):
        return {}


def set_up(cuda: bool) -> None:
    """Bring .venv up to date with the lock. Does nothing, and needs no network, if it already is."""
    if cuda and sys.platform == "darwin":
        sys.exit("There is no CUDA for macOS. Run this again without --cuda.")
    versions = hashlib.sha256(LOCK.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    with exclusive_use():
        receipt = read_receipt()
        cuda = cuda or bool(receipt.get("cuda"))
        wanted = {"folder": str(ROOT), "versions": versions, "cuda": cuda}
        usable = receipt.get("folder") == str(ROOT) and succeeds(venv_python(), "-c", "import pip", quiet=True)
        if usable and receipt == wanted:
            return
        print(f"{'Updating' if usable else 'Installing'} the course's packages in {VENV}. This takes a few minutes.")
        RECEIPT.unlink(missing_ok=True)
        if not usable:
            create_environment()
        # As a constraint the lock pins whatever is needed and adds nothing, so its CUDA libraries stay out of a CPU
        # install. The paths are relative because pip misreads some characters in absolute ones.
        if not (
            install_torch(cuda)
            and pip_install("--constraint", LOCK.name, "--editable", ".[torch,course,dask,site,test]")
        ):
            sys.exit(
                "The install failed; pip's reason is above. Check the network and the free disk space, then run this "
                "again.\nIf pip found no package for this system, see the supported ones in docs/setup.md."
            )
        RECEIPT.write_text(json.dumps(wanted), encoding="utf-8")


def run_checks() -> int:
    """Run every check, even after one has failed."""
    passed = {}
    for check in CHECKS:
        print(f"\n$ {check}")
        passed[check] = succeeds(venv_python(), "-m", *check.split())
    print()
    for check in CHECKS:
        print(f"{'passed' if passed[check] else 'FAILED'}  {check}")
    return 0 if all(passed.values()) else 1


def open_lab(options: list[str]) -> int:
    command = [str(venv_python()), "-m", "jupyterlab", "--config", str(ROOT / "jupyter_server_config.py")]
    command += ["--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb", *options]
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for JupyterLab, which shuts its kernels down
        return subprocess.run(command, cwd=ROOT, env=activated()).returncode
    os.chdir(ROOT)
    os.execve(command[0], command, activated())


def main(arguments: list[str]) -> int:
    if "-h" in arguments or "--help" in arguments:
        print(__doc__)
        return 0
    rest = [argument for argument in arguments if argument != "--cuda"]
    if rest and not rest[0].startswith("-") and rest not in (["test"], ["setup"], ["site"]):
        sys.exit(f"Unknown command: {' '.join(rest)}\n\n{__doc__}")
    try:
        set_up(cuda="--cuda" in arguments)
    except KeyboardInterrupt:
        sys.exit("\nThe install was interrupted. Run this again to redo it; finished downloads are reused.")
    except OSError as error:
        sys.exit(f"Could not set up: {error}\nrun.py needs a complete copy of the course, in a folder it can write to.")
    if rest == ["setup"]:
        print(f"Ready: {venv_python()}")
        return 0
    if rest == ["site"]:
        return 0 if succeeds(venv_python(), "-m", "tools.website") else 1
    return run_checks() if rest == ["test"] else open_lab(rest)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]  # keeps our lines in order with pip's
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
