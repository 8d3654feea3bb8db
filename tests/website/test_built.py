"""One build of a small course, read in Chromium with no network. `run.py test` builds the real one."""

import base64
import functools
import html
import io
import os
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from nbformat import v4, write
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import rbm_lib
from rbm_lib.display.widgets import INVITATION
from tools import refresh
from tools.lab import CHROMIUM_FLAGS, find_chromium
from tools.website.building import build
from tools.website.links import Page, faults, read_pages

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1100, "height": 700}
SENTENCE = "a cell that has far too many words for one column of four"
PROJECT = """
[project]
name = "rbm-lib"
version = "1"
urls = { Repository = "git@github.com:owner/course.git" }
"""
HEADINGS = "# 1. Chains and parallel tempering\n\n## Persistent contrastive divergence\n\nPCD, for short."
MOVING = [
    "from rbm_lib.display import Slider, explorables, film, live, predict",
    "explorables.ising(16)",
    """# @title Draw a line that grows
def grow(ax, n):
    ax.plot(range(n))
    return f"{n} points."
film(grow, [2, 3, 4], alt="A line grows.", size=(5, 1.5))""",
    '# @title Predict\npredict("Which way?", ["Up", "Down"], answer="Down", why="Because of the okapi.")',
    'live(grow, alt="A line.", size=(5, 1.5), n=Slider("Points", [5, 6, 7]))',
]


def table(cell):
    return f"| A | B | C | D |\n|---|---|---|---|\n{4 * f'| {cell} '}|"


def picture(colour, alt):
    file = io.BytesIO()
    Image.new("RGB", (900, 300), colour).save(file, "png")
    data = {"image/png": base64.b64encode(file.getvalue()).decode(), "text/plain": alt}
    return v4.new_output("display_data", data, metadata={"image/png": {"alt": alt, "width": 600}})


def write_course(root):
    for name in ("notebooks", "projects", "docs", "rbm_lib"):
        (root / name).mkdir()
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "rbm_lib" / "__init__.py").touch()  # the reference describes the real module of this name
    (root / "README.md").write_text("# Home\n\n[Start](notebooks/00_a.ipynb), [lost](docs/library.md#nowhere).")
    (root / "docs" / "library.md").write_text(
        f"# Page\n\nA zebra, and [the symbols](../notebooks/00_a.ipynb#notation).\n\n## Parallel tempering\n\n"
        f"{table(SENTENCE)}\n\n{table(10**20)}\n\n<details><summary>Solution</summary>\n\nIt is 216.\n\n</details>"
    )
    formulas = 12 * "$$\\sum_{i=1}^{n} \\frac{\\frac{a}{b}}{\\frac{c}{d}}$$\n\n"
    still = [
        v4.new_markdown_cell(
            f"# 0. Chapter\n\n$${' + '.join(60 * ['x'])}$$\n\n"
            "<details><summary>Proof</summary>\n\nAs $y^2$ is,\n\n$$\\boldsymbol{z} = 1$$\n\n</details>\n\n"
            "| Chapter | Question |\n|---|---|\n| **Mixing** | |\n| [1](01_b.ipynb) | Why heat it? |"
        ),
        v4.new_code_cell("1 / 0", outputs=[picture("red", 'A "red" <bar>.'), picture("blue", "A blue bar.")]),
        v4.new_code_cell("card()", outputs=[v4.new_output("display_data", {"text/markdown": table("verdict")})]),
        v4.new_code_cell(
            "# @title Check: a < b\nthe_audit()",
            metadata={"tags": ["folded"]},
            outputs=[v4.new_output("stream", text="It holds.")],
        ),
        v4.new_markdown_cell("<details><summary>Optional: a side road</summary>\n\nIt winds.\n\n</details>"),
        *(
            v4.new_code_cell(
                "# @title Optional\nturn()", metadata={"tags": ["folded"]}, outputs=[v4.new_output("stream", text=t)]
            )
            for t in ("One bend.", "Another bend.")
        ),
        v4.new_markdown_cell("Back on the main road."),
        v4.new_code_cell("exercise = Answer(1729)", metadata={"tags": ["checker"]}),
        v4.new_code_cell("the_answer = 42", metadata={"tags": ["solution"]}),
        v4.new_markdown_cell(f"{formulas}## Notation\n\n{formulas}"),
    ]
    write(v4.new_notebook(cells=still, metadata=refresh.METADATA), root / "notebooks" / "00_a.ipynb")
    cells = [v4.new_code_cell(code, metadata={"tags": ["folded"] * code.startswith("#")}) for code in MOVING]
    moving = v4.new_notebook(cells=[v4.new_markdown_cell(HEADINGS), *cells])
    refresh.execute(moving)
    moving.cells[-1].metadata["slides"] = [{"title": "A widget", "show": ["output"]}]
    refresh.tidy(moving)
    write(moving, root / "notebooks" / "01_b.ipynb")
    moving.cells[0].source = "# 2. Undrawn"
    write(moving, root / "notebooks" / "02_c.ipynb")
    brief = [v4.new_markdown_cell("# Project 1. Open"), still[1]]
    write(v4.new_notebook(cells=brief, metadata=refresh.METADATA), root / "projects" / "1_open.ipynb")


