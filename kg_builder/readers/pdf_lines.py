"""A PDF's characters to lines of text."""

from collections.abc import Iterator
from statistics import median_low
from typing import Any

from kg_builder.readers.pdf_layout import Line, joined

Character = dict[str, Any]


def cell_text(characters: list[Character]) -> str:
    return joined([line.text for line in text_lines(characters, 1)])


def text_lines(characters: list[Character], page_height: float) -> Iterator[Line]:
    groups: list[list[Character]] = []
    for character in characters:
        if groups and follows(groups[-1][-1], character):
            groups[-1].append(character)
        else:
            groups.append([character])
    for group in groups:
        if shown := [character for character in group if character["text"].strip()]:
            text = "".join(_gap(a, b) + b["text"] for a, b in zip([group[0], *group], group, strict=False))
            size = median_low(character["size"] for character in shown)
            yield Line(text.strip(), shown[-1]["x1"], shown[0]["top"] / page_height, round(size * 2) / 2)


def follows(before: Character, after: Character) -> bool:
    overlap = min(before["bottom"], after["bottom"]) - max(before["top"], after["top"])
    return bool(overlap > 0.3 * min(before["size"], after["size"]))


def _gap(before: Character, after: Character) -> str:
    """Some programs draw no spaces, and only leave room for them."""
    pair = before["text"] + after["text"]
    # Word processors themselves leave a quarter of a character between Chinese and Latin.
    least = 0.8 if not (pair.isalpha() and pair[-1].isascii()) else 0.15 if pair.isascii() else 0.3
    return " " if " " not in pair and after["x0"] - before["x1"] > least * after["size"] else ""
