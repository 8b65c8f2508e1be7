"""Column files: a token and its tag on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from kg.errors import CropdocError
from kg_builder.labels import yedda
from kg_builder.labels.rows import Label, Row
from models.spans import Span, flatten

_TAG = re.compile("O|[BIESMLU][-_].+")
# BMES and BILOU are BIOES in other letters.
_AS_BIOES = str.maketrans("MLU", "IES")
_DOCUMENT_START = "-DOCSTART-"
_COMMENT = re.compile(r"# [\w .]+ = ")
_LATIN_LETTERS = re.compile("[A-Za-z.,][A-Za-z]")


class Token(NamedTuple):
    line: int
    text: str
    # O, or one of BIES.
    position: str
    name: str


def is_columns(text: str) -> bool:
    lines = [cells for line in text.split("\n", 200)[:200] if (cells := _cells(line))]
    return 2 * sum(any(map(_TAG.fullmatch, cells[1:])) for cells in lines) > len(lines)


def _cells(line: str) -> list[str]:
    # Only these two part columns: a full-width space is a token.
    cells = line.split("\t" if "\t" in line.rstrip() else " ")
    return [stripped for cell in cells if (stripped := cell.strip(" \t"))]


def read(text: str, source: str) -> Iterator[Row]:
    documents: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(text.split("\n"), 1):
        if line.startswith(_DOCUMENT_START):
            documents.append([])
        elif not _COMMENT.match(line):
            documents[-1].append((number, line))
    layout = _Layout([line for lines in documents for _, line in lines if line.strip()], source)
    for index, lines in enumerate(documents):
        for has_tokens, sentence in groupby(lines, key=lambda numbered: bool(numbered[1].strip())):
            if has_tokens:
                row = _row([layout.token(*numbered) for numbered in sentence], layout.marks_ends, source)
                # Some tools begin every file with one -DOCSTART-, whatever it holds.
                row.document = f"{source}#{index}" if len(documents) > 2 else ""
                yield row


class _Layout:
    """Which columns hold the token and the tag, going by most of the lines."""

    def __init__(self, lines: list[str], source: str) -> None:
        self._source = source
        table = [_cells(line) for line in lines]
        widths = Counter(len(cells) for cells, line in zip(table, lines, strict=True) if line[0] not in " \t")
        self._width = max(2, max(widths, key=widths.__getitem__, default=2))
        columns = list(zip(*(cells for cells in table if len(cells) == self._width), strict=True))
        tags = [2 * sum(map(bool, map(_TAG.fullmatch, column))) > len(column) for column in columns]
        # In CoNLL-2003 a column of chunk tags comes before the names.
        self._tag = max((i for i in range(1, len(columns)) if tags[i]), default=self._width - 1)
        self._token = int(self._tag > 1 and bool(columns) and all(map(str.isdigit, columns[0])))
        self.marks_ends = bool(columns) and any(tag[0] in "EL" for tag in columns[self._tag])

    def token(self, number: int, line: str) -> Token:
        cells = _cells(line)
        if len(cells) == self._width - 1:
            cells.insert(self._token, " ")
        if len(cells) != self._width or not _TAG.fullmatch(cells[self._tag]):
            raise CropdocError(
                f"{self._source}, line {number}: {line[:40]!r} is not {self._width} columns "
                "with a token and a tag such as O or B-Crop, nor is the file JSON or YEDDA."
            )
        tag = cells[self._tag]
        return Token(number, cells[self._token], tag[0].translate(_AS_BIOES), tag[2:])


def _row(tokens: list[Token], marks_ends: bool, source: str) -> Row:
    """Broken tag sequences are read as conlleval reads them."""
    pieces, remarks, length = [], [], 0
    spans: list[Label] = []
    previous = outside = Token(0, "", "O", "")
    for token in [*tokens, outside]:
        # Words as tokens have lost their spaces, which only Latin letters need back.
        if len(previous.text + token.text) > 2 and _LATIN_LETTERS.match(previous.text[-1:] + token.text[:1]):
            pieces.append(" ")
            length += 1
        start, length = length, length + len(token.text)
        pieces.append(token.text)
        is_open = previous.position in "BI"
        if is_open and token.position in "IE" and token.name == previous.name:
            spans[-1] = spans[-1]._replace(end=length)
        else:
            if is_open and marks_ends:
                remarks.append(f"the {previous.name} on line {previous.line} has no end tag")
            if token.position in "IE":
                remarks.append(f"the {token.name} on line {token.line} has no B tag")
            if token.position != "O":
                spans.append(Label.named(start, length, token.name))
        previous = token
    row = Row("".join(pieces), spans, place=f"{source}, line {tokens[0].line}", remarks=remarks)
    if yedda.has_marks(row.text):
        raise CropdocError(f"{row.place}: YEDDA's export has left its marks in the text. Use the .ann file.")
    return row


def holdable(spans: list[Label]) -> list[Label]:
    """One column holds one layer, chosen as by `cropdoc tag`."""
    flat = flatten(Span(span.start, span.end, span.type, span.layer) for span in spans)
    return [Label(span.start, span.end, span.type) for span in flat]


def write(rows: list[Row]) -> Iterator[str]:
    for document, members in groupby(rows, key=lambda row: row.document):
        if document:
            yield f"{_DOCUMENT_START}\tO\n\n"
        for row in members:
            tags = ["O"] * len(row.text)
            for span in holdable(row.spans):
                positions = "S" if span.end - span.start == 1 else f"B{'I' * (span.end - span.start - 2)}E"
                tags[span.start : span.end] = [f"{position}-{span.type}" for position in positions]
            characters = re.sub("[\t\r\n\0]", " ", row.text)
            yield "".join(map("{}\t{}\n".format, characters, tags)) + "\n"
