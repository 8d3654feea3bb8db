"""Chapter 14: the ratings RBM, its mends and its baselines on MovieLens. Each seed deals the ratings afresh."""

from typing import Any

from ... import datasets
from ..recipes import Experiment, Recipe


def machine(
    seed: int, backend: str, per: str, own_bias: bool, decays: list[list[float]], hidden: int = 50, epochs: int = 30
) -> dict[str, Any]:
    """Train with each pair of decays, and test the one that does best on the validation ratings."""
    from ...applications import ratings

    films = datasets.movielens(seed=seed)
    known, validation, test = (x.T if per == "film" else x for x in (films.train, films.validation, films.test))
    models = [
        ratings.fit(known, hidden=hidden, decay=decay, rough_decay=rough, own_bias=own_bias, epochs=epochs, seed=seed)
        for decay, rough in decays
    ]
    errors = [model.rmse(known, validation) for model in models]
    best = errors.index(min(errors))
    return {"validation": errors, "chosen": decays[best], "test": models[best].rmse(known, test)}


def factorisation(seed: int, backend: str, rank: int, decays: list[float], sweeps: int = 10) -> dict[str, Any]:
    from ...applications.baselines import factorisation_rmse

    films = datasets.movielens(seed=seed)
    errors = [factorisation_rmse(films.train, films.validation, rank, decay, sweeps, seed) for decay in decays]
    decay = decays[errors.index(min(errors))]
    test = factorisation_rmse(films.train, films.test, rank, decay, sweeps, seed)
    return {"validation": errors, "chosen": decay, "test": test}


def _machine(name: str, per: str, own_bias: bool, decays: list[list[float]]) -> Recipe:
    settings = {"per": per, "own_bias": own_bias, "decays": decays}
    return Recipe(f"ratings-{name}", machine, settings, seeds=3, quick={"epochs": 2, "decays": decays[:1]})


EXPERIMENTS = [
    Experiment(
        "ratings",
        "Held-out error on MovieLens: the plain ratings RBM, three mends, biases and matrix factorisation.",
        [
            Recipe("ratings-biases", factorisation, {"rank": 0, "decays": [1]}, seeds=3, quick={"sweeps": 2}),
            Recipe("ratings-factors", factorisation, {"rank": 50, "decays": [10, 13]}, seeds=3, quick={"sweeps": 1}),
            _machine("plain", "user", False, [[0.5, 0.5], [2, 2], [6, 6]]),
            _machine("own-bias", "user", True, [[3, 3], [10, 10]]),
            _machine("ordinal", "user", True, [[2, 20]]),
            _machine("per-film", "film", True, [[2, 20]]),
        ],
    )
]
