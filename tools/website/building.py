"""Sphinx's settings, and one run of it."""

import io
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from rbm_lib.course import mathjax
from rbm_lib.course.chapters import named
from tools import frames
from tools.repository import repository_of

from . import api, chapters, downloads, listings
from .sources import PAGES, stage

MARKER = ".course-website"  # only a folder that has this is ever emptied
HERE = Path(__file__).parent
BRAND = ["color-brand-primary", "color-brand-content", "color-brand-visited"]
SETTINGS: dict[str, Any] = {
    "project": "Restricted Boltzmann machines",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.mathjax"],
    "root_doc": "index",
    "include_patterns": ["index.md", *PAGES, "docs/*.md", "api/*"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",  # or a table that a cell prints would stay text
    "myst_enable_extensions": ["dollarmath", "strikethrough"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "mathjax_path": "mathjax/startup.js",
    "mathjax3_config": mathjax.SETTINGS,
    "napoleon_numpy_docstring": False,
    "highlight_language": "none",  # for a block that names no language
    "default_role": "literal",
    "add_module_names": False,
    "autodoc_member_order": "bysource",
    "autodoc_preserve_defaults": True,
    "python_use_unqualified_type_names": True,
    "maximum_signature_line_length": 100,
    "toc_object_entries_show_parents": "hide",
    "html_theme": "furo",
    "html_title": "Restricted Boltzmann machines",
    "html_theme_options": {  # the blue of the figures
        "light_css_variables": dict.fromkeys(BRAND, "#0068a3"),
        "dark_css_variables": dict.fromkeys(BRAND, "#56b4e9"),
    },
    "templates_path": [str(HERE / "templates")],
    "html_static_path": [str(path) for path in (*HERE.glob("*.css"), *HERE.glob("*.js"), *frames.STATIC)],
    "html_css_files": ["style.css"],
    "html_js_files": ["layout.js", "drawers.js"],
    "html_domain_indices": False,  # the API reference has its own list of modules
    "html_show_search_summary": False,  # excerpts would show raw TeX and folded solutions
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_scaled_image_link": False,  # layout.js enlarges a figure in place
}


def _empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        if not (folder / MARKER).exists():
            raise FileExistsError(f"{folder} holds files that are not the website's. Name a new or empty folder.")
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def _keep_out_of_search(app: Any, tree: Any) -> None:
    """The words on buttons and bars say nothing about a page, and a prediction's would give its answer away."""
    for node in tree.findall(nodes.raw):
        if re.search(r'class="(?:[^"]* )?(?:rbm-live|rbm-frames|take)[ "]', node.astext()):
            node["classes"].append("no-search")


def _dress_page(app: Any, name: str, *_: Any) -> str | None:
    """Add what only some pages load. Returns a page's template, if it is not the usual one."""
    for path in frames.STATIC if name.startswith("notebooks/") else ():
        (app.add_js_file if path.suffix == ".js" else app.add_css_file)(path.name)
    if name == "search":
        app.add_js_file("search.js")
    if name == "index":
        app.add_css_file("front.css", priority=900)
        return "front.html"
    return None


def build(root: Path, folder: Path, framed: Sequence[str] | None = None) -> chapters.Report:
    """Build the course in `root` into `folder`, with the widgets' frames of the chapters `framed`, or of all."""
    repository = repository_of(root)
    drawn = named(sorted(root.glob("notebooks/*.ipynb")), framed)
    _empty(folder)
    warnings = io.StringIO()
    with tempfile.TemporaryDirectory() as scratch, patch_docutils(), docutils_namespace():
        source = Path(scratch, "source").resolve()
        source.mkdir()
        stage(root, source, downloads.pack(root, Path(scratch), folder, repository), repository)
        report = chapters.write_pages(source, folder, root, drawn, repository)
        listed: set[ModuleType] = set()

        def describe_pictures(app: Any, tree: Any) -> None:
            for image in tree.findall(nodes.image):
                image.setdefault("alt", report.alts.get(Path(image["uri"]).stem, ""))

        (source / "conf.py").write_text(f"globals().update({SETTINGS!r})", encoding="utf-8")
        built = source.with_name("built")
        app = Sphinx(source, source, built / "html", built / "trees", "html", status=None, warning=warnings)
        app.connect("doctree-read", describe_pictures)
        app.connect("doctree-read", _keep_out_of_search)
        app.connect("doctree-read", lambda app, tree: listed.update(api.complete_entries(tree)))
        app.connect("html-collect-pages", lambda app: [listings.page(module, repository) for module in listed])
        app.connect("html-page-context", _dress_page)
        app.connect("autodoc-process-docstring", api.plain_docstring, priority=100)
        app.connect("autodoc-process-signature", api.signature_as_written)
        app.connect("autodoc-skip-member", api.says_nothing_new)
        with np.printoptions(threshold=6, edgeitems=1):  # a constant array shows its two ends
            app.build()
        shutil.copytree(app.outdir, folder, dirs_exist_ok=True)
    mathjax.copy(folder / "_static")
    report.problems += re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).replace(str(source), ".").splitlines()
    return report
