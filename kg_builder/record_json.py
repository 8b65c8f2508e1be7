"""Records as JSON lists, for a build's workspace and for backups. Fields are stored by position."""

from typing import Any

from kg.records import Fact, Passage, Record, Source


def records_as_json(records: list[Record]) -> list[Any]:
    return [[record.source, record.passages, record.facts] for record in records]


def records_from_json(rows: list[Any]) -> list[Record]:
    return [
        Record(Source(*source), [Passage(*p) for p in passages], [Fact(*f) for f in facts])
        for source, passages, facts in rows
    ]
