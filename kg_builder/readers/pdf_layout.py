"""Undoes a printed page's layout: running heads, wrapped lines, and tables that run over pages."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kg_builder.cleaning import is_furniture
from kg_builder.readers.blocks import Block, heading
from kg_builder.readers.tables import Table
from kg_builder.sections import is_heading


class Line(NamedTuple):
    text: str
    right: float
    # As a share of the page's height.
    top: float
    size: float


Page = list[Line | Table]

MARGIN = 0.12
# Sizes that differ by less than this are one size, as OCR measures them.
_LARGER = 1.12
_SHORTEST_FULL_LINE = 10
_UNBREAKABLE = re.compile(r"[!-~]{0,30}")


def page_blocks(pages: list[Page]) -> Iterator[Block]:
    lines = [part for page in pages for part in page if isinstance(part, Line)]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    heads = Counter(key for page in pages for key in {_head_key(part, body_size) for part in page} if key)
    margins = _right_margins(lines)
    parts = [
        part
        for page in pages
        for part in page
        if not isinstance(part, Line)
        or not (heads[_head_key(part, body_size) or ("", 0)] > 1 or _is_furniture(part, margins))
    ]
    paragraphs = _rejoined(parts, margins)
    larger = {p.size for p in paragraphs if isinstance(p, Line) and _stands_out(p, body_size)}
    levels = {size: level for level, size in enumerate(sorted(larger, reverse=True), 1)}
    for part in paragraphs:
        if isinstance(part, Line):
            yield heading(levels[part.size], part.text) if _stands_out(part, body_size) else part.text
        else:
            yield part


def joined(lines: list[str]) -> str:
    """Wrapped lines as one. Latin words take a space, unless one was broken at a hyphen."""
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(lines))
    return re.sub(r"(?<=[A-Za-z.,)])\n(?=[A-Za-z(])", " ", text).replace("\n", "")


def _stands_out(line: Line, body_size: float) -> bool:
    return line.size > _LARGER * body_size and not re.search("[。；]", line.text)


def _head_key(part: Line | Table, body_size: float) -> tuple[str, int] | None:
    """What a running head has in common with its copies on other pages."""
    if not isinstance(part, Line) or MARGIN < part.top < 1 - MARGIN:
        return None
    if part.size > _LARGER * body_size or re.search("[。，；]", part.text) or is_heading(part.text):
        return None
    return re.sub(r"[\d\s]", "", part.text), round(part.top * 100)


def _is_furniture(line: Line, margins: list[float]) -> bool:
    """Page numbers and captions go first, since they fall in the middle of paragraphs."""
    return is_furniture(line.text) and not ("，" in line.text and _is_full(line, "", margins))


def _right_margins(lines: list[Line]) -> list[float]:
    """Where the lines that break in mid-sentence end: one place for each column."""
    broken = [line for line in lines if re.search("[，。；、]", line.text) and line.text[-1] not in "。！？"]
    ends = Counter(round(line.right / 5) * 5 for line in broken)
    common = [end for end in ends if sum(ends[end + d] for d in (-5, 0, 5)) >= max(3, len(broken) / 20)]
    widest = max((line.right for line in lines), default=0)
    return [*common, *([max(ends)] if ends and max(ends) > 0.9 * widest else []), widest]


def _is_full(line: Line, following: str, margins: list[float]) -> bool:
    """Whether the next line's first word could not have fitted."""
    word = _UNBREAKABLE.match(following)
    room = (2 + 0.55 * len(word[0] if word else "")) * line.size
    return len(line.text) >= _SHORTEST_FULL_LINE and any(-line.size < m - line.right < room for m in margins)


def _wraps(line: Line, following: Line, margins: list[float]) -> bool:
    return (
        max(line.size, following.size) <= _LARGER * min(line.size, following.size)
        and _is_full(line, following.text, margins)
        and line.text[-1] not in "。！？"
        and not is_heading(following.text)
    )


def _rejoined(parts: Page, margins: list[float]) -> Page:
    groups: list[list[Line]] = []
    tables: dict[int, Table] = {}
    for part in parts:
        last = groups[-1] if groups else []
        above = tables.get(len(groups) - 1)
        if isinstance(part, Line):
            if last and _wraps(last[-1], part, margins):
                last.append(part)
            else:
                groups.append([part])
        elif above and len(above[0]) == len(part[0]):
            _continue_table(above, part)
        else:
            tables[len(groups)] = part
            groups.append([])
    return [
        group[0]._replace(text=joined([line.text for line in group])) if group else tables[index]
        for index, group in enumerate(groups)
    ]


def _continue_table(table: Table, rest: Table) -> None:
    """A row that a page break cuts in two goes on with its short cells, such as its name, empty."""
    rest = rest[1:] if rest[0] == table[0] else rest
    if rest and not rest[0][0] and any(cell[-1:] not in "。" for cell in table[-1]):
        table[-1] = [joined([start, end]) for start, end in zip(table[-1], rest[0], strict=True)]
        rest = rest[1:]
    table += rest
