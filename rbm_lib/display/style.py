"""The course's one look. The colours are Okabe and Ito's, which colour-blind readers tell apart."""

import matplotlib as mpl
from matplotlib.rcsetup import cycler

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8C8C8C"
INK = "#222222"
FRAME = "#C9D3DC"  # between tiled pictures

CYCLE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
VISIBLE = BLUE
HIDDEN = ORANGE
POSITIVE = "#B2182B"  # the two ends of SIGNED
NEGATIVE = "#2166AC"

SIGNED = "RdBu_r"  # weights and differences: blue below zero, red above
AMOUNT = "gray_r"  # pixels and probabilities: white is 0


def apply() -> None:
    """Make this style Matplotlib's default."""
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=CYCLE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": "#555555",
            "axes.titlesize": 10.5,
            "axes.titley": 1.0,  # a fixed height saves measuring every label on each redraw
            "axes.axisbelow": True,
            "font.size": 9.5,
            "grid.color": "#E5E5E5",
            "image.cmap": "cividis",
            "image.interpolation": "nearest",
            "legend.fontsize": 8.5,
            "legend.frameon": False,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
            "text.color": INK,
            "xtick.labelsize": 8.5,
            "ytick.labelsize": 8.5,
        }
    )
