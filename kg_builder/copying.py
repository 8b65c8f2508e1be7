"""Moves a graph whole from one database to another."""

from collections.abc import Iterator

from kg.errors import CropdocError
from kg.graph import Graph
from kg.graph_writer import write
from kg.records import Document, DocumentInfo
from kg_builder.loading import revision_of
from kg_builder.workspace import exclusive


def copy_graph(source: Graph, target: Graph, replace: bool = False) -> list[DocumentInfo]:
    """Digests go too, so that a build into the copy extracts nothing again. Returns what was copied."""
    copied = source.check()
    if source.database.workspace == target.database.workspace:
        raise CropdocError(f"{source.database.address} and {target.database.address} are the same graph.")
    with exclusive(target.database):
        revision = revision_of(target)
        if revision and not replace:
            raise CropdocError(
                f"{target.database.address} already holds a graph. "
                "--replace discards it, with its corrections, and copies this one in its place."
            )
        outdated = [info.id for info in target.documents()] if revision else []
        documents = source.documents()

        def of_one_revision() -> Iterator[Document]:
            yield from source.read_documents(documents)
            if source.check() != copied:
                raise CropdocError(f"A build changed {source.database.address} meanwhile. Try again.")

        write(target.database, revision, outdated, of_one_revision(), source.corrections())
    return documents
