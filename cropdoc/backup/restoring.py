"""Puts a backup into either database. What was there goes only once the backup is in place."""

import shutil
from pathlib import Path
from typing import BinaryIO

from bot.question_log import log_path, retention_days
from cropdoc.backup.archive import QUESTIONS, Archive, Manifest
from cropdoc.backup.questions import count_turns, merge_log
from cropdoc.backup.saving import scratch_folder
from kg.errors import CropdocError
from kg.graph import Graph
from kg.graph_writer import write
from kg_builder.loading import revision_of
from kg_builder.workspace import exclusive


def restore(file: BinaryIO, graph: Graph, replace: bool = False) -> Manifest:
    """Returns what was restored. Questions are only added, so the log keeps those asked since."""
    with scratch_folder() as scratch:
        # A pipe can be read only once.
        with (scratch / "backup.zip").open("wb") as copy:
            shutil.copyfileobj(file, copy)
        archive, saved_log = Archive(scratch / "backup.zip", file.name), scratch / QUESTIONS
        saved_log.write_bytes(archive.log)
        has_questions = retention_days() and count_turns(saved_log)
        if has_questions:
            # A log that cannot take them is reported before the graph changes.
            count_turns(log_path())
        _restore_graph(archive, graph, replace)
        try:
            added = merge_log(saved_log, log_path()) if has_questions else 0
        except (CropdocError, OSError) as error:
            raise CropdocError(f"The graph is restored, but not the questions. {error}") from error
    return archive.manifest._replace(questions=added)


def _restore_graph(archive: Archive, graph: Graph, replace: bool) -> None:
    with exclusive(graph.database):
        if graph.database.exists() and not replace:
            raise CropdocError(
                f"{graph.database.address} already holds a graph. "
                "--replace discards it, with its corrections, and restores the backup in its place."
            )
        if "://" in graph.database.address:
            revision = revision_of(graph)
            outdated = [info.id for info in graph.documents()] if revision else []
            write(graph.database, revision, outdated, archive.documents(), archive.corrections)
        else:
            _restore_file(archive, graph)


def _restore_file(archive: Archive, graph: Graph) -> None:
    """The old file is never opened, since its being damaged is a common reason to restore."""
    path, draft = Path(graph.database.address).resolve(), graph.database.workspace / "restored" / "graph"
    shutil.rmtree(draft.parent, ignore_errors=True)
    try:
        with Graph(str(draft)) as fresh:
            write(fresh.database, None, [], archive.documents(), archive.corrections)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        shutil.rmtree(draft.parent, ignore_errors=True)
