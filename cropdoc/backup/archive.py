"""The backup's format: a zip file of JSON and SQLite, which depends on neither graph database."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from kg.errors import CropdocError
from kg.records import Correction, Document, DocumentInfo
from kg.schema import RELATIONS
from kg_builder.output import json_line
from kg_builder.record_json import records_as_json, records_from_json

# Raise it when a field of kg.records changes, since rows are stored by position.
FORMAT = 1
MANIFEST = "cropdoc-backup.json"
DOCUMENTS, CORRECTIONS, QUESTIONS = "documents.jsonl", "corrections.jsonl", "questions.sqlite"


class Manifest(NamedTuple):
    format: int
    made: str
    documents: int
    corrections: int
    questions: int

    def __str__(self) -> str:
        return f"{self.documents:,} documents, {self.corrections:,} corrections, {self.questions:,} questions"


def write_archive(
    path: Path, documents: Iterable[Document], corrections: list[Correction], log: Path, questions: int
) -> Manifest:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        rows = ([document.info, records_as_json(document.records)] for document in documents)
        counts = _write_lines(archive, DOCUMENTS, rows), _write_lines(archive, CORRECTIONS, corrections)
        if questions:
            archive.write(log, QUESTIONS)
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        manifest = Manifest(FORMAT, now, *counts, questions)
        archive.writestr(MANIFEST, json.dumps(manifest._asdict(), indent=1))
    return manifest


def is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


class Archive:
    def __init__(self, path: Path, name: str) -> None:
        """Reads all of it once, so that no fault shows first in the middle of a restore."""
        self._path = path
        try:
            with zipfile.ZipFile(path) as archive:
                stated = json.loads(archive.read(MANIFEST))
                if stated["format"] > FORMAT:
                    raise CropdocError(
                        f"{name} has format {stated['format']}, and this cropdoc reads up to {FORMAT}. "
                        "Upgrade cropdoc."
                    )
                self.manifest = Manifest(**stated)
                self.log = archive.read(QUESTIONS) if self.manifest.questions else b""
            self.corrections = [Correction(*row) for row in self._lines(CORRECTIONS)]
            _check_types(*self.corrections)
            counts = len({_checked(document).info.id for document in self.documents()}), len(self.corrections)
            if counts != (self.manifest.documents, self.manifest.corrections):
                raise ValueError("it does not hold what its manifest lists")
        except CropdocError:
            raise
        # zipfile passes on the errors of whichever decompressor a damaged header names.
        except Exception as error:
            raise CropdocError(
                f"{name} is damaged or is not a cropdoc backup ({error}). Nothing was changed."
            ) from error

    def documents(self) -> Iterator[Document]:
        for info, records in self._lines(DOCUMENTS):
            yield Document(DocumentInfo(*info), records_from_json(records))

    def _lines(self, member: str) -> Iterator[Any]:
        with zipfile.ZipFile(self._path) as archive, archive.open(member) as lines:
            yield from map(json.loads, lines)


def _write_lines(archive: zipfile.ZipFile, member: str, rows: Iterable[object]) -> int:
    count = 0
    with archive.open(member, "w", force_zip64=True) as lines:
        for row in rows:
            lines.write(json_line(row).encode())
            count += 1
    return count


def _checked(document: Document) -> Document:
    _check_types(document.info)
    for record in document.records:
        _check_types(record.source, *record.passages, *record.facts)
        if unknown := {fact.relation for fact in record.facts} - RELATIONS.keys():
            raise ValueError(f"{min(unknown)!r} is not a relation")
    return document


def _check_types(*rows: NamedTuple) -> None:
    for row in rows:
        if list(map(type, row)) != list(type(row).__annotations__.values()):
            raise ValueError(f"a {type(row).__name__} has the wrong fields")
