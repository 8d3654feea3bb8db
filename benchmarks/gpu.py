"""Test the CUDA back end, time it beside its peers, and store the curves of appendix A.

    python benchmarks/gpu.py                                on a CUDA card
    python benchmarks/gpu.py --device cpu                   the same code on the CPU, with a table of small sizes
    python benchmarks/gpu.py --device cpu --only curves     just this processor's curves

It runs from a checkout, and needs only torch, NumPy (which numba brings) and pytest. docs/gpu.md has the method.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks import peers, speed  # noqa: E402  (speed puts build/peers on the path)
from benchmarks.gpu_timing import (  # noqa: E402
    ARRAYS,
    CAPTURED,
    DEFAULT,
    FUSED,
    NUMPY,
    Contender,
    ours,
    plain_torch,
    race,
    training,
)
from rbm_lib import RBM, Bernoulli, ais, datasets, fast_paths  # noqa: E402
from rbm_lib.backends import check_backend  # noqa: E402
from rbm_lib.fast_paths.compiled import can_compile  # noqa: E402
from rbm_lib.support.files import draft_of  # noqa: E402

HIDDEN_SIZES = [4, 16, 64, 256, 1024, 4096]
PARTS = ("tests", "table", "curves")


def table(options: argparse.Namespace) -> bool:
    """Print each kind of work with its contenders. False if one of them failed."""
    scale = 1 if options.device == "cuda" else 20
    data, ways, fine = datasets.mnist().test[: 10_000 // scale], [ARRAYS, *options.replays], True
    for hidden, batch in [(400 // scale, 100 // scale), (4000 // scale, 1000 // scale)]:
        start, per_epoch = RBM.for_data(data, Bernoulli(hidden), dtype="float32"), len(data) // batch
        rivals = {"plain torch": Contender(partial(plain_torch, start, data, batch, device=options.device), per_epoch)}
        if rbms := _rbms(data, hidden, batch, options.device):
            rivals["rbms"] = Contender(rbms, per_epoch)
        own = {way: ours(training(start, data, batch), way, options.backend, unit=per_epoch) for way in ways}
        fine &= _report(f"PCD-1, 784 x {hidden}, batch {batch}", rivals, own, options, data)

    start = RBM.for_data(data, Bernoulli(500 // scale), dtype="float32")
    model, chains = training(start, data, 100)(4000 // scale, backend=options.backend), 10_000 // scale
    walks: dict[str, Callable[..., Any]] = {
        "AIS, 100 chains": lambda steps, **way: ais(model, steps=steps, **way),
        f"Gibbs, {chains:,} chains": partial(model.sample, chains),
    }
    for title, walk in walks.items():
        rivals = {"our CPU path": ours(walk, DEFAULT, options.backend, least=fast_paths.FEW_STEPS)}
        own = {way: ours(walk, way, options.backend) for way in ways}
        fine &= _report(f"{title}, 784 x {model.hidden.n}", rivals, own, options, data)
    return fine


def _rbms(data: np.ndarray, hidden: int, batch: int, device: str) -> Callable[[int], None] | None:
    try:
        peers.rbms(data[:batch], hidden, batch, 1, device)
    except ImportError as error:
        print(f"Leaving out rbms: {error}. `python benchmarks/speed.py --install` fetches it.")
        return None
    return lambda updates: peers.rbms(data, hidden, batch, updates * batch // len(data), device)


def _report(
    title: str, rivals: dict[str, Contender], own: dict[str, Contender], options: argparse.Namespace, data: np.ndarray
) -> bool:
    race(rivals | own, options.repeats, options.seconds, options.updates)
    best = min(rivals, key=lambda name: statistics.median(rivals[name].times))
    print(f"\n{title}. Milliseconds a step: median (range), and speed as a multiple of {best}'s")
    for name, x in (rivals | own).items():
        if x.failure:
            print(f"  {name:13} FAILED. {x.failure}")
            continue
        median = statistics.median(x.times)
        notes = [f"{x.steps:,} steps", *(f"{stage} {seconds:.2f} s" for stage, seconds in x.stages.items())]
        if isinstance(x.result, RBM):
            error = np.mean((x.result.visible_mean(x.result.hidden_mean(data[:1000])) - data[:1000]) ** 2)
            notes.append(f"reconstruction error {error:.4f}")
        figures = f"{median:8.4f} ({min(x.times):.4f} to {max(x.times):.4f})"
        print(f"  {name:13} {figures} {statistics.median(rivals[best].times) / median:6.2f}x  {', '.join(notes)}")
    sys.stdout.flush()
    return not any(x.failure for x in own.values())


def curves(options: argparse.Namespace) -> bool:
    """Store the time of an update against the number of hidden units. False if a way failed, and was left out."""
    ways = [DEFAULT] * can_compile() + (options.replays if options.device == "cuda" else [NUMPY, ARRAYS])
    data, found = datasets.mnist().test[:2000], {way: list[float]() for way in ways}
    print(f"\nMilliseconds an update of PCD-1, 784 visible units, batch 100: {', '.join(ways)}")
    for hidden in HIDDEN_SIZES:
        call = training(RBM.for_data(data, Bernoulli(hidden), dtype="float32"), data, 100)
        contenders = {way: ours(call, way, options.backend) for way in found}
        race(contenders, min(2, options.repeats), options.seconds, options.updates)
        for way, x in contenders.items():
            if x.failure:
                print(f"Leaving out {way}. {x.failure}")
                del found[way]
            else:
                found[way].append(float(f"{min(x.times):.3g}"))
        print(f"{hidden:6} hidden units", *(f"{times[-1]:9}" for times in found.values()), flush=True)
    store(options.out, machine(options.device) | {"hidden": HIDDEN_SIZES, "milliseconds": found})
    return len(found) == len(ways)


def machine(device: str) -> dict[str, Any]:
    """What is being measured."""
    tf32 = device == "cuda" and torch.backends.cuda.matmul.allow_tf32
    return {
        "processor": speed.processor(),
        "threads": torch.get_num_threads(),
        "card": torch.cuda.get_device_name() if device == "cuda" else None,
        "products": "TF32" if tf32 else "float32",
        "versions": {"numpy": np.__version__, "torch": str(torch.__version__)},
    }


def store(path: Path, record: dict[str, Any]) -> None:
    """Add a machine's curves to the file, in place of any from the same processor and card."""
    records = json.loads(path.read_text("utf-8")) if path.exists() else []
    by_hardware = {(x["processor"], x["card"]): x for x in [*records, record]}
    with draft_of(path) as draft:
        draft.write_text("[\n" + ",\n".join(map(json.dumps, by_hardware.values())) + "\n]\n", "utf-8")
    print(f"Stored in {path}")


