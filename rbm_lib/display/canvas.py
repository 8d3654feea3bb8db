"""A grid of panels with fixed margins, and its way into a notebook as a PNG with alt text."""

import io
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from rbm_lib.display import vectors
from rbm_lib.support import checks

DPI = 144
SCREEN_DPI = 96  # pictures are shown smaller than they are drawn, to stay sharp on dense screens
GAP = 0.75  # inches between neighbouring panels
MARGINS = (0.75, 0.2, 0.55, 0.35)  # inches to the left, right, bottom and top

# Matplotlib is not thread-safe, and widgets redraw on a thread of their own.
drawing = threading.RLock()


class Output(dict[str, Any]):
    """One output, by media type. Where there is no notebook, as in a script, IPython prints it instead."""

    def __str__(self) -> str:
        """The text, and the name of a temporary file in which the picture, if any, has been saved."""
        if "image/png" not in self:
            return str(self.get("text/plain", ""))
        with tempfile.NamedTemporaryFile(prefix="figure-", suffix=".png", delete=False) as file:
            file.write(self["image/png"])
        return f"{self['text/plain']}\nThe picture is in {file.name}"


class Canvas:
    """Panels that can be wiped and drawn again. `figure` describes the arguments."""

    def __init__(
        self,
        alt: str,
        panels: int | Sequence[float] = 1,
        rows: int = 1,
        size: tuple[float, float] | None = None,
        gap: float = GAP,
        margins: tuple[float, float, float, float] = MARGINS,
    ) -> None:
        if not alt.strip():
            raise ValueError("alt is empty: say in a sentence what the figure shows.")
        self.alt = alt
        if isinstance(panels, int | Integral):
            panels = [1.0] * checks.whole_number("The number of panels", panels)
        self._widths = list(panels)
        self._rows, self._gap, self._margins = checks.whole_number("rows", rows), gap, margins
        size = size or (6.0 if len(self._widths) == 1 else 8.5, 0.4 + 2.7 * rows)
        self.figure = Figure(figsize=size, dpi=DPI, facecolor="white")
        self._agg = FigureCanvasAgg(self.figure)
        self._lay_out()

    def _lay_out(self) -> None:
        width, height = self.figure.get_size_inches()
        left, right, bottom, top = self._margins
        columns, row_gap = len(self._widths), bottom + top
        panel_width = (width - left - right - (columns - 1) * self._gap) / columns
        panel_height = height / self._rows - row_gap
        if min(panel_width, panel_height) <= 0:
            raise ValueError("The panels do not fit: give a larger size, or a smaller gap.")
        grid = self.figure.add_gridspec(
            self._rows,
            columns,
            width_ratios=self._widths,
            left=left / width,
            right=1 - right / width,
            bottom=bottom / height,
            top=1 - top / height,
            wspace=self._gap / panel_width,
            hspace=row_gap / panel_height,
        )
        self.panels: list[Axes] = [self.figure.add_subplot(grid[cell]) for cell in range(self._rows * columns)]

    @property
    def axes(self) -> Any:
        """The only panel, or all of them in reading order."""
        return self.panels[0] if len(self.panels) == 1 else tuple(self.panels)

    def wipe(self) -> None:
        """Forget all that was drawn, including colour bars, twin axes and aspect ratios."""
        for ax in self.figure.axes:
            self.figure.delaxes(ax)  # spares `clear` from resetting axes that are about to go
        self.figure.clear()
        self._lay_out()

    def png(self) -> bytes:
        """The picture as it stands."""
        pixels, size = self._agg.print_to_buffer()
        file = io.BytesIO()
        Image.frombytes("RGBA", size, pixels).convert("RGB").save(file, "png", compress_level=3)
        return file.getvalue()

    def export(self, caption: str = "") -> None:
        """Give the finished picture to `rbm figures`, if that is what runs the notebook."""
        vectors.offer(self.figure, self.alt, caption)

    def output(self, png: bytes) -> dict[str, Any]:
        """The arguments with which IPython displays `png`."""
        width = round(self.figure.get_figwidth() * SCREEN_DPI)
        return {
            "obj": Output({"image/png": png, "text/plain": self.alt}),
            "metadata": {"image/png": {"alt": self.alt, "width": width}},
        }


@contextmanager
def figure(
    alt: str,
    *,
    panels: int | Sequence[float] = 1,
    rows: int = 1,
    size: tuple[float, float] | None = None,
    gap: float = GAP,
    margins: tuple[float, float, float, float] = MARGINS,
) -> Iterator[Any]:
    """Hand out axes to draw on, and show the picture when the `with` block ends.

    In a plain script, the picture is saved as a temporary PNG file, and its name is printed.

    Args:
        alt: What the figure shows, for a reader who cannot see it.
        panels: The number of panels in a row, or their relative widths.
        rows: The number of rows. Several panels come as one flat tuple, in reading order.
        size: Width and height in inches.
        gap: Inches between neighbouring panels.
        margins: Inches to the left, right, bottom and top.
    """
    with drawing:
        canvas = Canvas(alt, panels, rows, size, gap, margins)
        yield canvas.axes
        output = canvas.output(canvas.png())
        canvas.export()
    display(output["obj"], metadata=output["metadata"], raw=True)
