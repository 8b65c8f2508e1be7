"""One fact a line, as JSON or as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from kg.graph import Graph
from kg_builder.exports import standing_facts
from kg_builder.output import json_line

_COLUMNS = "subject relation object quote document entry standard confidence part crop review".split()
# Chinese editions of Excel start a formula at the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def json_lines(graph: Graph) -> Iterator[str]:
    for record, fact in standing_facts(graph):
        yield json_line(record.exported(fact))


def csv_lines(graph: Graph) -> Iterator[str]:
    # Without the mark, Excel reads the file in the system's own encoding.
    yield "\N{BYTE ORDER MARK}" + _csv_line(_COLUMNS)
    for record, fact in standing_facts(graph):
        fields = record.exported(fact)
        fields |= fields["source"]
        yield _csv_line(str(fields[column]) for column in _COLUMNS)


def _csv_line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    # Python 3.10's writer refuses a NUL.
    texts = (cell.replace("\0", " ") for cell in cells)
    # Quoting everything keeps a cell whole where Excel also splits at semicolons.
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(f"'{t}" if _FORMULA.match(t) else t for t in texts)
    return line.getvalue()
