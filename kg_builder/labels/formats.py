"""Reads a file of labels in whichever format it has, and writes one in the format asked for."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from kg.errors import CropdocError, UnreadableFile
from kg.text_files import decode
from kg_builder.labels import columns, doccano, json_records, label_studio, yedda
from kg_builder.labels.json_records import Record
from kg_builder.labels.rows import Row
from kg_builder.output import output_file
from kg_builder.readers import file_bytes

MAX_FILE_BYTES = 200 << 20
_JSON = re.compile(r'\s*(?:\{\s*["\'}]|\[\s*[{\]])')
_WRITERS = {
    "jsonl": json_records.write,
    "label-studio": label_studio.write,
    "doccano": doccano.write,
    "yedda": yedda.write,
    "bioes": columns.write,
}
_HOLDABLE = {"yedda": yedda.holdable, "bioes": columns.holdable}


def read_labels(path: Path) -> list[Row]:
    """Offsets and overlaps are left for `checks.find_faults` to judge."""
    try:
        rows = list(_rows(_text(path), str(path)))
    except UnreadableFile as error:
        raise CropdocError(f"{path}: {error}.") from error
    if not rows:
        raise CropdocError(f"{path}: it holds no labelled text.")
    return rows


def _text(path: Path) -> str:
    content = file_bytes(path, MAX_FILE_BYTES)
    if content.startswith(b"PK\x03\x04"):
        raise UnreadableFile("it is a zip archive; unpack it and name the file of labels inside")
    return decode(content)


def _rows(text: str, source: str) -> Iterator[Row]:
    if _JSON.match(text):
        for record, place in json_records.records(text, source):
            yield from _reader(record, place)(record, place)
    elif yedda.has_marks(text) and (text.startswith(yedda.HEADING) or not columns.is_columns(text)):
        yield from yedda.read(text, source)
    else:
        yield from columns.read(text, source)


def _reader(record: Record, place: str) -> Callable[[Record, str], Iterator[Row]]:
    if isinstance(record.get("data"), dict):
        return label_studio.read
    if "annotation_id" in record or label_studio.regions(record):
        return label_studio.read_minimal
    if "spans" in record:
        return json_records.read
    if record.keys() & doccano.SPAN_KEYS:
        return doccano.read
    raise CropdocError(f'{place}: a row needs "text" and "spans", or Label Studio\'s or doccano\'s keys.')


def write_labels(rows: list[Row], path: Path, form: str) -> int:
    """Returns how many overlapping spans the format had no room for."""
    for row in rows if form != "jsonl" else []:
        if not all(span.fits(row.text) for span in row.spans):
            raise CropdocError(f"{row.place}: a span has bad offsets. `cropdoc labels check` lists them all.")
    with output_file(path, source="") as file:
        # JSON can hold half of an emoji, but only as an escape.
        file.writelines(text.encode(errors="backslashreplace") for text in _WRITERS[form](rows))
    return sum(len(row.spans) - len(_HOLDABLE[form](row.spans)) for row in rows) if form in _HOLDABLE else 0
