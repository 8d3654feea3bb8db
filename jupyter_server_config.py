"""Jupyter Server settings: notebooks are saved without their widgets.

A saved widget reopens as "model not found", since its other half died with the kernel. The
pictures are separate outputs, and are kept.
"""

from typing import Any

WIDGET_MIME = "application/vnd.jupyter.widget-view+json"


def strip_widgets(model: dict[str, Any], **_: Any) -> None:
    """Remove widget state and views from a notebook that is about to be saved."""
    if model.get("type") != "notebook" or not model.get("content"):
        return
    notebook = model["content"]
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_MIME, None)


if "c" in globals():  # Jupyter supplies `c` when it loads this file
    globals()["c"].FileContentsManager.pre_save_hook = strip_widgets
