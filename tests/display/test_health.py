"""The health chart draws what the run recorded."""

import numpy as np
import pytest

from rbm_lib import RBM, Bernoulli, NoisyReLU, ReLU, datasets, diagnostics, train
from rbm_lib.display import health
from rbm_lib.display.canvas import Canvas

DATA = datasets.bars_and_stripes(3)


def drawn(data, hidden, held_out=None, updates=10):
    run = train(
        RBM.for_data(data, hidden),
        data,
        updates=updates,
        likelihood=False,
        monitors=diagnostics.monitors(data, held_out),
    )
    canvas = Canvas("A chart.", **health.LAYOUT)
    health.chart(canvas.axes, run)
    assert canvas.png().startswith(b"\x89PNG")
    return run, canvas.axes


def test_each_panel_shows_its_curve():
    run, axes = drawn(DATA, Bernoulli(4), datasets.shifting_bar(9))
    for ax, name in zip(axes, ["reconstruction_error", "free_energy_gap", "update_ratio"], strict=False):
        np.testing.assert_array_equal(ax.lines[0].get_ydata(), run.history[name])
    np.testing.assert_array_equal(axes[3].patches[0].get_data().values, run.history["histogram.steps"][-1])
    np.testing.assert_array_equal([line.get_ydata() for line in axes[4].lines], run.history["hidden_activity"].T)


@pytest.mark.parametrize("updates", [0, 10])
def test_data_that_is_no_picture_and_has_no_held_out_rows(updates):
    run, axes = drawn(DATA[:, :7], ReLU(2), updates=updates)
    assert axes[1].texts[0].get_text() == "no held-out data"
    np.testing.assert_array_equal(axes[5].images[0].get_array(), run.model.weights.T)


def test_a_gap_without_an_energy_is_labelled():
    assert "proxy" in drawn(DATA, NoisyReLU(2), DATA)[1][1].get_title()


def test_a_run_without_monitors_gets_the_fix():
    with pytest.raises(ValueError, match=r"monitors=diagnostics\.monitors"):
        health.show(train(RBM.for_data(DATA, Bernoulli(2)), DATA, updates=1))


def test_a_ratio_below_the_scale_is_still_marked():
    start = RBM.for_data(DATA, Bernoulli(2))
    run = train(start, DATA, updates=3, learning_rate=1e-9, monitors=diagnostics.monitors(DATA))
    ax = Canvas("A ratio.").axes
    health.ratio(ax, run)
    np.testing.assert_array_equal(ax.lines[1].get_xydata(), [[t, ax.get_ylim()[0]] for t in (1, 2, 3)])
