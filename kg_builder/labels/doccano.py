"""doccano's JSONL, old and new. Its editor counts offsets in UTF-16 units."""

from collections.abc import Iterator

from kg_builder.labels.json_records import Record, expect, list_in, malformed, row_of
from kg_builder.labels.links import Link, SpanId, rows_by_head
from kg_builder.labels.rows import Label, Row
from kg_builder.labels.utf16 import Utf16Offsets
from kg_builder.output import json_line

# Projects with relations use the first, others the second; the last two are from old releases.
SPAN_KEYS = ("entities", "label", "labels", "annotations")


def read(record: Record, place: str) -> Iterator[Row]:
    text = expect(record.get("text", record.get("data")), str, '"text"', place)
    offsets = Utf16Offsets(text)
    spans: list[Label] = []
    by_id: dict[SpanId, Label] = {}
    for span in list_in(record, next(key for key in SPAN_KEYS if key in record), place):
        spans.append(offsets.to_characters(_label(span, place)))
        match span:
            case {"id": int() | str() as span_id}:
                by_id[span_id] = spans[-1]
    links = [_link(link, place) for link in list_in(record, "relations", place)]
    context = record | record["meta"] if isinstance(record.get("meta"), dict) else record
    return rows_by_head(row_of(text, spans, context, place), by_id, links)


def _label(span: object, place: str) -> Label:
    match span:
        case [int(start), int(end), str(name)]:
            return Label.named(start, end, name)
        # Old releases give a label's number in place of its name.
        case {"start_offset": int(start), "end_offset": int(end), "label": str() | int() as label}:
            return Label.named(start, end, str(label))
    raise malformed(span, "a span must be [start, end, label] or have start_offset, end_offset, label", place)


def _link(link: object, place: str) -> Link:
    match link:
        case {"from_id": int() | str() as head, "to_id": int() | str() as tail, "type": str(relation)}:
            return Link(head, tail, relation)
    raise malformed(link, "a relation must have from_id, to_id and type", place)


def write(rows: list[Row]) -> Iterator[str]:
    for row in rows:
        spans = map(Utf16Offsets(row.text).to_units, row.spans)
        # doccano keeps further keys as metadata, shows them beside the text and exports them again.
        yield json_line({"text": row.text, "label": [[s.start, s.end, s.name] for s in spans], **row.context})
