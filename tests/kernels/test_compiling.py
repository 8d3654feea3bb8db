"""Kernels are compiled once, say so, and work where nothing can be cached."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rbm_lib
from rbm_lib.progress import COMPILING

SCRIPT = """
import numpy as np
from rbm_lib import RBM
from rbm_lib.progress import on_notice
with on_notice(print):
    print(round(RBM.from_arrays(np.zeros((600, 13)), np.zeros(600), np.zeros(13)).log_z() / np.log(2), 6))
"""


@pytest.fixture
def install(tmp_path):
    shutil.copytree(Path(rbm_lib.__file__).parent, tmp_path / "rbm_lib", ignore=shutil.ignore_patterns("__pycache__"))
    return tmp_path


def compiles(install, **changes):
    environment = {name: x for name, x in os.environ.items() if name != "NUMBA_CACHE_DIR"} | changes
    command = [sys.executable, "-c", SCRIPT]
    lines = subprocess.check_output(command, cwd=install, env=environment, text=True).splitlines()
    assert lines.pop() == "613.0"
    return lines == [COMPILING]


def test_compiling_is_announced_and_cached_until_any_kernel_file_changes(install):
    assert compiles(install)
    assert not compiles(install)
    with open(install / "rbm_lib" / "kernels" / "special.py", "a") as file:
        file.write("\n")
    assert compiles(install)


def test_no_place_for_a_cache(install):
    (blocked := install / "rbm_lib" / "kernels" / "__pycache__").touch()  # unlike permissions, a file stops root too
    assert compiles(install, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))


def test_arrays_serve_when_numba_is_switched_off(install):
    assert not compiles(install, NUMBA_DISABLE_JIT="1")
