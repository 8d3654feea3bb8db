"""Set the course up in .venv, then open it or test it.

    python run.py [--cuda] [JupyterLab options]   open JupyterLab at the first notebook
    python run.py test [--cuda]                   run every check, test and notebook, and build the website
    python run.py test --quick                    run the linters, the quicker tests and one notebook
    python run.py site [options]                  build the website in build/site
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
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

OLDEST, NEWEST = (3, 11), (3, 14)  # the Pythons for which every package in the lock has a wheel

if not OLDEST <= sys.version_info[:2] <= NEWEST:
    sys.exit(
        "run.py needs Python {}.{} to {}.{}, for which its locked packages are built, and this is Python {}.{}.\n"
        "Install Python 3.13 from https://www.python.org/downloads/ and run `python3.13 run.py` (on Windows, "
        "`py -3.13 run.py`).\nA newer Python can use an environment of your own instead: see docs/setup.md.".format(
            *OLDEST, *NEWEST, *sys.version_info[:2]
        )
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOCK = ROOT / "requirements.lock"
GUARD = VENV / "run.lock"  # marks the folder as this script's own, and is locked during an install
RECEIPT = VENV / "run.json"  # exists only while the environment is complete

TORCH_INDEX = "https://download.pytorch.org/whl/"
CUDA_BUILD = "cu130"  # the CUDA version of PyPI's Linux build, which Windows has to ask for by name

# Two checks run at a time. The short ones come first, for an early answer, and then the rest from the longest down.
JAVASCRIPT = "npm run check"
LINTERS = ["ruff check", "ruff format --check", "mypy", JAVASCRIPT]
QUICK_CHECKS = ["pytest --quick", *LINTERS, "pytest --nbval notebooks/04_the_rbm.ipynb"]
CHECKS = [
    *LINTERS,
    'pytest -m "not browser"',
    "pytest -m browser",
    "pytest --nbval notebooks/ projects/",
    "tools.versions lowest",
    "tools.website --frames 04",
]
NEEDS = {JAVASCRIPT: "npm", "tools.versions lowest": "micromamba"}  # programs that pip cannot install
SHARE_CORES = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}  # an idle thread sleeps, and does not spin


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
            and pip_install("--constraint", LOCK.name, "--editable", ".[torch,course,dask,grading,slides,site,test]")
        ):
            sys.exit(
                "The install failed; pip's reason is above. Check the network and the free disk space, then run this "
                "again.\nIf pip found no package for this system, see the supported ones in docs/setup.md."
            )
        RECEIPT.write_text(json.dumps(wanted), encoding="utf-8")


def commands_of(check: str) -> list[list[str]]:
    if check != JAVASCRIPT:
        return [[str(venv_python()), "-m", *shlex.split(check)]]
    npm = str(shutil.which("npm"))
    installed = ROOT / "node_modules" / ".package-lock.json"  # npm writes it last
    if installed.exists() and installed.stat().st_mtime >= (ROOT / "package-lock.json").stat().st_mtime:
        return [[npm, "run", "check"]]
    return [[npm, "ci", "--no-audit", "--no-fund"], [npm, "run", "check"]]


def run_check(check: str) -> tuple[str, str, float]:
    """The verdict, the output and the seconds taken."""
    if check in NEEDS and not shutil.which(NEEDS[check]):
        notice = f"This check needs {NEEDS[check]} on PATH, and there is none. See docs/setup.md."
        return "FAILED" if os.environ.get("CI") else "skipped", notice, 0
    start, output, variables = time.monotonic(), "", {**SHARE_CORES, **activated(), "PYTHONIOENCODING": "utf-8"}
    for command in commands_of(check):
        result = subprocess.run(command, cwd=ROOT, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output += result.stdout.decode(errors="replace")
        if result.returncode:
            break
    return "FAILED" if result.returncode else "passed", output.rstrip(), time.monotonic() - start


def run_checks(checks: list[str]) -> int:
    """Run every check, even after one has failed."""
    print(f"Running {len(checks)} checks, two at a time. Each shows its output when it ends.")
    pool = ThreadPoolExecutor(2)
    try:
        running = {pool.submit(run_check, check): check for check in checks}
        for finished in as_completed(running):
            print(f"\n$ {running[finished]}\n{finished.result()[1]}")
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C reaches the checks that have started, and no other may start
    print()
    for finished, check in running.items():
        verdict, _, seconds = finished.result()
        print(f"{verdict:7} {seconds:5.0f} s  {check}")
    left_out = [check for check in CHECKS if check not in checks]
    if left_out:
        print("\nNot run in full, as `python run.py test` would:", *left_out, sep="\n    ")
    return int(any(finished.result()[0] == "FAILED" for finished in running))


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
    known = rest in (["test"], ["test", "--quick"], ["setup"]) or rest[:1] == ["site"]
    if rest and not rest[0].startswith("-") and not known:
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
    if rest[:1] == ["site"]:
        return 0 if succeeds(venv_python(), "-m", "tools.website", *rest[1:]) else 1
    if rest[:1] == ["test"]:
        return run_checks(QUICK_CHECKS if "--quick" in rest else CHECKS)
    return open_lab(rest)


if __name__ == "__main__":
    # Our lines stay in order with pip's, and a check's output may hold characters that a log's encoding lacks.
    sys.stdout.reconfigure(line_buffering=True, errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