def tests(options: argparse.Namespace) -> bool:
    """Hold the device to NumPy."""
    marker = "cuda" if options.device == "cuda" else "not cuda"
    command = [sys.executable, "-m", "pytest", "-q", "-m", marker, "tests/backends/test_devices.py"]
    if all(map(find_spec, ("scipy", "pandas", "sklearn"))):
        command.append("tests/backends/test_applications_on_devices.py")
    else:
        print("The applications' tests are left out: they need SciPy, pandas and scikit-learn.")
    return subprocess.run(command, cwd=ROOT).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="the parts to run; by default all")
    parser.add_argument("--no-tests", action="store_true", help="run only the benchmarks")
    parser.add_argument("--no-fusing", action="store_true", help="leave out fused replay, and so all compiling")
    parser.add_argument("--seconds", type=float, default=2.0, help="about how long each timed call takes")
    parser.add_argument("--updates", type=int, help="in each timed call, in place of --seconds")
    parser.add_argument("--repeats", type=int, default=3, help="timed calls of each contender")
    parser.add_argument("--tf32", action="store_true", help="let every contender on the card use TF32 products")
    parser.add_argument("--out", type=Path, default=ROOT / "data" / "timings.json", help="the file of curves")
    options = parser.parse_args()
    options.backend = "cuda" if options.device == "cuda" else "torch"
    options.replays = [CAPTURED] if options.no_fusing else [CAPTURED, FUSED]
    if options.repeats < 1 or (options.updates is not None and options.updates < 1) or not 0 <= options.seconds < 1e4:
        parser.error("--updates and --repeats must be 1 or more, and --seconds between 0 and 10,000.")
    try:
        check_backend(options.backend)
    except RuntimeError as error:
        parser.error(f"{error} To try this script without a card, pass --device cpu.")

    os.environ["RBM_PROGRESS"] = "0"  # a bar would need tqdm
    if "tests" in options.only and not options.no_tests and not tests(options):
        return 1
    if options.tf32:
        torch.backends.cuda.matmul.allow_tf32 = True
    about = machine(options.device)
    cpu_path = "the kernels" if can_compile() else "NumPy arrays, for want of numba, SciPy or threadpoolctl"
    print(
        f"{about['card'] or 'No card'}; {about['processor']}, threads: {about['threads']}; torch {torch.__version__}.\n"
        f"Numbers are float32, and matrix products on the device are {about['products']}. "
        f"Our CPU path is {cpu_path}.\n"
        "Times include set-up and copies. The seconds to compile, capture and check stand apart, for the first call."
    )
    passed = [part(options) for part in (table, curves) if part.__name__ in options.only]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
