"""Sphinx's settings, and one run of it."""

import io
import re
import shutil
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from . import api
from .sources import PAGES, stage

MARKER = ".course-website"  # only a folder that has this is ever emptied
MATHJAX = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static/mathjax/tex-svg-full.js")
SETTINGS: dict[str, Any] = {
    "project": "Restricted Boltzmann machines",
    "extensions": ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.mathjax"],
    "root_doc": "README",
    "include_patterns": [*PAGES, "docs/*.md", "api/*"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",  # or a table that a cell prints would stay text
    "myst_enable_extensions": ["dollarmath", "strikethrough"],
    "myst_dmath_double_inline": True,
    "myst_heading_anchors": 4,
    "mathjax_path": "tex-svg-full.js",  # one file, with its fonts and every extension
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
    "html_static_path": [str(Path(__file__).with_name(name)) for name in ("style.css", "layout.js")] + [str(MATHJAX)],
    "html_css_files": ["style.css"],
    "html_js_files": ["layout.js"],
    "html_domain_indices": False,  # the API reference has its own list of modules
    "html_show_search_summary": False,  # excerpts would show raw TeX and folded solutions
    "html_copy_source": False,
    "html_show_copyright": False,
    "html_scaled_image_link": True,  # on a phone, a tap opens a figure at full size
}


def _empty(folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        if not (folder / MARKER).exists():
            raise FileExistsError(f"{folder} holds files that are not the website's. Name a new or empty folder.")
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()


def build(root: Path, folder: Path) -> list[str]:
    """Build the course in `root` into `folder`. Returns Sphinx's warnings."""
    _empty(folder)
    warnings = io.StringIO()
    with tempfile.TemporaryDirectory() as scratch, patch_docutils(), docutils_namespace():
        source = Path(scratch, "source").resolve()
        source.mkdir()
        alts = stage(root, source)

        def describe_pictures(app: Any, tree: Any) -> None:
            for image in tree.findall(nodes.image):
                image.setdefault("alt", alts.get(Path(image["uri"]).stem, ""))

        (source / "conf.py").write_text(f"globals().update({SETTINGS!r})", encoding="utf-8")
        built = source.with_name("built")
        app = Sphinx(source, source, built / "html", built / "trees", "html", status=None, warning=warnings)
        app.connect("doctree-read", describe_pictures)
        app.connect("autodoc-process-docstring", api.plain_docstring, priority=100)
        app.connect("autodoc-process-signature", api.signature_as_written)
        app.connect("autodoc-skip-member", api.says_nothing_new)
        with np.printoptions(threshold=6, edgeitems=1):  # a constant array shows its two ends
            app.build()
        shutil.copytree(app.outdir, folder, dirs_exist_ok=True)
    shutil.copyfile(folder / "README.html", folder / "index.html")
    return re.sub(r"\x1b\[[\d;]*m", "", warnings.getvalue()).replace(str(source), ".").splitlines()
