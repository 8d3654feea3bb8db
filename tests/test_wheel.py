"""The built wheel, installed read-only in a new environment outside the checkout, as a reader would use it.

The environment borrows this one's dependencies, but not its `rbm_lib`.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.error
import urllib.request
import venv
from pathlib import Path

import nbformat
import pytest
from jupyterlab.commands import get_app_dir

from rbm_lib.display.widgets import WIDGET_MIME
from tools.lab import up_to_first_widget
from tools.versions import build_wheel


class Install:
    def __init__(self, home):
        self.home, prefix = home, home / "an environment"
        venv.create(prefix, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": str(prefix)})
        self.scripts, self.package = Path(paths["scripts"]), Path(paths["purelib"], "rbm_lib")
        own = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "JUPYTER", "NUMBA"))}
        self.environment = own | {
            "PATH": os.pathsep.join([str(self.scripts), os.environ["PATH"]]),
            "JUPYTER_PATH": os.pathsep.join([str(home), str(Path(sys.prefix, "share", "jupyter"))]),
            "JUPYTERLAB_DIR": get_app_dir(),
            "RBM_TEST": "0",  # widgets draw once, as they do for a reader
        }
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "XDG_CACHE_HOME"):
            self.environment[name] = str(home / name.lower())

        kernel = home / "kernels" / "python3" / "kernel.json"  # conda's own names its Python by an absolute path
        kernel.parent.mkdir(parents=True)
        argv = ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel.write_text(json.dumps({"argv": argv, "display_name": "Python 3", "language": "python"}))

        (self.package.parent / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
        options = ["--no-index", "--no-deps", "--ignore-installed", "--no-compile"]
        self.run("python", "-m", "pip", "install", *options, build_wheel(home))

    def command(self, program, *arguments):
        return [shutil.which(program, path=self.scripts), *arguments]

    def run(self, *words):
        options = {"cwd": self.home, "env": self.environment, "text": True, "errors": "replace"}
        result = subprocess.run(self.command(*words), capture_output=True, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def files(self):
        return {path: path.stat().st_mtime_ns for path in self.package.rglob("*")}


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("wheel").resolve())
    for marker in list(install.package.rglob("__init__.py")):
        (marker.parent / "__pycache__").touch()  # permissions do not stop root, but a file in the cache's place does
    modes = {path: path.stat().st_mode for path in [install.package, *install.files()]}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    before = install.files()
    yield install
    for path, mode in modes.items():
        path.chmod(mode)
    assert install.files() == before


def test_the_environment_uses_the_wheel(install):
    assert Path(install.run("python", "-c", "import rbm_lib; print(*rbm_lib.__path__)").strip()) == install.package


def test_the_wheel_makes_slides_and_holds_no_assignment(install):
    assert "Decks made: 1." in install.run("rbm", "slides", "decks", "--chapters", "4")
    assert (install.home / "decks" / "_static" / "deck.js").is_file()
    assert [path for path in install.files() if path.is_file() and b"BEGIN SOLUTION" in path.read_bytes()] == []


def test_rbm_lab_opens_behind_a_token_and_saves_without_widgets(install):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def request(path, token="", **more):
        headers = {"Authorization": f"token {token}"} if token else {}
        asked = urllib.request.Request(f"http://127.0.0.1:{port}/{path}", headers=headers, **more)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked, timeout=60) as response:
            return response.url, response.read()

    command = install.command("rbm", "lab", "my course", "--no-browser", "--allow-root", f"--port={port}")
    with subprocess.Popen(command, cwd=install.home, env=install.environment, stdin=subprocess.DEVNULL) as server:
        token, deadline = "", time.monotonic() + 300
        try:
            while not (announced := list(install.home.glob("jupyter_runtime_dir/jpserver-*-open.html"))):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            (record,) = announced[0].parent.glob("jpserver-*.json")
            token = json.loads(record.read_bytes())["token"]
            assert len(token) >= 32
            with pytest.raises(urllib.error.HTTPError, match="403"):
                request("api/contents")
            url, page = request("", token)
            assert "/lab/tree/notebooks/00_start_here.ipynb" in url and b"<title>JupyterLab" in page

            path = "api/contents/notebooks/00_start_here.ipynb"
            model = json.loads(request(path, token)[1])
            view = nbformat.v4.new_output("display_data", {WIDGET_MIME: {"model_id": "1"}, "text/plain": "my output"})
            model["content"]["cells"].append(nbformat.v4.new_code_cell(outputs=[view]))
            request(path, token, method="PUT", data=json.dumps(model).encode())
            saved = (install.home / "my course" / "notebooks" / "00_start_here.ipynb").read_text(encoding="utf-8")
            assert "my output" in saved and WIDGET_MIME not in saved
            request("api/shutdown", token, method="POST", data=b"")
            assert server.wait(timeout=60) == 0
        finally:
            server.terminate()


def test_a_students_first_notebook_runs_twice_in_one_kernel(install):
    install.run("rbm", "lab", "handout", "--student", "--copy-only")
    assert (install.home / "handout" / "rbm_lib" / "model.py").is_file()  # which chapter 4 links to
    path = install.home / "handout" / "notebooks" / "00_start_here.ipynb"
    notebook = nbformat.read(path, as_version=4)
    count = nbformat.v4.new_code_cell(
        "import rbm_lib; print(len(rbm_lib.display.widgets.active), *rbm_lib.__path__, end='')"
    )
    short = [cell for cell in up_to_first_widget(path).cells if "five_runs" not in cell.source]  # nbval runs it all
    sources = [cell.source for cell in [*short, count] if cell.cell_type == "code"]
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in 2 * sources]
    nbformat.write(notebook, path)
    install.run("python", "-c", "from nbclient.cli import main; main()", "--inplace", path)
    cells = nbformat.read(path, as_version=4).cells
    first, second = cells[len(sources) - 1].outputs[0].text, cells[-1].outputs[0].text
    assert first == second and first.endswith(str(install.package)) and not first.startswith("0")


def test_rbm_reproduce_finishes_a_quick_experiment(install):
    assert "bars3-PT: complete" in install.run("rbm", "reproduce", "bars3-PT", "--out", "results")
    assert list((install.home / "results").rglob("*bars3-PT*"))
