"""What each slide shows. A cell's metadata gives only a title and pointers, so a deck says what its chapter says.

docs/slides.md describes the metadata.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..chapters import NOTE_LEAD

Cell: TypeAlias = Mapping[str, Any]
Outputs: TypeAlias = list[Mapping[str, Any]]
"""One thing that a cell shows. A stored widget is three outputs: its settings, its picture and its caption."""

_FOLDED = re.compile(r"<details.*?</details>", re.DOTALL)
_WHOLE = ("$$", "|")  # a formula or a table is never cut


@dataclass
class Slide:
    """Its texts are Markdown."""

    section: str
    title: str
    said: list[str] = field(default_factory=list)
    shown: list[str | Outputs] = field(default_factory=list)  # code, or outputs
    notes: list[str] = field(default_factory=list)


def text_of(lines: str | Sequence[str]) -> str:
    """A notebook's file holds each text as a list of lines."""
    return "".join(lines)


def paragraphs(cell: Cell) -> list[str]:
    """A Markdown cell's headings, paragraphs, formulas and tables, without what is folded away."""
    text = re.sub(r"^> ?", "", _FOLDED.sub("", text_of(cell["source"])), flags=re.MULTILINE)
    blocks = (block.strip() for block in re.split(r"\n\s*\n", text))
    return [block for block in blocks if block]


def settings_in(output: Mapping[str, Any]) -> list[str]:
    """The settings that an output lists, if it is the first of a stored widget's."""
    data = output.get("data", {})
    return (
        re.findall(r"^  (\S.* = .*)$", text_of(data["text/plain"]), re.MULTILINE) if [*data] == ["text/plain"] else []
    )


def _items(cell: Cell) -> Iterator[Outputs]:
    outputs = list(cell.get("outputs", []))
    while outputs:
        count = 3 if settings_in(outputs[0]) else 1
        yield outputs[:count]
        del outputs[:count]


def _outputs(cell: Cell, number: str | None) -> list[Outputs]:
    items = list(_items(cell))
    if not 1 <= int(number or 1) <= len(items):
        raise ValueError(f"Its cell has {len(items)} outputs. Run the notebook and save it, or name another output.")
    return [items[int(number) - 1]] if number else items


def _code(cell: Cell, names: list[str]) -> str:
    source = text_of(cell["source"])
    if not names:
        return source
    functions = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    if missing := [name for name in names if name not in functions]:
        raise ValueError(f"Its cell defines no function {missing[0]}.")
    return "\n\n".join(str(ast.get_source_segment(source, functions[name])) for name in names)


def _quote(words: str, prose: Mapping[int, str]) -> tuple[int, str]:
    """The place and the text of the one passage with these words. An ellipsis stands for all that lies between."""
    pattern = ".*?".join(re.escape(" ".join(part.split())) for part in words.split("…"))
    found = [(place, match[0]) for place, x in prose.items() for match in re.finditer(pattern, " ".join(x.split()))]
    if len(found) != 1:
        raise ValueError(
            f"The text in and beside its cell has {words!r} {len(found)} times. Quote words that occur once."
        )
    ((place, text),) = found
    if prose[place].startswith(_WHOLE):
        return place, prose[place]
    if text.count("$") % 2:
        raise ValueError(f"{words!r} begins or ends inside a formula. Quote all of it, with both its $.")
    leads_on = " ".join(prose[place].split()).endswith(text)  # perhaps into a formula
    text = text.replace("**", "") if text.count("**") % 2 else text
    text += "" if leads_on or text.rstrip("*").endswith((".", "?", "!", ":")) else "."
    return place, re.sub(r"^\**[a-z]\B|^\**a ", lambda first: first[0].upper(), text)


def _slide(plan: Any, cell: Cell, near: Mapping[int, str], at: int, headings: Mapping[int, str]) -> Slide:
    """`near` has the paragraphs in and beside the cell, by their places in the chapter. The cell begins at `at`."""
    show = plan.get("show", []) if isinstance(plan, Mapping) and isinstance(plan.get("title"), str) else None
    if not (isinstance(show, list) and show and all(isinstance(x, str) and x.strip("… ") for x in show)):
        raise ValueError('Write it as {"title": "...", "show": ["output", "Some words of the text"]}.')
    slide, places = Slide("", plan["title"]), set()
    for words in show:
        if pointer := re.fullmatch(r"output(?: (\d+))?", words):
            slide.shown += _outputs(cell, pointer[1])
        elif re.fullmatch(r"code(?: \w+)*", words) and cell["cell_type"] == "code":
            slide.shown.append(_code(cell, words.split()[1:]))
        else:
            place, text = _quote(words, near)
            slide.said.append(text)
            places |= {place - 1, place, place + 1} if text.startswith(_WHOLE) else {place}
    places |= {at - 1, at} if slide.shown else set()
    here = at if cell["cell_type"] == "code" else min(places) + 1
    slide.section = ["", *(x for place, x in headings.items() if place < here)][-1]
    slide.notes = [near[place] for place in sorted(places) if place in near and not near[place].startswith(_WHOLE)]
    slide.notes[:0] = [str(plan["note"])] if "note" in plan else []
    return slide


def slides(cells: Sequence[Cell]) -> list[Slide]:
    """The title slide, then those that the cells ask for."""
    blocks = [(i, x) for i, cell in enumerate(cells) if cell["cell_type"] == "markdown" for x in paragraphs(cell)]
    if not blocks or not blocks[0][1].startswith("# "):
        raise ValueError("Its first text must be a title, such as: # 4. The restricted Boltzmann machine")
    prose = {place: (i, x) for place, (i, x) in enumerate(blocks) if not x.startswith(("#", NOTE_LEAD))}
    headings = {place: x[3:] for place, (_, x) in enumerate(blocks) if x.startswith("## ")}
    found = []
    for i, cell in enumerate(cells):
        at = sum(k < i for k, _ in blocks)
        beside = [k for k, _ in blocks[max(0, at - 1) : at + 1]] if cell["cell_type"] == "code" else [i]
        plans = cell["metadata"].get("slides", [])
        for plan in plans if isinstance(plans, list) else [plans]:
            try:
                found.append(
                    _slide(plan, cell, {place: x for place, (k, x) in prose.items() if k in beside}, at, headings)
                )
            except (ValueError, SyntaxError) as error:
                raise ValueError(f"The slide {plan} in cell {i + 1}: {error}") from error
    said = found.pop(0).said if found and not found[0].title else []
    return [Slide("", blocks[0][1][2:], said, notes=[x for i, x in prose.values() if i == blocks[0][0]]), *found]
