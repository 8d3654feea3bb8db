"""How close AIS comes to the exact ln Z of trained 784×20 MNIST models: python benchmarks/ais_accuracy.py

It prints the tables of docs/likelihood.md, and takes several minutes.
"""

import argparse
from typing import Any

import numpy as np

from rbm_lib import PCD, RBM, Bernoulli, Linear, ais, datasets, train

RECIPES: dict[str, dict[str, Any]] = {
    "steady": {"learning_rate": 0.01, "epochs": 50},
    "fast": {"learning_rate": Linear({0: 0.1, 6000: 0}), "epochs": 10},
}
STEPS = (10, 100, 1000, 10_000)


def row(model: RBM, exact: float, pixel_means: np.ndarray, chains: int, steps: int, seeds: int) -> str:
    runs = [ais(model, pixel_means, chains=chains, steps=steps, seed=seed) for seed in range(seeds)]
    errors = np.array([run.log_z for run in runs]) - exact
    covered = sum(run.interval[0] <= exact <= run.interval[1] for run in runs)
    effective = np.median([run.effective_chains for run in runs])
    accuracy = f"{errors.mean():+.2f} | {np.sqrt(np.mean(errors**2)):.3f}"
    return f"| {steps:,} | {chains:,} | {accuracy} | {covered} of {seeds} | {effective:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipes", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--steps", nargs="+", type=int, default=STEPS)
    parser.add_argument("--chains", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    if min(options.seeds, options.chains - 1, *options.steps) < 1:
        parser.error("use at least one seed, one step and two chains")

    mnist = datasets.mnist()
    start, pixel_means = RBM.for_data(mnist.train, hidden=Bernoulli(20)), mnist.train.mean(axis=0, keepdims=True)
    for name in options.recipes:
        model = train(start, mnist.train, sampler=PCD(), **RECIPES[name]).model
        exact = model.log_z()
        test = -model.free_energy(mnist.test).mean() - exact
        print(f"\n{name}: exact ln Z {exact:.2f}, test log-likelihood {test:.2f}\n")
        print(
            "| Steps | Chains | Mean error | RMS error | Intervals that cover | Effective chains |\n" + "|---" * 6 + "|"
        )
        for steps in options.steps:
            print(row(model, exact, pixel_means, options.chains, steps, options.seeds), flush=True)


if __name__ == "__main__":
    main()
