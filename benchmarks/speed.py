"""Time this library beside its peers, on one thread and on two, and write the tables in docs/performance.md.

    python benchmarks/speed.py --install      first fetch the peers into build/peers, outside the environment
    python benchmarks/speed.py                with the peers that are there

It takes about five minutes. Leave the machine idle meanwhile. docs/performance.md has the method.
"""

import argparse
import importlib.metadata
import json
import math
import os
import platform
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
PEER_FOLDER, PAGE = ROOT / "build" / "peers", ROOT / "docs" / "performance.md"
sys.path.insert(0, str(ROOT))
sys.path.append(str(PEER_FOLDER))

from benchmarks import peers  # noqa: E402
from benchmarks.machine import processor  # noqa: E402
from rbm_lib import PCD, RBM, Bernoulli, ais, datasets, train  # noqa: E402

THREAD_LIMITS = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")]
OURS, ARRAYS, LIMIT, NUMPY = "rbm_lib", "rbm_lib, array path", "five bare dense products", "plain NumPy"
BARS, WIDE, INVERTED, NARROW = "3×3 Bars and Stripes", "MNIST 784×400", "inverted MNIST 784×400", "MNIST 784×16"
SUM, ANNEALING = "exact ln Z, 784×20", "AIS, 784×400, 100 chains"

NO_HISTORY = {"record_every": 10**9, "likelihood": False}

Jobs = dict[str, tuple[Callable[[], object], int]]  # by name: the work, and how many updates or steps it makes


def ours(data: np.ndarray, hidden: int, batch: int, epochs: int, **more: Any) -> Callable[[], object]:
    start = RBM.for_data(data, Bernoulli(hidden), dtype=more.pop("dtype", None))
    return partial(train, start, data, sampler=PCD(), epochs=epochs, batch_size=batch, learning_rate=peers.RATE, **more)


def fastest(jobs: Jobs, rounds: int, clock: Callable[[], float]) -> dict[str, float]:
    """Each job's least time per update, with the jobs taking turns."""
    best = dict.fromkeys(jobs, math.inf)
    for _ in range(rounds):
        for name, (work, count) in jobs.items():
            time.sleep(0.2)  # the last job's idle threads may still be spinning
            began = clock()
            work()
            best[name] = min(best[name], (clock() - began) / count)
    return best


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()  # the kernels take all their memory from NumPy, which reports it
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measure(threads: int, rounds: int) -> dict[str, dict[str, float]]:
    race = partial(fastest, rounds=rounds, clock=time.process_time if threads == 1 else time.perf_counter)
    others = peers.installed() | {LIMIT: peers.bare_products}
    mnist, bars = datasets.mnist().train.astype(np.float32), datasets.bars_and_stripes(3).astype(np.float32)
    digits, found = mnist[:5000], {}
    for title, (data, hidden, batch, epochs) in {
        BARS: (bars, 4, 16, 50_000),
        WIDE: (digits, 400, 100, 3),
        INVERTED: (1 - digits, 400, 100, 3),
        NARROW: (digits, 16, 100, 6),
    }.items():
        per_epoch = len(data) // batch
        more: dict[str, Any] = {"dtype": float} if title == BARS else NO_HISTORY
        jobs: Jobs = {OURS: (ours(data, hidden, batch, epochs, **more), epochs * per_epoch)}
        fewer = 2000 if title == BARS else epochs
        arrays = ours(data, hidden, batch, fewer, kernels=False, **more)
        jobs[ARRAYS] = arrays, fewer * per_epoch
        for name, trainer in others.items():
            if title != INVERTED or name in ("scikit-learn", LIMIT):
                count = 500 if title == BARS and name not in ("scikit-learn", LIMIT) else fewer
                trainer(data[:batch], hidden, batch, 3)  # loading and compiling are not timed
                jobs[name] = partial(trainer, data, hidden, batch, count), count * per_epoch
        ours(data, hidden, batch, 2, **more)()
        found[title] = race(jobs)

    small, large = (ours(digits, hidden, 100, 4, **NO_HISTORY)().model for hidden in (20, 400))  # type: ignore[attr-defined]
    small_arrays, large_arrays = ((x.weights, x.visible.bias, x.hidden.bias) for x in (small, large))
    values, memory = [small.log_z()], {SUM: peak_megabytes(small.log_z)}
    found[SUM] = race({OURS: (small.log_z, 1)})
    found[SUM] |= race({NUMPY: (lambda: values.append(peers.numpy_log_z(*small_arrays)), 1)}, rounds=1)
    assert math.isclose(*values, rel_tol=1e-12), values
    ais(large, chains=2, steps=300)
    plain = partial(peers.numpy_ais, *large_arrays, 100, 300)
    found[ANNEALING] = race({OURS: (partial(ais, large, steps=300), 300), NUMPY: (plain, 300)})

    sizes = {"6,000 rows": (mnist[:6000], 400), "60,000 rows": (mnist, 400), "4,000 hidden": (mnist[:6000], 4000)}
    epoch = {name: ours(data, hidden, 100, 1, **NO_HISTORY) for name, (data, hidden) in sizes.items()}
    found["epoch"] = race({name: (work, 1) for name, work in epoch.items()}, rounds=min(rounds, 3))
    found["memory"] = memory | {name: peak_megabytes(epoch[name]) for name in list(sizes)[:2]}
    return found


