"""`film` shows a process in time. Python draws the frames once, and the page plays them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

from rbm_lib.display.canvas import GAP, MARGINS, Canvas, drawing
from rbm_lib.display.embedding import STILL, Embed, Picture, paragraph
from rbm_lib.support import checks
from rbm_lib.support.progress import progress

MOST_FRAMES = 300


def film(
    draw: Callable[[Any, Any], str],
    frames: Iterable[Any],
    /,
    *,
    alt: str,
    seconds: float = 0.8,
    stills: Sequence[int] | None = None,
    panels: int | Sequence[float] = 1,
    rows: int = 1,
    size: tuple[float, float] | None = None,
    gap: float = GAP,
    margins: tuple[float, float, float, float] = MARGINS,
) -> None:
    """Call `draw(axes, frame)` for each of the `frames`, and show the pictures with buttons to play, step and scrub.

    `draw` returns the frame's caption, in plain text. Each frame plays for `seconds`. Where scripts do not run, the
    frames at the places `stills` are shown instead: by default the first, the middle one and the last. The other
    arguments are those of `figure`.
    """
    if not isinstance(frames, Iterable):
        raise TypeError(f"frames lists what to draw, such as range(10) or a chain's states, but it is {frames!r}.")
    frames = list(islice(frames, MOST_FRAMES + 1))
    count, seconds = len(frames), checks.number("seconds", seconds, least=0.01)
    if not 2 <= count <= MOST_FRAMES:
        fix = "For one picture, use figure." if count < 2 else "Keep only every few, as in states[::10]."
        raise ValueError(
            f"A film has 2 to {MOST_FRAMES} frames, and this has {'fewer' if count < 2 else 'more'}. {fix}"
        )
    places = sorted({0, count // 2, count - 1}) if stills is None else list(stills)
    if not places or any(place not in range(-count, count) for place in places):
        raise ValueError(f"stills must list some places among the {count} frames, such as [0, -1], but it is {stills}.")

    canvas, pictures, captions = Canvas(alt, panels, rows, size, gap, margins), [], []
    with drawing, progress(count, "drawing frames") as advance:
        for at, frame in enumerate(frames):
            canvas.wipe()
            captions.append(draw(canvas.axes, frame))
            if not isinstance(captions[-1], str):
                raise TypeError("A film's function must return the frame's caption, as a str.")
            pictures.append(Picture.from_png(canvas.png(), alt))
            if at in places or at - count in places:
                canvas.export(f"Frame {at + 1} of {count}. {captions[-1]}")
            advance(1)

    told = {at: f"Frame {at % count + 1} of {count}. {captions[at]}" for at in map(int, places)}
    strip = "".join(pictures[at].html() + paragraph(text) for at, text in told.items())
    data: dict[str, Any] = {"frames": [picture.address("webp") for picture in pictures], "captions": captions}
    data |= {"alt": alt, "seconds": seconds, **pictures[0].size}
    text = "\n".join([alt, *told.values()])
    Embed("film", data, text, strip + paragraph(STILL), [pictures[at] for at in told]).show()
