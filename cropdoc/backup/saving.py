"""Makes a backup. It takes no lock, so no bot or build waits for it."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from cropdoc.backup.archive import QUESTIONS, Manifest, is_archive, write_archive
from cropdoc.backup.questions import copy_log
from kg.database import on_one_revision
from kg.errors import CropdocError
from kg.graph import Graph
from kg_builder.output import output_file

logger = logging.getLogger(__name__)


def back_up(graph: Graph, log: Path, path: Path | None) -> Manifest:
    """With no path, writes to standard output. A log that cannot be read is left out, with a warning."""
    if path and path.is_file() and path.stat().st_size and not is_archive(path):
        raise CropdocError(f"{path} exists and is not a cropdoc backup. Name another file to write.")
    with scratch_folder() as scratch:
        draft, log_copy = scratch / "backup.zip", scratch / QUESTIONS
        try:
            questions = copy_log(log, log_copy)
        except CropdocError as error:
            questions = 0
            logger.warning("Warning: the question log is left out of this backup. %s", error)

        def write_draft(_: object) -> Manifest:
            graph.check()
            documents = graph.read_documents(graph.documents())
            return write_archive(draft, documents, graph.corrections(), log_copy, questions)

        manifest = on_one_revision(graph.database, write_draft)
        with output_file(path, graph.database.address) as file, draft.open("rb") as whole:
            if path and Path(file.name).is_file():
                # As private as the log in it.
                Path(file.name).chmod(0o600)
            shutil.copyfileobj(whole, file)
    return manifest


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="cropdoc-") as folder:
            yield Path(folder)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise CropdocError(f"Cannot work in {gettempdir()} ({error}). Check its free space.") from error
