"""What the JSON formats share, and our own JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from kg.errors import CropdocError
from kg_builder.labels.rows import CONTEXT, Label, Row
from kg_builder.output import json_line

Record = dict[str, Any]
T = TypeVar("T")
_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")


def records(text: str, source: str) -> Iterator[tuple[Record, str]]:
    """Each object and its place, whether they are one a line, indented or in an array."""
    in_array = text.lstrip().startswith("[")
    decoder = json.JSONDecoder(parse_float=_number)
    line, number, start, end = 1, 0, 0, 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start, number = gap.end(), number + 1
        place = f"{source}, line {line}" + (f", record {number}" if in_array else "")
        try:
            record, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise CropdocError(f"{place}: not valid JSON ({error}).") from error
        yield expect(record, dict, "a record", place), place
    if in_array and "]" not in text[end:]:
        raise CropdocError(f"{source}, line {line}: the file is cut short. Export it again.")


def _number(digits: str) -> float:
    # A table library writes the offset 3 as 3.0.
    return int(number) if (number := float(digits)).is_integer() else number


def expect(value: object, kind: type[T], what: str, place: str) -> T:
    if not isinstance(value, kind):
        raise malformed(value, f"{what} must be {_KINDS[kind]}", place)
    return value


def list_in(record: Record, key: str, place: str) -> list[Any]:
    return expect(record.get(key) or [], list, f'"{key}"', place)


def malformed(value: object, rule: str, place: str) -> CropdocError:
    return CropdocError(f"{place}: {rule}, not {json.dumps(value, ensure_ascii=False)[:80]}.")


def row_of(text: object, spans: Iterable[Label], context: Record, place: str) -> Row:
    values = [context.get(key) for key in CONTEXT]
    subject, section, document = ("" if value is None else str(value) for value in values)
    return Row(expect(text, str, '"text"', place), list(spans), subject, section, document, place)


def read(record: Record, place: str) -> Iterator[Row]:
    spans = [_label(span, place) for span in list_in(record, "spans", place)]
    yield row_of(record.get("text"), spans, record, place)


def _label(span: Any, place: str) -> Label:
    match [*span, None, None][:5] if isinstance(span, list) and len(span) <= 5 else None:
        case [int(start), int(end), str(kind), str() | None as relation, float() | int() | None as sure]:
            return Label(start, end, kind.strip(), relation or None, sure)
    raise malformed(span, "a span must be [start, end, type, relation?, confidence?]", place)


def write(rows: list[Row]) -> Iterator[str]:
    return (json_line(row.as_json()) for row in rows)
