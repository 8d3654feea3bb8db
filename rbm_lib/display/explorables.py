"""Four things that compute in the page, and so answer the hand at once, with or without a kernel.

Each hands a script its data, and draws a still with the library for wherever scripts do not run. The scripts draw the
library's own random numbers, and tests hold them to its results.
"""

import base64
import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from rbm_lib import RBM, Bernoulli, Binomial, Gaussian, ReLU, datasets, train
from rbm_lib.display.canvas import Canvas, drawing
from rbm_lib.display.controls import Choice, Control, Slider
from rbm_lib.display.embedding import STILL, Embed, Picture, paragraph, source
from rbm_lib.display.figures import stills
from rbm_lib.support import checks

__all__ = ["digit", "ising", "page", "playground", "tiny_rbm"]

RATE, SLIDING = 0.1, 0.01
HIDDEN = {"binary": Bernoulli(4), "binomial": Binomial(4, trials=4), "Gaussian": Gaussian(4), "ReLU": ReLU(4)}
PLAYGROUND = {
    "k": Slider("Gibbs steps k", [1, 2, 4, 10, 20], help="how long the machine runs for each update"),
    "decay": Slider(
        "Weight decay λ",
        {"0": 0, "0.00005": 5e-5, "0.0005": 5e-4, "0.005": 5e-3, "0.05": 5e-2},
        help="how hard the weights are pulled to zero",
    ),
    "units": Choice("Hidden units", list(HIDDEN), help="which values they take"),
    "centering": Choice(
        "Centering", {"off": "00", "pixels": "d0", "both layers": "dd"}, help="measure units from their means"
    ),
    "updates": Choice("Updates", [50_000, 500_000], help="how long to train"),
    "seed": Choice("Seed", range(5), help="which random start"),
}
TINY = {
    "strength": Slider(
        "Strength", {"× 0.25": 0.25, "× 0.5": 0.5, "× 1": 1, "× 2": 2, "× 3": 3}, 1, "of every weight and bias"
    )
}
DIGIT = {
    "ink": Choice("Your ink", {"keep it: complete": "keep", "let it go: dream": "free"}),
    "speed": Slider("Speed", [3, 10, 30, 100, 300, 1000], 100, "Gibbs steps a second"),
}
TEMPERATURES = {f"{t / 20:.2f}": t / 20 for t in range(20, 81)}
ISING = {"temperature": Slider("Temperature T", TEMPERATURES, 3.0, "the critical one is 2.27")}

MOST_VISIBLE, MOST_HIDDEN, MOST_FEATURES, MOST_SIDE = 5, 4, 5000, 512


def playground() -> None:
    """Train an RBM on 3×3 Bars and Stripes by CD, with controls for k, weight decay, unit type and centering."""
    _playground().show()


def tiny_rbm(
    model: RBM | None = None, visible_names: Sequence[str] | None = None, hidden_names: Sequence[str] | None = None
) -> None:
    """A binary RBM to click and step, beside a histogram of its visits. By default, the cloakroom of chapter 4.

    A `model` of your own may have up to 5 visible and 4 hidden units.
    """
    _tiny_rbm(model, visible_names, hidden_names).show()


def digit(model: RBM | None = None) -> None:
    """Draw part of a digit, and watch a binary RBM complete it or dream on. By default, the stored 784 × 500 machine.

    The weights travel to the page rounded to one byte each.
    """
    _digit(model).show()


def ising(side: int = 128) -> None:
    """A square grid of Ising spins under Gibbs sampling, with a temperature slider. Its edges wrap round."""
    _ising(side).show()


def page(name: str) -> str:
    """The explorable of this name as a piece of HTML that needs nothing else, for a web page of your own."""
    makers: dict[str, Callable[[], Embed]] = {
        "playground": _playground,
        "tiny_rbm": _tiny_rbm,
        "digit": _digit,
        "ising": _ising,
    }
    checks.choice("explorable", name, makers)
    return makers[name]().html()


def _embed(script: str, controls: Mapping[str, Control], data: dict[str, Any], canvas: Canvas) -> Embed:
    offers = {
        key: {name: getattr(control, name) for name in ("label", "help", "names", "values", "start")}
        | {"slider": isinstance(control, Slider)}
        for key, control in controls.items()
    }
    picture = Picture.from_png(canvas.png(), canvas.alt)
    canvas.export()
    still = picture.html() + paragraph(STILL)
    return Embed(script, data | {"offers": offers}, canvas.alt, still, [picture], anchor=f"rbm-{script}")


def _arrays(model: RBM) -> dict[str, Any]:
    return {
        "weights": model.weights.ravel().tolist(),
        "b": model.visible.bias.tolist(),
        "c": model.hidden.bias.tolist(),
    }


def _check_binary(model: RBM) -> None:
    checks.instance("model", model, RBM, "run.model")
    if {type(model.visible), type(model.hidden)} != {Bernoulli}:
        raise ValueError(f"This explorable samples binary units only, but got {model!r}. Use Bernoulli in both layers.")