@pytest.fixture(scope="module")
def chromium():
    if (path := find_chromium()) is None:
        notice = "The browser tests need Chromium or Chrome on PATH, and there is none."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(notice)
    return path


@pytest.fixture(scope="module")
def site(tmp_path_factory, chromium):
    root = tmp_path_factory.mktemp("course")
    write_course(root)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rbm_lib.ais, "__doc__", None)
        report = build(root, root / "site", ["1"])
    return SimpleNamespace(
        folder=root / "site", report=report, read=lambda name: (root / "site" / name).read_text(encoding="utf-8")
    )


@pytest.fixture(scope="module")
def server(site):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site.folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/site"  # below the top, as on GitHub Pages
        server.shutdown()


@pytest.fixture(scope="module")
def browser(site, chromium):  # after the build, whose kernel cannot start while Playwright runs
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def visit(request, site, browser):
    """Opens a page, from the folder unless the test asks for the server. Any error or request elsewhere fails."""
    served = getattr(request, "param", "folder") == "server"
    home = request.getfixturevalue("server") if served else site.folder.as_uri()
    page, errors, asked = browser.new_page(offline=not served), [], []
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda sent: asked.append(sent.url) if not sent.url.startswith(("data:", "blob:")) else None)

    def go(name, size=PHONE):
        page.set_viewport_size(size)
        page.goto(f"{home}/{name}")
        page.wait_for_selector("html.settled")
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
        return page

    go.files = lambda: {site.folder / urlsplit(url.removeprefix(f"{home}/")).path for url in asked}
    yield go
    page.close()
    assert errors == [] and [url for url in asked if not url.startswith(home)] == []
    assert [file for file in go.files() if not file.is_file()] == []


both_ways = pytest.mark.parametrize("visit", ["folder", "server"], indirect=True)


def test_only_the_planted_faults_are_reported(site):
    undescribed, lost = sorted(site.report.problems, key=lambda problem: "nowhere" in problem)
    assert "rbm_lib.ais has no text" in undescribed and "nowhere" in lost
    found = faults(site.folder, read_pages(site.folder))
    assert found and all("nowhere" in fault for fault in found)


def test_the_widgets_that_answer_are_counted_and_the_others_ask_nobody_to_run_a_cell(site):
    assert (site.report.answering, site.report.widgets) == (1, 2)
    undrawn = site.read("notebooks/02_c.html")
    assert "Points = 5" in undrawn and INVITATION not in undrawn


def test_a_project_is_a_page_under_its_own_heading_with_its_download(site):
    page = site.read("projects/1_open.html")
    assert "Project 1. Open" in page.partition(">Projects<")[2].partition("</ul>")[0]
    assert 'href="1_open.ipynb" download' in page and "%pip install" in site.read("projects/1_open.ipynb")