def table(*rows: list[str]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def figure(x: float) -> str:
    return f"{x:,.{max(0, 2 - math.floor(math.log10(x)))}f}"


def report(runs: list[dict[str, dict[str, float]]]) -> str:
    def both(function: Callable[[dict[str, dict[str, float]]], float], unit: str = "") -> list[str]:
        return [figure(function(run)) + unit for run in runs]

    def speedup(title: str, name: str, run: Any) -> float:
        return min(x for peer, x in run[title].items() if peer not in (OURS, ARRAYS, LIMIT)) / run[title][name]

    def growth(name: str, run: Any) -> float:
        return run["epoch"][name] / run["epoch"]["6,000 rows"]

    def milliseconds(title: str, name: str, run: Any) -> float:
        return 1000 * run[title][name]

    def cell(title: str, name: str) -> str:
        return " / ".join(both(partial(milliseconds, title, name))) if name in runs[0][title] else ""

    titles, memory = [BARS, WIDE, INVERTED, NARROW], runs[0]["memory"]
    ratios = [[title, *both(partial(speedup, title, OURS), "×")] for title in (*titles, SUM, ANNEALING)]
    ratios.insert(2, [f"{WIDE}, array path alone", *both(partial(speedup, WIDE, ARRAYS), "×")])
    times = [[name, *(cell(title, name) for title in titles)] for name in runs[0][WIDE]]
    sums = [[name, cell(SUM, name), cell(ANNEALING, name)] for name in (OURS, NUMPY)]
    scaling = [
        ["60,000 rows against 6,000", *both(partial(growth, "60,000 rows"), "×")],
        ["4,000 hidden units against 400", *both(partial(growth, "4,000 hidden"), "×")],
    ]
    names = ["numpy", "numba", "torch", *(name for name in peers.PEERS if name in runs[0][WIDE])]
    versions = ", ".join(f"{name} {importlib.metadata.version(name)}" for name in names if _has(name))
    return "\n\n".join([
        table(["Speed as a multiple of the fastest peer's", "One thread", "Two threads"], *ratios),
        table(["Milliseconds per update, one thread / two", *titles], *times),
        table(["Milliseconds, one thread / two", SUM, f"{ANNEALING}, per step"], *sums),
        table(["Time per epoch at ten times the size", "One thread", "Two threads"], *scaling),
        f"Peak memory beyond the data: {memory['6,000 rows']:.1f} MB to train 784×400 on 6,000 rows, "
        f"{memory['60,000 rows']:.1f} MB on 60,000, and {memory[SUM]:.1f} MB for the exact ln Z.",
        f"Measured on {processor()}, {os.cpu_count()} cores, with Python {platform.python_version()}, {versions}.",
    ])  # fmt: skip


def _has(name: str) -> bool:
    return any(importlib.metadata.distributions(name=name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--install", action="store_true", help="fetch the peers first")
    parser.add_argument("--rounds", type=int, default=4, help="times that each job is run; the fastest counts")
    parser.add_argument("--threads", type=int, help="measure with the present thread limits only, and print JSON")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more.")
    if options.threads:
        print(json.dumps(measure(options.threads, options.rounds)))
        return
    if options.install:
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--upgrade",
            "--target",
            str(PEER_FOLDER),
        ]
        subprocess.run([*pip, "-r", str(Path(__file__).with_name("peers.txt"))], check=True)
    runs = []
    for threads in ("1", "2"):  # libraries read their limits as they load, so each count needs a fresh process
        print(f"Measuring with {threads} thread{'s' * (threads != '1')}…", flush=True)
        environment = os.environ | dict.fromkeys(THREAD_LIMITS, threads) | {"RBM_PROGRESS": "0"}
        command = [sys.executable, __file__, "--threads", threads, "--rounds", str(options.rounds)]
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        *notes, result = output.splitlines()
        print(*notes, sep="\n")
        runs.append(json.loads(result))
    print(text := report(runs))
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(
        start := "<!-- benchmarks/speed.py writes from here -->"
    )
    after = rest.partition(end := "<!-- to here -->")[2]
    PAGE.write_text(f"{before}{start}\n\n{text}\n\n{end}{after}", encoding="utf-8")


if __name__ == "__main__":
    main()
