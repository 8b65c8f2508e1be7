"""The passages that an agronomist corrected, as examples for `cropdoc train`."""

from collections.abc import Iterator

from kg.graph import Graph
from kg.graph_writer import object_type
from kg.records import ACCEPTED, ADDED, REJECTED, Fact, Record
from kg.schema import NAME_TYPES, SECTIONS
from kg_builder.corrections import file_name
from kg_builder.output import json_line
from models.config import NO_RELATION

# Which of two overlapping spans is kept: an edit outranks the wording that it replaced.
_PRECEDENCE = [ADDED, ACCEPTED, REJECTED, ""]


def training_lines(graph: Graph) -> Iterator[str]:
    corrected = {file_name(correction.document) for correction in graph.corrections()}
    for document in graph.read_documents([d for d in graph.documents() if file_name(d.name) in corrected]):
        for record in document.records:
            for index, (section, text) in enumerate(record.passages):
                facts = [
                    f for f in record.facts if f.passage == index and text.startswith(f.object, f.offset)
                ]
                if any(fact.review for fact in facts):
                    row = {"text": text, "subject": record.source.subject, "section": SECTIONS[section]}
                    yield json_line({**row, "spans": _spans(record, facts)})


def _spans(record: Record, facts: list[Fact]) -> list[tuple[int, int, str, str]]:
    spans = []
    taken: set[tuple[bool, int]] = set()
    for fact in sorted(facts, key=lambda fact: (_PRECEDENCE.index(fact.review), -fact.confidence)):
        kind, end = object_type(record.source, fact.relation), fact.offset + len(fact.object)
        characters = {(kind in NAME_TYPES, position) for position in range(fact.offset, end)}
        if taken.isdisjoint(characters):
            taken |= characters
            spans.append((fact.offset, end, kind, NO_RELATION if fact.review == REJECTED else fact.relation))
    return sorted(spans)
