"""Label Studio's JSON and JSON-MIN, and the labelling configuration that goes with what we write."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from kg.errors import CropdocError
from kg.schema import NAME_TYPES, PHRASE_TYPES, RELATIONS
from kg_builder.labels.json_records import Record, expect, list_in, malformed, row_of
from kg_builder.labels.links import Link, SpanId, rows_by_head
from kg_builder.labels.rows import CONTEXT, Label, Row, label_name
from kg_builder.labels.utf16 import Utf16Offsets
from models.config import NO_RELATION

_NOT_THE_TEXT = {*CONTEXT, "annotator", "created_at", "updated_at"}
# The editor quotes a line break as a backslash and an n.
_SPACING = re.compile(r"\\n|\s")


def read(task: Record, place: str) -> Iterator[Row]:
    """A row for each annotation, so none for a task that was skipped or not reached."""
    data = task["data"]
    text = _text(data, place)
    offsets = Utf16Offsets(text)
    # An export always has annotations. A file that is still to be imported may have only predictions.
    key = next((key for key in ("annotations", "completions") if key in task), "predictions")
    annotations = [expect(each, dict, f'each of "{key}"', place) for each in list_in(task, key, place)]
    done = [each for each in annotations if not each.get("was_cancelled") and not each.get("skipped")]
    for annotation in [each for each in done if each.get("ground_truth")] or done:
        spans: list[Label] = []
        by_id: dict[SpanId, Label] = {}
        links: list[Link] = []
        for result in list_in(annotation, "result", place):
            if expect(result, dict, "a result", place).get("type") == "relation":
                links += _links(result, place)
            elif result.get("type") == "labels":
                score = result.get("score") if key == "predictions" else None
                for span in _labels(result.get("value"), text, offsets, place):
                    spans.append(span._replace(confidence=score if isinstance(score, int | float) else None))
                    by_id[str(result.get("id"))] = spans[-1]
        yield from rows_by_head(row_of(text, spans, data, place), by_id, links)


def read_minimal(record: Record, place: str) -> Iterator[Row]:
    if "annotation_id" in record and record["annotation_id"] in (None, ""):
        return
    text = _text(record, place)
    offsets = Utf16Offsets(text)
    spans = [span for region in regions(record) for span in _labels(region, text, offsets, place)]
    yield row_of(text, spans, record, place)


def regions(record: Record) -> list[Record]:
    """JSON-MIN lists them under whatever name the project gave its Labels tag."""
    lists = (value for value in record.values() if isinstance(value, list))
    return [item for items in lists for item in items if isinstance(item, dict) and "labels" in item]


def _text(data: Record, place: str) -> str:
    keys = [key for key, value in data.items() if isinstance(value, str) and key not in _NOT_THE_TEXT]
    if "text" not in keys and len(keys) != 1:
        raise CropdocError(f'{place}: call the labelled field "text". The task has {keys or "none"}.')
    return str(data["text" if "text" in keys else keys[0]])


def _labels(region: Any, text: str, offsets: Utf16Offsets, place: str) -> Iterator[Label]:
    match region:
        case {"start": int(start), "end": int(end), "labels": list(names)}:
            quote = region.get("text")
        case _:
            raise malformed(region, "a region must have a start, an end and labels, on a Text tag", place)
    for name in names:
        span = Label.named(start, end, expect(name, str, "a label", place))
        # Today's releases count characters, and old ones UTF-16 units. The quote tells which.
        for reading in span, offsets.to_characters(span):
            found = text[reading.start : reading.end]
            if not isinstance(quote, str) or _SPACING.sub("", found) == _SPACING.sub("", quote):
                yield reading
                break
        else:
            raise CropdocError(
                f"{place}: {quote[:40]!r} is not at {start}-{end} of its text. Label it again."
            )


def _links(result: Record, place: str) -> Iterator[Link]:
    ends = str(result.get("from_id")), str(result.get("to_id"))
    for name in list_in(result, "labels", place) or [None]:
        relation = None if name is None else expect(name, str, "a relation's label", place)
        if result.get("direction") != "left":
            yield Link(ends[0], ends[1], relation)
        if result.get("direction") in ("left", "bi"):
            yield Link(ends[1], ends[0], relation)


def write(rows: list[Row]) -> Iterator[str]:
    """A model's labels become predictions, so that only the tasks which a person submits come back."""
    suggested = any(row.is_suggested for row in rows)
    tasks = []
    for row in rows:
        result = [_result(row, index, span) for index, span in enumerate(row.spans)]
        task: Record = {"data": {"text": row.text, **dict.fromkeys(CONTEXT, ""), **row.context}}
        if suggested:
            task["predictions"] = [{"model_version": "cropdoc", "result": result}]
        else:
            task["annotations"] = [{"result": result}]
        tasks.append(json.dumps(task, ensure_ascii=False))
    yield "[\n" + ",\n".join(tasks) + "\n]\n"


def _result(row: Row, index: int, span: Label) -> Record:
    quote = row.text[span.start : span.end]
    value = {"start": span.start, "end": span.end, "text": quote, "labels": [span.name]}
    score = {} if span.confidence is None else {"score": span.confidence}
    return {
        "id": f"s{index}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": value,
    } | score


def labelling_config(rows: list[Row]) -> str:
    """Offers the rows' labels, and the rest of our vocabulary if they use it."""
    spans = [span for row in rows for span in row.spans]
    names = {span.name for span in spans}
    ours = [*NAME_TYPES, *PHRASE_TYPES]
    if all(span.type in ours for span in spans):
        if any(span.relation for span in spans):
            names |= {label_name(kind, NO_RELATION) for kind in ours}
            names |= {label_name(kind, relation) for relation, kinds in RELATIONS.items() for kind in kinds}
        else:
            names |= set(ours)
    labels = "".join(f"    <Label value={quoteattr(name)}/>\n" for name in sorted(names))
    return (
        '<View>\n  <Header value="$subject"/>\n  <Header value="$section" size="5"/>\n'
        f'  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>'
    )