def _playground() -> Embed:
    bars = datasets.bars_and_stripes(3)
    starts = {
        f"{units},{seed},{str(centered).lower()}": RBM.for_data(bars, HIDDEN[units], seed=seed, centered=centered)
        for units, seed, centered in product(HIDDEN, PLAYGROUND["seed"].values, (False, True))
    }
    bounds = {"best possible": datasets.best_log_likelihood(bars), "guessing": -9 * np.log(2)}
    data = {
        "job": {"data": bars.astype(int).tolist(), "rate": RATE, "sliding": SLIDING},
        "starts": {key: _arrays(start) for key, start in starts.items()},
        "bounds": bounds,
        "worker": source("random", "machine", "units", "training", "worker"),
    }
    run = train(starts["binary,0,false"], bars, updates=50_000, learning_rate=RATE)
    with drawing:
        alt = "The log-likelihood climbs and then falls. At the end, some pictures have far too much probability."
        canvas = Canvas(alt, panels=2)
        stills.playground(canvas.axes, run, bars, bounds)
        return _embed("playground", PLAYGROUND, data, canvas)


def _tiny_rbm(
    model: RBM | None = None, visible_names: Sequence[str] | None = None, hidden_names: Sequence[str] | None = None
) -> Embed:
    if model is None:
        model = RBM.from_arrays([[4, 0], [2, 2], [0, 4], [-3, 0]], [-2, -2, -2, 1], [-2, -3])
        visible_names = ["umbrella", "boots", "scarf", "sunglasses"] if visible_names is None else visible_names
        hidden_names = ["rain", "cold"] if hidden_names is None else hidden_names
    _check_binary(model)
    if model.visible.n > MOST_VISIBLE or model.hidden.n > MOST_HIDDEN:
        raise ValueError(f"Only {MOST_VISIBLE} visible and {MOST_HIDDEN} hidden units fit in the picture. Use fewer.")
    names = []
    for letter, given, layer in [("v", visible_names, model.visible), ("h", hidden_names, model.hidden)]:
        names.append([f"{letter}{'₁₂₃₄₅'[i]}" for i in range(layer.n)] if given is None else list(map(str, given)))
        if len(names[-1]) != layer.n:
            raise ValueError(f"There are {len(names[-1])} names for a layer of {layer.n} units. Give one each.")
    model = model.to("numpy")
    with drawing:
        alt = "A tiny RBM, beside a chain's share of visits to each visible state, which is near the exact probability."
        canvas = Canvas(alt, panels=2, gap=1.1, margins=(0.1, 0.1, 0.1, 0.35))
        stills.tiny_rbm(canvas.axes, model, *names)
        return _embed("tiny", TINY, {"model": _arrays(model), "names": names}, canvas)


def _digit(model: RBM | None = None) -> Embed:
    origin = "The machine was trained in the notebook"
    if model is None:
        from rbm_lib.experiments import stored

        model, origin = stored("best")["mnist500"].model(), "The machine is a stored one, trained on MNIST"
    _check_binary(model)
    if model.visible.n != 784:
        raise ValueError(f"A digit has 28 × 28 = 784 pixels, but this model has {model.visible.n}. Train it on MNIST.")
    if model.hidden.n > MOST_FEATURES:
        raise ValueError(f"A page holds at most {MOST_FEATURES:,} hidden units, but got {model.hidden.n:,}. Use fewer.")
    model = model.to("numpy")
    step = float(abs(model.weights).max()) / 127 or 1.0
    levels = np.round(model.weights / step).astype(np.int8, order="C")
    packed = {"weights": base64.b64encode(zlib.compress(levels.tobytes(), 9)).decode(), "step": step}
    mnist = datasets.mnist()
    tops = mnist.test[[np.argmax(mnist.test_labels == label) for label in (2, 0, 7, 4, 3, 9, 5, 8, 6, 1)], :392]
    data = {
        "model": packed | {"b": model.visible.bias.tolist(), "c": model.hidden.bias.tolist()},
        "halves": ["".join(map(str, top)) for top in tops.astype(int)],
        "note": f"{origin}, with {model.hidden.n} hidden units. The sampling happens here, as you watch. "
        "A chain is slow to leave a digit, so it shows what the machine can draw, and not how often.",
    }
    with drawing:
        canvas = Canvas(
            "The upper halves of ten digits, and how a machine completes them.",
            size=(7, 2),
            margins=(0.05, 0.05, 0.05, 0.3),
        )
        stills.digit(canvas.axes, model, tops)
        return _embed("digit", DIGIT, data, canvas)


def _ising(side: int = 128) -> Embed:
    if checks.whole_number("side", side, least=4) % 2 or side > MOST_SIDE:
        raise ValueError(
            f"side must be even, to colour the grid as a chessboard, and at most {MOST_SIDE}. It is {side}."
        )
    with drawing:
        alt = "Three grids of spins: large patches when cold, patches of every size when critical, and specks when hot."
        canvas = Canvas(alt, panels=3, size=(7, 2.6), gap=0.15, margins=(0.05, 0.05, 0.05, 0.35))
        stills.ising(canvas.axes)
        return _embed("ising", ISING, {"side": int(side)}, canvas)
