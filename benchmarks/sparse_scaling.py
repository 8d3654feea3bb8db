"""How the ratings RBM and the topic model grow with their data: python benchmarks/sparse_scaling.py

It trains on the shipped tables, and on the same rows repeated ten times, and prints the ratio of the CPU times and
the peak memory beside that of one dense float32 copy of the visible layers.
"""

import os
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

from scipy.sparse import vstack
from threadpoolctl import threadpool_limits

from rbm_lib import datasets
from rbm_lib.applications import ratings, topics


def seconds(fit: Callable[..., Any], table: Any) -> float:
    began = time.process_time()
    fit(table, epochs=2)
    return time.process_time() - began


def peak_bytes(fit: Callable[..., Any], table: Any) -> int:
    tracemalloc.start()
    fit(table, epochs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    os.environ["RBM_PROGRESS"] = "0"
    cases: list[tuple[str, Callable[..., Any], Any, int]] = [
        ("users", ratings.fit, datasets.movielens().train, ratings.LEVELS),
        ("documents", topics.fit, datasets.newsgroups().train[::5], 1),
    ]
    print("| Rows | CPU seconds, 2 epochs | Ratio | Peak memory, larger table | One dense copy |\n" + "|---" * 5 + "|")
    for name, fit, small, units in cases:
        large = vstack([small] * 10)
        few, many = (min(seconds(fit, table) for _ in range(3)) for table in (small, large))
        dense = 4 * large.shape[0] * large.shape[1] * units
        print(
            f"| {small.shape[0]:,} and {large.shape[0]:,} {name} | {few:.2f} and {many:.2f} | {many / few:.1f} "
            f"| {peak_bytes(fit, large) / 1e6:.0f} MB | {dense / 1e6:.0f} MB |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