def test_stored_pictures_have_their_own_alt_texts_and_a_printed_table_is_a_table(site):
    page = site.read("notebooks/00_a.html")
    assert re.findall(r'<img alt="([^"]*)"', page) == ["A &quot;red&quot; &lt;bar&gt;.", "A blue bar."]
    assert len(re.findall(r"<td[^>]*><p>verdict</p></td>", page)) == 4


def test_every_entry_of_the_reference_has_text_and_links_to_its_line(site, visit):
    entries = visit("api/rbm_lib.html").eval_on_selector_all(
        "dt.sig",
        """all => all.map(dt => [dt.id, dt.querySelector("a.source")?.getAttribute("href"),
            dt.nextElementSibling.querySelector(":scope > p")?.textContent])""",
    )
    names = {name.removeprefix("rbm_lib.") for name, _, _ in entries}
    assert names >= {*rbm_lib.__all__, "Settings.learning_rate", "Settings.gradient"} - {"datasets", "mixing"}
    assert [name for name, _, text in entries if not text] == ["rbm_lib.ais"]
    for name, address, _ in entries:
        file, anchor = address.split("#")
        listing = site.read(f"api/{file}").partition(f'id="{anchor}"')[2]
        lines = html.unescape(re.sub("<[^>]*>", "", listing[:3000])).splitlines()
        assert name.rpartition(".")[2] in next(line for line in lines if not re.search(r"\d\s*@", line)), name


@both_ways
def test_the_front_page_trains_at_one_key_and_offers_the_course(site, visit):
    for size in (LAPTOP, PHONE):
        page = visit("index.html?k=2", size)
        expect(page.get_by_role("button", name="Train")).to_be_in_viewport()
    expect(page.get_by_label("Gibbs steps k")).to_have_attribute("aria-valuetext", "2")
    page.get_by_role("button", name="Train").press("Enter")
    expect(page.locator(".status")).to_contain_text(re.compile(r"50,000 updates: −[34]\.\d\d nats"))
    assert page.locator(".part").inner_text().split("\n")[0] == "Mixing"
    assert "Why heat it?" in page.locator(".part li", has_text="tempering").inner_text()
    offered = [link.get_attribute("href") for link in page.locator("a[download]").all()]
    assert offered == ["downloads/rbm-course.zip", "downloads/rbm_lib-1-py2.py3-none-any.whl"]
    assert (
        page.get_by_role("link", name="Colab").get_attribute("href").endswith("course/blob/main/notebooks/00_a.ipynb")
    )


@both_ways
def test_an_explorable_a_film_a_prediction_and_a_widget_answer_the_keyboard(visit):
    page = visit("notebooks/01_b.html")
    assert {file.name for file in visit.files() if "frames" in file.parts} <= {"0.webp"}  # the others wait

    page.get_by_role("button", name="Step").press("Enter")
    expect(page.get_by_text("Sweeps: 1.")).to_be_visible()

    page.get_by_label("Next frame").press("Enter")
    expect(page.locator(".caption").get_by_text("3 points.")).to_be_visible()
    expect(page.locator(".caption").get_by_text("2 points.")).to_be_hidden()

    why = page.locator(".box").get_by_text("okapi")
    expect(why).to_be_hidden()
    page.get_by_role("button", name="Up").press("Space")
    expect(why).to_be_visible()

    widget = page.locator(".rbm-frames")
    widget.scroll_into_view_if_needed()
    before = widget.locator("img").screenshot()
    widget.get_by_label("Points").press("End")
    expect(widget.get_by_role("status")).to_have_text("7 points.")
    assert widget.locator("img").screenshot() != before and "drawn beforehand" in widget.inner_text()


@pytest.mark.parametrize("name", ["index.html", "notebooks/00_a.html", "notebooks/01_b.html"])
def test_the_weight_that_the_build_checks_is_an_upper_bound_on_what_a_browser_loads(site, visit, name):
    visit(name, LAPTOP).keyboard.press("End")
    loaded = sum(file.stat().st_size for file in visit.files())
    weight = Page(site.folder / name).weight
    assert 0.7 * weight < loaded <= weight


