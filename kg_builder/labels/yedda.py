"""YEDDA's .ann files: `[@text#Label*]` in running text, which may nest."""

import re
from collections.abc import Iterator

from kg.errors import CropdocError
from kg_builder.labels.json_records import records, row_of
from kg_builder.labels.rows import Label, Row
from kg_builder.output import json_line

# YEDDA has no metadata, so we begin each passage with such a line. Without them, a line is a row.
HEADING = "#cropdoc"
_NAME = r"[^#*\[\]\n]+"
_CLOSE = rf"#({_NAME})\*\]"
_MARK = re.compile(rf"\[[@$]|{_CLOSE}")
# Text that YEDDA would take for a mark gets a full-width character, which the models read alike.
_LOOKS_LIKE_A_MARK = re.compile(rf"\[(?=[@$])|(?<=\*)\]|#(?={HEADING[1:]})")
_FULL_WIDTH = {"[": "［", "]": "］", "#": "＃"}


def has_marks(text: str) -> bool:
    return text.startswith(HEADING) or bool(re.search(r"\[[@$]", text) and re.search(_CLOSE, text))


def read(text: str, source: str) -> Iterator[Row]:
    before, *passages = re.split(f"^{HEADING}(?= )", text, flags=re.MULTILINE)
    for number, line in enumerate(before.split("\n"), 1):
        if line.strip():
            yield _unmarked(line.rstrip(), source, number)
    number = before.count("\n") + 1
    for passage in passages:
        heading, _, body = passage.partition("\n")
        place = f"{source}, line {number}"
        # YEDDA recommends labels wherever it finds a known name, so in headings too.
        context = next((record for record, _ in records(_MARK.sub("", heading), place)), {})
        marked = _unmarked(body.rstrip(), source, number + 1)
        if marked.text.strip():
            row = row_of(marked.text, marked.spans, context, place)
            row.remarks = marked.remarks
            yield row
        number += passage.count("\n")


def _unmarked(marked: str, source: str, first_line: int) -> Row:
    def broken(mark: re.Match[str]) -> CropdocError:
        line = first_line + marked.count("\n", 0, mark.start())
        return CropdocError(f"{source}, line {line}: {mark[0]} is half of a mark. Write [@text#Label*].")

    spans, remarks, removed = [], [], 0
    opened: list[tuple[int, re.Match[str]]] = []
    for mark in _MARK.finditer(marked):
        position = mark.start() - removed
        removed += len(mark[0])
        if not mark[1]:
            opened.append((position, mark))
        elif not opened:
            raise broken(mark)
        else:
            start, opening = opened.pop()
            spans.append(Label.named(start, position, mark[1]))
            if opening[0] == "[$":
                remarks = ["YEDDA's unconfirmed [$…] recommendations count as labels, as in its own export"]
    if opened:
        raise broken(opened[0][1])
    return Row(_MARK.sub("", marked), spans, place=f"{source}, line {first_line}", remarks=remarks)


def holdable(spans: list[Label]) -> list[Label]:
    """Outer spans before inner ones, without any that cross another's end: marks can only nest."""
    kept: list[Label] = []
    ends: list[int] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end, -span.layer)):
        while ends and ends[-1] <= span.start:
            ends.pop()
        if not ends or span.end <= ends[-1]:
            kept.append(span)
            ends.append(span.end)
    return kept


def write(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        opening, closing = [""] * len(row.text), [""] * len(row.text)
        for span in holdable(row.spans):
            if not re.fullmatch(_NAME, span.name):
                raise CropdocError(f"YEDDA cannot hold the label {span.name}. Give it another with --rename.")
            # Not [$, since YEDDA deletes those marks when its recommendations are turned off.
            opening[span.start] += "[@"
            closing[span.end - 1] = f"#{span.name}*]{closing[span.end - 1]}"
        marked = "".join(map("".join, zip(opening, _defused(row.text), closing, strict=True)))
        yield f"{HEADING} {_defused(json_line(row.context))}{marked}\n\n"


def _defused(text: str) -> str:
    return _LOOKS_LIKE_A_MARK.sub(lambda match: _FULL_WIDTH[match[0]], text)
