"""Test the CUDA back end, then time PCD-1 at the size of MNIST against the same update in plain eager torch.

    python benchmarks/gpu.py                  on a CUDA card
    python benchmarks/gpu.py --device cpu     the same code on the CPU

It runs from a checkout, and needs only torch, NumPy (which numba brings) and pytest. docs/gpu.md has the method.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from rbm_lib import PCD, RBM, Bernoulli, datasets, train  # noqa: E402
from rbm_lib.backends import check_backend  # noqa: E402

HIDDEN, BATCH, RATE = 400, 100, 0.01


def plain_torch(start: RBM, data: np.ndarray, updates: int, device: str) -> RBM:
    """PCD-1 as one would write it by hand. Like `train`, it begins and ends with arrays on the host."""
    W, b, c = (torch.tensor(x, device=device) for x in (start.weights, start.visible.bias, start.hidden.bias))
    rows, generator = torch.as_tensor(data, device=device), torch.Generator(device).manual_seed(0)
    h_model = torch.sigmoid(rows[:BATCH] @ W + c)
    for update in range(updates):
        place = update % (len(rows) // BATCH)
        if place == 0:
            order = torch.randperm(len(rows), generator=generator, device=device)
        v_data = rows[order[place * BATCH : (place + 1) * BATCH]]
        h_data = torch.sigmoid(v_data @ W + c)
        h = torch.bernoulli(h_model, generator=generator)
        v_model = torch.bernoulli(torch.sigmoid(h @ W.T + b), generator=generator)
        h_model = torch.sigmoid(v_model @ W + c)
        W += RATE / BATCH * (v_data.T @ h_data - v_model.T @ h_model)
        b += RATE * (v_data - v_model).mean(0)
        c += RATE * (h_data - h_model).mean(0)
    return RBM.from_arrays(W.cpu(), b.cpu(), c.cpu())


def benchmark(device: str, backend: str, updates: int, repeats: int) -> None:
    data = datasets.mnist().test
    start = RBM.for_data(data, Bernoulli(HIDDEN))
    settings: dict[str, Any] = {"sampler": PCD(), "batch_size": BATCH, "learning_rate": RATE, "backend": backend}
    contenders = {
        "rbm_lib": lambda count: train(start, data, updates=count, record_every=count, **settings).model,
        "plain torch": lambda count: plain_torch(start, data, count, device),
    }
    times: dict[str, list[float]] = {name: [] for name in contenders}
    errors = {}
    for work in contenders.values():
        work(3)  # the first calls load the device's libraries
    for _ in range(repeats):
        for name, work in contenders.items():
            began = time.perf_counter()
            model = work(updates)  # reading the model back waits for the device
            times[name].append(1000 * (time.perf_counter() - began) / updates)
            errors[name] = np.mean((model.visible_mean(model.hidden_mean(data[:1000])) - data[:1000]) ** 2)

    hardware = torch.cuda.get_device_name() if device == "cuda" else f"the CPU, threads: {torch.get_num_threads()}"
    print(f"PCD-1, 784 x {HIDDEN}, batch {BATCH}, float32; torch {torch.__version__} on {hardware}")
    print(f"Median of {repeats} runs of {updates:,} updates, with set-up and copies included")
    medians = {name: statistics.median(own) for name, own in times.items()}
    for name, own in times.items():
        spread = f"({min(own):.3f} to {max(own):.3f})"
        print(f"{name:12} {medians[name]:7.3f} ms an update {spread}, reconstruction error {errors[name]:.4f}")
    print(f"Speed of rbm_lib over plain torch: {medians['plain torch'] / medians['rbm_lib']:.2f}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--updates", type=int, help="in each run; by default 5,000 on a card and 200 on the CPU")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-tests", action="store_true", help="run only the benchmark")
    options = parser.parse_args()
    backend, marker, updates = ("cuda", "cuda", 5000) if options.device == "cuda" else ("torch", "not cuda", 200)
    updates = updates if options.updates is None else options.updates
    if min(updates, options.repeats) < 1:
        parser.error("--updates and --repeats must be 1 or more.")
    try:
        check_backend(backend)
    except RuntimeError as error:
        parser.error(f"{error} To try this script without a card, pass --device cpu.")

    os.environ["RBM_PROGRESS"] = "0"  # a bar would need tqdm
    tests = [sys.executable, "-m", "pytest", "-q", "-m", marker, "tests/backends/test_devices.py"]
    if not options.no_tests and (status := subprocess.run(tests, cwd=ROOT).returncode):
        return status
    benchmark(options.device, backend, updates, options.repeats)
    return 0


if __name__ == "__main__":
    sys.exit(main())