@both_ways
def test_a_chapter_links_to_its_slides_whose_widgets_answer(site, visit):
    page = visit("notebooks/01_b.html")
    page.get_by_role("link", name="Slides", exact=True).click()
    page.wait_for_function("window.Reveal?.isReady()")
    page.keyboard.press("ArrowRight")
    page.get_by_label("Points").press("ArrowRight")
    expect(page.get_by_text("6 points.")).to_be_visible()
    assert "Stored picture. Controls in the notebook: Points = 5" in site.read("slides/02_c.html")
    assert 'href="slides/index.html"' in site.read("index.html") and "02_c.html" in site.read("slides/index.html")


def test_mathematics_is_set_and_folded_things_open(visit):
    page = visit("notebooks/00_a.html")
    assert page.locator("mjx-container").count() == page.locator(".math").count() == 27
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert page.get_by_text("It holds.").is_visible() and "@title" not in page.content()
    assert "1729" not in page.content()
    assert page.get_by_text("Back on the main road.").is_visible()
    folds = {"Show the solution": "the_answer", "Proof": "As ", "Check: a < b": "the_audit", "a side": "Another bend."}
    for summary, content in folds.items():
        expect(page.get_by_text(content)).to_be_hidden()
        page.locator("summary", has_text=summary).press("Enter")
        expect(page.get_by_text(content)).to_be_visible()
    assert 10 < page.locator("details div.math mjx-math").bounding_box()["height"] < 30


def test_on_a_phone_tables_fit_figures_enlarge_and_an_anchor_is_hit(visit):
    page = visit("docs/library.html")
    assert page.locator(".stacked").count() == 1 and SENTENCE in page.locator(".stacked").inner_text()
    assert page.locator(".scrolls").count() == 1 and page.locator(".scrolls .stacked").count() == 0
    page.get_by_text("the symbols").click()
    page.wait_for_url("**/00_a.html#notation")
    page.wait_for_selector("html.settled")
    header, heading = (page.locator(selector).bounding_box() for selector in (".mobile-header", "#notation > h2"))
    assert header["height"] <= heading["y"] < 200
    page.get_by_role("button", name="Enlarge").first.press("Enter")
    assert page.get_by_alt_text("red").bounding_box()["width"] == 600
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_keyboard_opens_and_shuts_the_drawers(visit):
    page = visit("notebooks/00_a.html")
    menu, drawer = page.get_by_role("button", name="Chapters and search"), page.locator(".sidebar-drawer")
    menu.press("Enter")
    expect(drawer.locator(":focus")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(drawer).to_be_hidden()
    expect(menu).to_be_focused()
    page.get_by_role("button", name="Sections of this page").press("Space")
    page.locator(".toc-drawer").get_by_text("Notation").press("Enter")
    expect(page.locator(".toc-drawer")).to_be_hidden()
    expect(page.locator("#notation > h2")).to_be_in_viewport()


def test_only_an_opened_solution_is_printed(visit):
    page = visit("docs/library.html", LAPTOP)
    page.emulate_media(media="print")
    expect(page.locator("summary")).to_be_hidden()
    page.emulate_media(media="screen")
    page.locator("summary").click()
    page.emulate_media(media="print")
    expect(page.get_by_text("It is 216.")).to_be_visible()


@both_ways
def test_search_puts_the_chapter_on_a_subject_first_and_leaves_out_the_words_on_controls(visit):
    chapter = "1. Chains and parallel tempering"
    firsts = {"zebra": "Page", "Parallel+tempering": chapter, "PCD": chapter, "Settings": "rbm_lib.Settings"}
    for words, first in firsts.items():
        expect(visit(f"search.html?q={words}").locator("#search-results a").first).to_have_text(first)
    expect(visit("search.html?q=beforehand").locator(".search-summary")).to_contain_text("did not match")
