"""Check a built site. Links to other sites are not followed, so the check needs no network."""

from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    """A page's anchors, what it links to or loads, and its pictures without alt text."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str | None] = {"", "top"}
        self.targets: list[tuple[str, str]] = []  # a tag, and its address
        self.undescribed: list[str | None] = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        found = dict(attrs)
        self.anchors |= {found.get("id"), found.get("name")}
        if address := found.get("href") or found.get("src"):
            self.targets.append((tag, address))
        if tag == "img" and not found.get("alt"):
            self.undescribed.append(found.get("src"))


def _faults(path: Path, pages: dict[Path, Page]) -> Iterator[str]:
    yield from (f"no alt text for {source}" for source in pages[path].undescribed)
    for tag, address in dict.fromkeys(pages[path].targets):
        url = urlsplit(address)
        if url.scheme or url.netloc:
            if tag != "a" and url.scheme != "data":
                yield f"needs the network for {address}"
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not target.is_file() or (target in pages and unquote(url.fragment) not in pages[target].anchors):
            yield f"broken link to {address}"


def faults(folder: Path) -> list[str]:
    """Broken links and anchors, files loaded from the network, and pictures without alt text."""
    folder = folder.resolve()
    pages = {path: Page(path) for path in sorted(folder.rglob("*.html"))}
    return [f"{path.relative_to(folder).as_posix()}: {fault}" for path in pages for fault in _faults(path, pages)]
