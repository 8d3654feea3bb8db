"""The GPU command must start on a machine that has torch, numba and pytest, and nothing else of the course's."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
import runpy, sys
sys.modules |= dict.fromkeys("scipy tqdm matplotlib ipywidgets joblib networkx threadpoolctl pandas".split())
sys.modules |= dict.fromkeys(["hypothesis", "rbms"])
sys.path[:0] = [".", "tests"]
tests = runpy.run_path("tests/backends/test_devices.py")
tests["test_the_same_annealing_weights"]("relu", "torch")
tests["test_the_same_annealing_weights"]("binomial", "torch")
sys.argv = "gpu.py --device cpu --only table --no-fusing --updates 30 --repeats 1".split()
runpy.run_path("benchmarks/gpu.py", run_name="__main__")
"""


def test_the_gpu_command_needs_no_other_package_and_its_contenders_learn_alike():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    errors = [float(x) for x in re.findall(r"reconstruction error (\S+)", done.stdout)]
    for plain, arrays, replayed in (errors[:3], errors[3:]):
        assert arrays == replayed == pytest.approx(plain, rel=0.05)
    assert len(re.findall(r"replay .* capture [\d.]+ s", done.stdout)) == 4
