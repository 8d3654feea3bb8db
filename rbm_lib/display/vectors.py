"""Drawings as SVG or PDF, for `rbm figures`, which names the format in the environment as RBM_FIGURES."""

import base64
import io
import math
import os

import matplotlib as mpl
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

MIME = "application/vnd.rbm.figure+json"
PRINT_DPI = 300  # for the parts that are pixels by nature


def _keep_crisp(image: AxesImage, figure: Figure) -> None:
    """Store each pixel as a block of equal ones, since many viewers blur a small image as they enlarge it."""
    pixels, box = image.get_array(), image.get_window_extent()
    if pixels is None or image.get_interpolation() == "bilinear":  # a density, which is meant to be smooth
        return
    for axis, side in enumerate([min(abs(box.height), figure.bbox.height), min(abs(box.width), figure.bbox.width)]):
        pixels = pixels.repeat(max(1, math.ceil(side / figure.dpi * PRINT_DPI / pixels.shape[axis])), axis)
    image.set(data=pixels, interpolation="none")


def offer(figure: Figure, alt: str, caption: str = "") -> None:
    """If a vector file is wanted, show the finished `figure` as one, in an output of its own."""
    if not (kind := os.environ.get("RBM_FIGURES")):
        return
    for image in figure.findobj(AxesImage):
        _keep_crisp(image, figure)
    file, undated = io.BytesIO(), {"Date" if kind == "svg" else "CreationDate": None}
    with mpl.rc_context({"svg.hashsalt": "rbm", "pdf.fonttype": 42, "image.composite_image": False}):
        figure.savefig(file, format=kind, dpi=PRINT_DPI, metadata={"Title": alt, **undated})
    display({MIME: {"file": base64.b64encode(file.getvalue()).decode(), "alt": alt, "caption": caption}}, raw=True)
