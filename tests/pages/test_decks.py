"""The slides in Chromium, from a folder and with no network."""

import re

import pytest
from nbformat import v4, write
from playwright.sync_api import expect

from rbm_lib.course import slides
from rbm_lib.course.chapters import chosen
from tools.decks import faults, open_deck

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return slides.build(tmp_path_factory.mktemp("decks") / "my slides")[0].parent


@pytest.fixture
def deck(browser, folder):
    errors = []
    with open_deck(browser, (folder / "04_the_rbm.html").as_uri(), errors) as page:
        yield page
    assert errors == []


def turn_to(page, title):
    find = "title => Reveal.getSlides().findIndex(slide => slide.querySelector('h2')?.textContent.includes(title))"
    page.evaluate("place => Reveal.slide(place)", place := page.evaluate(find, title))
    return place, page.locator("section.present")


@pytest.mark.parametrize("name", [path.stem for path in chosen(None)])
def test_every_slide_fits_and_has_notes(browser, folder, name):
    assert list(faults(browser, folder / f"{name}.html")) == []


def test_the_pager_finds_what_does_not_fit(browser, tmp_path):
    text = f"# 1. Title\n\nOpening.\n\nStart {'word ' * 400}end.\n\n$$y = {'x + ' * 60}1$$"
    cells = [v4.new_markdown_cell(text), v4.new_code_cell("x = 1\n" * 60)]
    cells[0].metadata.slides = [{"title": "Long " * 30, "show": ["Start … end."]}, {"title": "Wide", "show": ["y ="]}]
    cells[1].metadata.slides = [{"title": "Tall", "show": ["code"]}]
    write(v4.new_notebook(cells=cells), tmp_path / "1.ipynb")
    found = "\n".join(faults(browser, *slides.build(tmp_path / "out", notebooks=tmp_path)))
    for fault in [
        "2: it overflows",
        "2: it has 402 words",
        "2: its title",
        "3: it overflows",
        "4: its picture or code",
    ]:
        assert f"slide {fault}" in found


def test_a_film_and_an_explorable_work_and_leave_the_keys_to_the_deck(deck):
    place, slide = turn_to(deck, "Up to the weather")
    slide.get_by_label("Next frame").click()
    expect(slide.get_by_text("2 of 13", exact=True)).to_be_visible()
    slide.get_by_label("Frame", exact=True).press("ArrowRight")
    expect(slide.get_by_text("3 of 13", exact=True)).to_be_visible()
    assert deck.evaluate("Reveal.getIndices().h") == place
    slide.get_by_label("Frame", exact=True).click()
    deck.keyboard.press("ArrowRight")
    assert deck.evaluate("Reveal.getIndices().h") == place + 1

    _, slide = turn_to(deck, "visits settle")
    slide.get_by_role("button", name="Run").click()
    expect(slide.locator(".box")).to_contain_text(re.compile(r"Visits: [1-9]"))


def test_the_speaker_sees_a_predictions_answer_before_the_room_does(deck):
    _, slide = turn_to(deck, "explain the other away")
    with deck.expect_popup() as opened:
        deck.keyboard.press("s")
    expect(opened.value.locator(".speaker-controls-notes")).to_contain_text("0.27 before the news", timeout=30_000)
    expect(slide.locator(".box")).not_to_contain_text("0.27")
    slide.get_by_role("button", name="It rises").click()
    expect(slide.locator(".box")).to_contain_text("0.27 before the news")


def test_it_prints_one_page_for_each_slide(deck):
    count = deck.evaluate("Reveal.getTotalSlides()")
    deck.get_by_role("link", name="Print").click()
    expect(deck.locator(".pdf-page")).to_have_count(count, timeout=30_000)
    expect(deck.locator(".shown:not([data-scale])")).to_have_count(0)
    expect(deck.get_by_text("13 of 13", exact=True)).to_be_visible()
    expect(deck.get_by_alt_text("A tiny RBM")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", deck.pdf(prefer_css_page_size=True))) == count
