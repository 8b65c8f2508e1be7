"""A model's labels for the passages of documents, for a person to correct."""

import random
from collections.abc import Callable
from pathlib import Path

from kg.errors import CropdocError, UnreadableFile
from kg.schema import SECTIONS
from kg_builder.build import OnProgress
from kg_builder.entries import find_entries
from kg_builder.files import File, list_files
from kg_builder.items import Dropped, Entry
from kg_builder.labels.rows import Label, Row
from kg_builder.readers import file_content, read_items
from kg_builder.subjects import SubjectFinder
from models.alphabet import entry_context
from models.extractor import Extractor

_ROWS_AT_ONCE = 256


def passages(paths: list[Path], extractor: Extractor, on_failure: Callable[[str], None]) -> list[Row]:
    """One unlabelled row for each distinct passage that `build` would read."""
    finder = SubjectFinder(extractor)
    rows: dict[str, Row] = {}
    for file in list_files(paths):
        try:
            entries = _entries(file, finder)
        except UnreadableFile as error:
            on_failure(f"{file.name}: {error}")
            continue
        for entry in entries:
            # A manual or a table holds many entries, and each can go to a different split.
            document = file.name if len(entries) == 1 else f"{file.name}#{entry.subject}"
            for section, text in entry.passages:
                rows.setdefault(text, Row(text, [], entry.subject, SECTIONS[section], document))
    if not rows:
        raise CropdocError("None of the documents has a passage to label.")
    return list(rows.values())


def _entries(file: File, finder: SubjectFinder) -> list[Entry]:
    items = read_items(file_content(file.path), file.path.suffix, {})
    found = list(find_entries(items, file.path.stem, finder))
    if entries := [entry for entry in found if isinstance(entry, Entry) and entry.passages]:
        return entries
    raise UnreadableFile(next((f.reason for f in found if isinstance(f, Dropped)), "it holds no passages"))


def sampled(rows: list[Row], count: int, seed: int) -> list[Row]:
    chosen = random.Random(seed).sample(range(len(rows)), min(count, len(rows)))
    return [rows[index] for index in sorted(chosen)]


def label(rows: list[Row], extractor: Extractor, on_progress: OnProgress) -> None:
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        on_progress("labelling", first / len(rows))
        group = rows[first : first + _ROWS_AT_ONCE]
        readings = extractor.read([(row.text, entry_context(row.subject, row.section)) for row in group])
        for row, reading in zip(group, readings, strict=True):
            row.spans = [
                Label(span.start, span.end, span.type, span.relation, round(span.confidence, 4))
                for span in sorted(reading.spans)
            ]


def doubt(row: Row) -> float:
    """The mistakes that the model expects to have made, per character that a person must read."""
    return sum(1 - span.confidence for span in row.spans if span.confidence is not None) / len(row.text)
