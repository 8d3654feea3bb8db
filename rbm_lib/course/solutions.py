"""A student's edition of a notebook or a page: the same, without its solutions."""

import json
import re

_SOLUTION = re.compile(r"<details[^>]*>\s*<summary>[^<]*\b(?:solution|answer)s?\b", re.IGNORECASE)
_DETAILS = re.compile(r"<(/?)details[^>]*>", re.IGNORECASE)


def text_without_solutions(text: str) -> str:
    """Markdown without the folded blocks whose summary says "solution" or "answer". Folded proofs stay."""
    while found := _SOLUTION.search(text):
        depth, end = 0, len(text)
        for tag in _DETAILS.finditer(text, found.start()):
            depth += -1 if tag[1] else 1
            if not depth:
                end = tag.end()
                break
        text = text[: found.start()] + text[end:].lstrip("\n")
    return text


def without_solutions(content: bytes, suffix: str) -> bytes:
    """A student's edition of a file. One that has no solutions comes back as it is."""
    if suffix == ".md":
        return text_without_solutions(content.decode()).encode()
    if suffix != ".ipynb":
        return content
    notebook, cells = json.loads(content), []
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown" and _SOLUTION.search(text := "".join(cell["source"])):
            cell = cell | {"source": text_without_solutions(text).strip().splitlines(keepends=True)}
            if not cell["source"]:
                continue
        if "solution" not in cell["metadata"].get("tags", ()):
            cells.append(cell)
    if cells == notebook["cells"]:
        return content
    return (json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False) + "\n").encode()


def has_solutions(content: bytes, suffix: str) -> bool | None:
    """Whether a reader's file has solutions, or None if it is not what its suffix says."""
    try:
        return without_solutions(content, suffix) != content
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
