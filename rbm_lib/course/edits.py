"""Short hashes that tell a file with a reader's work in it from one that was only opened, run, saved or mailed.

Folders keep these hashes, so a change to either function needs a new format of the record.
"""

import hashlib
import json
from typing import Any

# Metadata that JupyterLab, Colab or VS Code writes unasked, or that only says how a cell is shown.
_INCIDENTAL = {
    *("kernelspec", "language_info", "widgets", "vscode"),
    *("collapsed", "scrolled", "jupyter", "jp-MarkdownHeadingCollapsed", "execution", "trusted"),
    *("colab", "id", "outputId", "executionInfo", "cellView"),
}
_DEFAULTS = {"tags": [], "editable": True, "slideshow": {"slide_type": ""}}  # from JupyterLab's property inspector


def whole_hash(content: bytes) -> str:
    """A hash of all of a file, but for Windows' line ends and byte-order mark."""
    return hashlib.sha256(content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).hexdigest()[:16]


def _chosen(metadata: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in _INCIDENTAL and value != _DEFAULTS.get(key)}


def work_hash(content: bytes, name: str) -> str:
    """A hash of what a reader can put into a file. In a notebook, that leaves out the outputs and any empty cells."""
    if not name.endswith(".ipynb"):
        return whole_hash(content)
    try:
        notebook = json.loads(content)
        work: list[Any] = [_chosen(notebook["metadata"])]
        for cell in notebook["cells"]:
            text, attached = "".join(cell["source"]).replace("\r\n", "\n"), cell.get("attachments") or {}
            if text.strip() or attached:
                work.append([cell["cell_type"], text, attached, _chosen(cell["metadata"])])
    except (ValueError, LookupError, TypeError, AttributeError):  # the reader's file, which can hold anything
        return whole_hash(content)
    return whole_hash(json.dumps(work, sort_keys=True).encode())
