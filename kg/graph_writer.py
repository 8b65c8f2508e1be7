"""Changes the graph a whole document at a time or more, by turning documents into rows."""

import uuid
from collections.abc import Iterable, Iterator

from kg.cypher import SHARED_NODES, term_id
from kg.database import Database, TableRow, Update
from kg.records import REJECTED, Correction, Document, Record, Source
from kg.schema import RELATIONS


def write(
    database: Database,
    based_on: str | None,
    remove: list[str],
    add: Iterable[Document],
    corrections: list[Correction],
) -> None:
    """Takes out the documents whose ids are in `remove`, adds `add` and sets the corrections.

    `based_on` is the revision that the changes were worked out from, or None for a new graph.
    """
    database.write(Update(based_on, uuid.uuid4().hex, remove, _shared_once(_rows(add, corrections))))


def object_type(source: Source, relation: str) -> str:
    """An alias or a look-alike has its subject's type."""
    types = RELATIONS[relation]
    return source.type if source.type in types else types[0]


def _rows(documents: Iterable[Document], corrections: list[Correction]) -> Iterator[TableRow]:
    for position, correction in enumerate(corrections):
        yield "CropdocCorrection", (f"{position:08}", *correction)
    for document in documents:
        yield "CropdocDocument", document.info
        for record in document.records:
            yield from _record_rows(record, document.info.id)


def _record_rows(record: Record, document_id: str) -> Iterator[TableRow]:
    source = record.source
    yield "CropdocEntry", (source.entry,)
    yield "CropdocRecord", (*source, document_id)
    yield "HAS_RECORD", (source.entry, source.id)
    for position, passage in enumerate(record.passages):
        key = f"{source.id}/{position}"
        yield "CropdocPassage", (key, *passage, position, document_id)
        yield "HAS_PASSAGE", (source.id, key)
    for fact in record.facts:
        term = _term(object_type(source, fact.relation), fact.standard)
        edge = "REJECTED" if fact.review == REJECTED else fact.relation.upper()
        yield "CropdocTerm", term
        yield edge, (source.entry, term[0], *fact, source.id, document_id)
        if fact.part and edge == "SYMPTOM":
            part = _term("Part", fact.part)
            yield "CropdocTerm", part
            yield "SHOWS", (part[0], term[0], source.entry, document_id)


def _term(kind: str, name: str) -> tuple[str, str, str]:
    return term_id(kind, name), kind, name


def _shared_once(rows: Iterator[TableRow]) -> Iterator[TableRow]:
    seen: dict[str, set[str]] = {label: set() for label in SHARED_NODES}
    for table, values in rows:
        if table in seen:
            if values[0] in seen[table]:
                continue
            seen[table].add(values[0])
        yield table, values
