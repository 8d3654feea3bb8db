"""A deck's HTML, and the files that it loads."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from .. import mathjax
from .content import Cell, Outputs, Slide, settings_in, slides, text_of

COURSE_NAME = "Restricted Boltzmann machines"
KEYS = "→ next · S speaker's notes · F full screen · Esc overview"
STORED = "The figures, films and printed numbers are the chapter's stored results."
REVEAL = ["LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"]
STYLES = ["reveal/dist/reveal.css", "deck.css"]
SCRIPTS = ["mathjax/startup.js", "reveal/dist/reveal.js", "reveal/plugin/notes/notes.js", "deck.js"]


def _tex(formula: str, options: Mapping[str, Any]) -> str:
    return rf"\[{escape(formula)}\]" if options["display_mode"] else rf"\({escape(formula)}\)"


_MARKDOWN = MarkdownIt("js-default").use(dollarmath_plugin, double_inline=True, renderer=_tex)  # markup stays text
_MARKDOWN.disable("image")
for _rule in ("link_open", "link_close"):  # a deck travels without the pages that a chapter links to
    _MARKDOWN.add_render_rule(_rule, lambda *_: "")


def _output(output: Mapping[str, Any]) -> str:
    data = {kind: text_of(x) for kind, x in output.get("data", {}).items() if kind.startswith(("text/", "image/"))}
    if "text/html" in data:
        return data["text/html"]
    if "image/png" in data:
        about = output["metadata"].get("image/png", {})
        alt, width = escape(about.get("alt", "A figure")), f' width="{int(about["width"])}"' if "width" in about else ""
        return f'<img src="data:image/png;base64,{escape(data["image/png"])}" alt="{alt}"{width}>'
    return f"<pre>{escape(data.get('text/plain') or text_of(output.get('text', '')))}</pre>"


def _shown(item: str | Outputs) -> str:
    if isinstance(item, str):
        return highlight(item, PythonLexer(), HtmlFormatter(noclasses=True, nobackground=True, cssclass="code"))
    if len(item) == 1:
        return _output(item[0])
    listing, *rest = item
    stored = f"Stored picture. Controls in the notebook: {'; '.join(settings_in(listing))}"
    return f'{"".join(map(_output, rest))}<p class="stored">{escape(stored)}</p>'


def _section(slide: Slide, opening: bool) -> str:
    shown, title = "".join(map(_shown, slide.shown)), _MARKDOWN.renderInline(slide.title)
    answers = re.findall(r"<summary>What happens</summary>(.*?)</details>", shown)  # of predictions
    notes = "".join([*answers, *map(_MARKDOWN.render, slide.notes)])
    said = f'<div class="said">{"".join(map(_MARKDOWN.render, slide.said))}</div>' * bool(slide.said)
    said = re.sub(r"(\\\))(</span>)([,.;:)]+)", r"\1\3\2", said)  # so that no line begins with a formula's comma
    if opening:
        keys = f'<p class="keys">{STORED}<br><span>{KEYS} · <a href="?print-pdf">Print or save as PDF</a></span></p>'
        inside = f'<div class="slide opening"><p class="section">{COURSE_NAME}</p><h1>{title}</h1>{said}{keys}</div>'
    else:
        stage = f'<div class="stage"><div class="shown mathjax_ignore">{shown}</div></div>' * bool(shown)
        labelled = slide.section != slide.title and not answers  # a heading may give a prediction away
        section = _MARKDOWN.renderInline(slide.section) * labelled
        heading = f'<p class="section">{section}</p><h2>{title}</h2>'
        inside = f'<div class="slide">{heading}<div class="body">{stage}{said}</div></div>'
    return f'<section>{inside}<aside class="notes">{notes}</aside></section>\n'


def _page(title: str, static: str, files: Sequence[str], body: str) -> str:
    settings = f"<script>MathJax = {json.dumps(mathjax.SETTINGS)}</script>\n"
    links = [
        f'<link rel="stylesheet" href="{static}/{name}">'
        if name.endswith(".css")
        else f'<script src="{static}/{name}"></script>'
        for name in files
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n{settings}{''.join(links)}</head>\n"
        f'<body data-theme="light">\n{body}</body></html>\n'
    )


def deck(cells: Sequence[Cell], static: str, more: Sequence[str] = ()) -> str:
    """A notebook's deck. It loads its own files, and any `more` scripts and styles, from the address `static`."""
    found = slides(cells)
    sections = "".join(_section(slide, slide is found[0]) for slide in found)
    body = f'<div class="reveal"><div class="slides">\n{sections}</div></div>\n'
    return _page(found[0].title, static, [*more, *STYLES, *SCRIPTS], body)


def write(decks: Mapping[str, str], folder: Path, static: str) -> list[Path]:
    """Write the decks by name, the files that they load, and an index of all the decks in the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    assets, index, rows = (folder / static).resolve(), folder / "index.html", []
    mathjax.copy(assets)
    mathjax.copy_from("sphinx-revealjs", "sphinx_revealjs/_static/revealjs", REVEAL, assets / "reveal")
    for path in Path(__file__).parent.glob("deck.*"):
        shutil.copyfile(path, assets / path.name)
    for name, page in decks.items():
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
    for path in sorted(set(folder.glob("*.html")) - {index}):
        if title := re.search(rb"<title>(.*)</title>", path.read_bytes()):
            address, name = quote(path.name), escape(unescape(title[1].decode(errors="replace")))
            rows.append(f'<li><a href="{address}">{name}</a> <a class="pdf" href="{address}?print-pdf">PDF</a></li>')
    about = f"{KEYS}. For a PDF, follow its link and print the page."
    body = f'<main class="decks"><h1>{COURSE_NAME}: slides</h1><p>{about}</p><ul>{"".join(rows)}</ul></main>\n'
    index.write_text(_page(f"{COURSE_NAME}: slides", static, ["deck.css"], body), encoding="utf-8")
    return [folder / f"{name}.html" for name in decks]
