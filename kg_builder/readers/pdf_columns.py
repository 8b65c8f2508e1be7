"""Tables that a PDF draws without upright rules, known by a header that names our columns."""

from itertools import pairwise
from typing import NamedTuple

from kg_builder.cleaning import is_furniture
from kg_builder.readers import Columns
from kg_builder.readers.columns import is_header, role_of
from kg_builder.readers.pdf_layout import MARGIN, Line, Page
from kg_builder.readers.pdf_lines import Character, cell_text, follows, text_lines
from kg_builder.readers.tables import Table

# In characters: the least space between two cells, and the most between two rows.
_GUTTER = 0.7
_ROW_GAP = 2.5


class _Piece(NamedTuple):
    """One line of one cell, or of prose."""

    characters: list[Character]
    text: str
    left: float
    right: float
    top: float
    size: float


class _Column(NamedTuple):
    left: float
    right: float
    is_name: bool


class UnruledTables:
    """Reads a document's runs of text in order, since a table may go on over a page without its header."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._open: list[_Column] = []

    def parts(self, characters: list[Character], page_height: float) -> Page:
        pieces = _pieces(characters)
        parts: Page = []
        done = 0
        starts = self._starts(pieces, page_height)
        for (start, header_end, columns), (end, _, _) in pairwise([*starts, (len(pieces), 0, [])]):
            table, count, columns = _rows(pieces[header_end:end], columns)
            if table:
                header = [piece.text for piece in pieces[start:header_end]]
                parts += [*_prose(pieces[done:start], page_height), [header, *table] if header else table]
                done, self._open = header_end + count, columns
        rest = _prose(pieces[done:], page_height)
        if pieces and not (done and all(_is_marginal(line.top, line.text) for line in rest)):
            self._open = []
        return parts + list(rest)

    def _starts(self, pieces: list[_Piece], page_height: float) -> list[tuple[int, int, list[_Column]]]:
        """Where each table might start, where its header ends, and its columns."""
        breaks = [i for i, (a, b) in enumerate(pairwise(pieces), 1) if not _is_beside(a, b)]
        starts = []
        may_go_on = bool(self._open)
        for start, end in pairwise([0, *breaks, len(pieces)] if pieces else []):
            line, first = pieces[start:end], pieces[start]
            if is_header((piece.text for piece in line), self._columns):
                roles = [role_of(piece.text, self._columns) for piece in line]
                names = roles.index("name" if "name" in roles else "title")
                starts.append(
                    (start, end, [_Column(p.left, p.right, i == names) for i, p in enumerate(line)])
                )
                may_go_on = False
            elif may_go_on and not (
                _is_marginal(first.top / page_height, first.text) and _is_alone(first, pieces)
            ):
                starts.append((start, start, self._open))
                may_go_on = False
        return starts


def _pieces(characters: list[Character]) -> list[_Piece]:
    groups: list[list[Character]] = []
    last: Character | None = None
    for character in characters:
        if character["text"].strip():
            if not (
                last
                and follows(last, character)
                and abs(character["x0"] - last["x1"]) < _GUTTER * last["size"]
            ):
                groups.append([])
            last = character
        if groups:
            groups[-1].append(character)
    return [
        _Piece(
            group,
            "".join(c["text"] for c in shown),
            shown[0]["x0"],
            shown[-1]["x1"],
            shown[0]["top"],
            shown[0]["size"],
        )
        for group in groups
        if (shown := [character for character in group if character["text"].strip()])
    ]


def _rows(pieces: list[_Piece], columns: list[_Column]) -> tuple[Table, int, list[_Column]]:
    """The rows that `pieces` start with, how many pieces they take, and the columns as wide as their text."""
    pieces = pieces[: _widen(list(columns), pieces)]
    pieces = pieces[: _before_gap(pieces)]
    _widen(columns := list(columns), pieces)
    placed = [(min(range(len(columns)), key=lambda i: _distance(p, columns[i])), p) for p in pieces]
    # Cells are drawn from left to right, so a step back starts a row, or the next line of one.
    breaks = [i for i, ((a, _), (b, _)) in enumerate(pairwise(placed), 1) if b < a]
    passes = [placed[start:end] for start, end in pairwise([0, *breaks, len(placed)])]
    # A heading or a note under the table reaches only its first column.
    while passes and all(column == 0 for column, _ in passes[-1]):
        passes.pop()
    rows: list[list[list[Character]]] = []
    for drawn in passes:
        if not rows or any(columns[column].is_name for column, _ in drawn):
            rows.append([[] for _ in columns])
        for column, piece in drawn:
            rows[-1][column] += piece.characters
    return [list(map(cell_text, row)) for row in rows], sum(map(len, passes)), columns


def _widen(columns: list[_Column], pieces: list[_Piece]) -> int:
    """Widens each column to the text under its heading. Returns how many pieces fit in the columns."""
    for count, piece in enumerate(pieces):
        touched = [i for i, column in enumerate(columns) if _distance(piece, column) < -piece.size / 2]
        if len(touched) > 1:
            return count
        for i in touched:
            left, right, is_name = columns[i]
            columns[i] = _Column(min(left, piece.left), max(right, piece.right), is_name)
    return len(pieces)


def _before_gap(pieces: list[_Piece]) -> int:
    """How many pieces come before a blank band, or before what stands above them, such as a running head."""
    first = pieces[0].top if pieces else 0
    gaps = [
        (above.top, below.top)
        for above, below in pairwise(sorted(pieces, key=lambda piece: piece.top))
        if below.top - above.top > (1 + _ROW_GAP) * above.size
    ]
    ceiling = max((below for _, below in gaps if below <= first), default=float("-inf"))
    floor = min((above for above, _ in gaps if above >= first), default=float("inf"))
    return next((i for i, piece in enumerate(pieces) if not ceiling <= piece.top <= floor), len(pieces))


def _distance(piece: _Piece, column: _Column) -> float:
    """Negative where they overlap."""
    return max(piece.left, column.left) - min(piece.right, column.right)


def _is_beside(before: _Piece, after: _Piece) -> bool:
    return follows(before.characters[0], after.characters[0]) and after.left > before.left


def _is_alone(piece: _Piece, pieces: list[_Piece]) -> bool:
    return sum(follows(piece.characters[0], other.characters[0]) for other in pieces) == 1


def _is_marginal(top: float, text: str) -> bool:
    """Whether it could be a running head or a page number."""
    return is_furniture(text) or (not MARGIN < top < 1 - MARGIN and not set(text) & set("。，；"))


def _prose(pieces: list[_Piece], page_height: float) -> list[Line]:
    return list(text_lines([character for piece in pieces for character in piece.characters], page_height))
