"""A tool's arrows between spans, as relations to a subject."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from kg.errors import CropdocError
from kg_builder.labels.rows import Label, Row
from models.config import NO_RELATION

SpanId = str | int


class Link(NamedTuple):
    head: SpanId
    tail: SpanId
    relation: str | None


def rows_by_head(row: Row, spans: dict[SpanId, Label], links: list[Link]) -> Iterator[Row]:
    """One row for each name that arrows start from, and one for the subject that the row already has."""
    relations: dict[str, dict[Label, str | None]] = {row.subject: {}} if row.subject or not links else {}
    for link in links:
        if link.head not in spans or link.tail not in spans:
            raise CropdocError(f"{row.place}: a relation joins {link.head} and {link.tail}; one is no span.")
        head, tail = spans[link.head], spans[link.tail]
        drawn = relations.setdefault(row.text[head.start : head.end], {})
        if drawn.setdefault(tail, link.relation) != link.relation:
            row.remarks.append(f"a span is both {drawn[tail]} and {link.relation}; the first is kept")
    for subject, drawn in relations.items():
        unlinked = NO_RELATION if drawn else None
        related = [
            span._replace(relation=drawn.get(span, (subject == row.subject and span.relation) or unlinked))
            for span in row.spans
        ]
        yield replace(row, spans=related, subject=subject)
