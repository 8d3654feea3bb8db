"""Page through decks in Chromium at 1280×720, and list what does not fit: python -m tools.decks [CHAPTER ...]"""

import argparse
import io
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from rbm_lib.course import slides
from tools.lab import CHROMIUM_FLAGS, find_chromium

SMALLEST = 1.0
"""The least size of a picture or of code on a slide, as a multiple of its size in the notebook."""

MOST_WORDS = 45

# A prediction is measured at its largest, once answered. Returns what is wrong with the present slide.
INSPECT = """async ([smallest, mostWords]) => {
    const slide = Reveal.getCurrentSlide(), faults = [];
    for (const host of slide.querySelectorAll(".rbm-live")) {
        if (!host.shadowRoot) faults.push("its script did not run");
        const options = [...host.shadowRoot?.querySelectorAll(".options > button") ?? []];
        options.at(-1)?.click();
        if (options.length) host.shadowRoot.querySelector(".options .main")?.click();
    }
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const body = slide.querySelector(".body")?.getBoundingClientRect() ?? slide.getBoundingClientRect();
    const parts = slide.querySelectorAll(".said, .said :is(table, mjx-math), .shown, .shown > *");
    for (const box of [...parts].map((part) => part.getBoundingClientRect())) {
        const across = Math.max(body.left - box.left, box.right - body.right);
        const out = Math.max(across, body.top - box.top, box.bottom - body.bottom);
        if (out > 2) faults.push(`it overflows by ${Math.round(out)} px`);
    }
    const scale = Number(slide.querySelector(".shown")?.dataset.scale ?? Infinity);
    if (scale < smallest) faults.push(`its picture or code shrinks to ${scale.toFixed(2)}`);
    const said = [...slide.querySelectorAll(".said > :not(table)")].map((part) => part.cloneNode(true));
    for (const part of said) part.querySelectorAll("mjx-container").forEach((formula) => formula.remove());
    const words = said.flatMap((part) => part.textContent.match(/\\p{L}\\S*/gu) ?? []).length;
    if (words > mostWords) faults.push(`it has ${words} words`);
    if (slide.querySelector("h2")?.offsetHeight > 60) faults.push("its title takes two lines");
    if (slide.querySelector("mjx-merror, merror")) faults.push("a formula is broken");
    if (!slide.querySelector(".notes").textContent.trim()) faults.push("it has no notes");
    return [...new Set(faults)];
}"""


def open_deck(browser: Browser, address: str, errors: list[str]) -> Page:
    """A page with no network, on which the deck is ready. Its errors are added to the list."""
    page = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("requestfailed", lambda request: errors.append(f"could not load {request.url}"))
    page.goto(address)
    page.wait_for_function("Reveal.isReady()")
    return page


def faults(browser: Browser, deck: Path, pictures: list[Image.Image] | None = None) -> Iterator[str]:
    """Turn every page with the keyboard. A picture of each is added to the list, if one is given."""
    errors: list[str] = []
    with open_deck(browser, deck.resolve().as_uri(), errors) as page:
        for number in range(1, page.evaluate("Reveal.getTotalSlides()") + 1):
            page.wait_for_function(f"Reveal.getIndices().h === {number - 1}")
            for fault in page.evaluate(INSPECT, [SMALLEST, MOST_WORDS]):
                yield f"{deck.stem}, slide {number}: {fault}"
            if pictures is not None:
                pictures.append(Image.open(io.BytesIO(page.screenshot(type="jpeg"))))
            page.keyboard.press("PageDown")
    yield from (f"{deck.stem}: {error}" for error in errors)


def save_sheets(pictures: list[Image.Image], stem: Path) -> None:
    """Twelve slides to a sheet, at half size."""
    for first in range(0, len(pictures), 12):
        some = pictures[first : first + 12]
        sheet = Image.new("RGB", (3 * 644, -(-len(some) // 3) * 364), "grey")
        for k, picture in enumerate(some):
            sheet.paste(picture.reduce(2), (k % 3 * 644 + 2, k // 3 * 364 + 2))
        sheet.save(f"{stem}-{first // 12 + 1}.png")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.decks", description=__doc__)
    parser.add_argument("chapters", nargs="*", metavar="CHAPTER", help="such as 04 or 12a (default: all)")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="save sheets of the slides here")
    options = parser.parse_args()
    if (chromium := find_chromium()) is None:
        parser.error("this needs Chromium or Chrome on PATH")
    found: list[str] = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        try:
            decks = slides.build(Path(folder), options.chapters or None)
        except ValueError as error:
            sys.exit(str(error))
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for deck in decks:
            pictures: list[Image.Image] = []
            found += faults(browser, deck, pictures if options.pictures else None)
            if options.pictures:
                options.pictures.mkdir(parents=True, exist_ok=True)
                save_sheets(pictures, options.pictures / deck.stem)
    print(*found, f"Faults: {len(found)}.", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
