"""The links of a notebook or a page: where they lead, and what stands in place of one that would lead nowhere.

Files are named from the top of the course, with forward slashes. The text is changed in place, since a Markdown
parser would not give it back as it was written.
"""

import json
import posixpath
import re
from collections.abc import Callable, Container
from urllib.parse import unquote, urlsplit

MARK = "‡"
LEFT_OUT = "Not in this copy of the course."

_WORDS = r"(?:\\.|[^\[\]\\\n]|\n(?![ \t]*\n))"  # no brackets, and within one paragraph
_PIECE = re.compile(
    rf"""
      ^[ \t]*(?P<fence>```+|~~~+)[^`\n]*\n.*?^[ \t]*(?P=fence)                # Code, mathematics and comments
    | (?P<ticks>`+).+?(?P=ticks) | \$\$.+?\$\$ | \$[^$\n]+\$ | \\. | <!--.*?-->  # only look like links.
    | ^[ ]{{0,3}}\[(?P<defined>[^\]\n]+)\]:[ \t]*<?(?P<meaning>[^\s>]+)>?(?:[ \t]+["'(][^\n]*)?[ \t]*(?:\n|\Z)
    | <a\s[^>]*?href=["'](?P<href>[^"']*)[^>]*>(?P<inside>.*?)</a>
    | (?P<img><img\s[^>]*?src=["'](?P<src>[^"']*)[^>]*>)
    | (?P<picture>!)?\[(?P<text>(?:{_WORDS}|\[{_WORDS}*\])*)\]
      (?: \(\s*(?P<address><[^>\n]*>|(?:[^\s()]|\([^\s()]*\))*)(?:\s+["'][^\n]*?["'])?\s*\) | \[(?P<label>[^\[\]]*)\] )?
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def _mended(text: str, name: str, stays: Callable[[str, bool], bool]) -> str:
    """Markdown with only the links for which `stays(file, is a picture)`. The others become marked text."""
    defined = {piece["defined"].lower(): piece["meaning"] for piece in _PIECE.finditer(text) if piece["defined"]}

    def works(address: str, picture: bool = False) -> bool:
        if re.match(r"[a-zA-Z][\w+.-]*:|//", address := address.strip("<>")) or not (path := urlsplit(address).path):
            return True
        return stays(posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(path))), picture)

    def mend(piece: re.Match[str]) -> str:
        if piece["defined"]:
            return piece[0] if works(piece["meaning"]) else ""
        if piece["img"]:
            return piece[0] if works(piece["src"], True) else f"A picture{MARK}"
        part = "text" if piece["inside"] is None else "inside"
        if piece[part] is None:
            return piece[0]
        words = _PIECE.sub(mend, piece[part])
        address = piece["href"] or piece["address"] or defined.get((piece["label"] or piece[part]).lower(), "")
        if not works(address, bool(piece["picture"])):
            return f"A picture{MARK} ({words})" if piece["picture"] else words + MARK
        return piece.string[piece.start() : piece.start(part)] + words + piece.string[piece.end(part) : piece.end()]

    return _PIECE.sub(mend, text)


def _through(content: bytes, name: str, stays: Callable[[str, bool], bool]) -> bytes:
    """A file with its links mended, and the mark explained: under a page's title, or at the foot of a cell."""
    note = f"{MARK} *{LEFT_OUT}*"
    if name.endswith(".md"):
        text = content.decode()
        if (mended := _mended(text, name, stays)) != text:
            title, gap, rest = mended.partition("\n\n")
            return f"{title}\n\n{note}{gap}{rest}".encode()
    elif name.endswith(".ipynb"):
        notebook, changed = json.loads(content), False
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            if cell["cell_type"] == "markdown" and (mended := _mended(text, name, stays)) != text:
                cell["source"], changed = f"{mended.rstrip()}\n\n{note}".splitlines(keepends=True), True
        if changed:
            return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()
    return content


def linked(content: bytes, name: str) -> dict[str, bool]:
    """The files that a file links to, each with whether it is shown there as a picture."""
    found: dict[str, bool] = {}

    def note(file: str, picture: bool) -> bool:
        found[file] = picture or found.get(file, False)
        return True

    _through(content, name, note)
    return found


def within(content: bytes, name: str, present: Container[str]) -> bytes:
    """A file that links to none but the files `present`. One that needs no change comes back as it is."""
    return _through(content, name, lambda file, _: file in present)
