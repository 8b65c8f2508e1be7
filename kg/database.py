"""What the graph needs from a database."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from kg.cypher import FORMAT
from kg.errors import CropdocError

Rows = Sequence[Sequence[Any]]
# A label or an edge's type, and values in the schema's order. An edge's start with the keys of its ends.
TableRow = tuple[str, tuple[Any, ...]]
Result = TypeVar("Result")


class Update(NamedTuple):
    # The revision that it was worked out from, or None for a new graph, and the one that it makes.
    based_on: str | None
    revision: str
    # The ids of the documents to take out. All corrections go too.
    remove: list[str]
    # A node comes before its edges. An entry or a term may be one that the graph has.
    add: Iterable[TableRow]

    def check_base(self, database: "Database") -> None:
        stored = database.read(FORMAT, {})[0][1] if database.exists() else None
        if stored != self.based_on:
            raise CropdocError(f"Another build changed {database.address} meanwhile. Run this one again.")


class Database(Protocol):
    # Safe to show: it holds no password.
    address: str
    # Where a build keeps its lock and its unfinished work.
    workspace: Path

    def exists(self) -> bool: ...

    def revision(self) -> object:
        """A value that changes whenever the graph does. Later reads see that graph."""

    def read(self, query: str, parameters: dict[str, Any]) -> Rows: ...

    def write(self, update: Update) -> None:
        """Creates the graph if need be. Readers see all of the update or none, even if it is killed."""

    def tidy(self) -> None:
        """Clears what a killed `write` left."""

    def close(self) -> None: ...


def connect(address: str) -> Database:
    # Each driver takes a tenth of a second to import, so only the one in use is loaded.
    if "://" in address:
        from kg.neo4j_database import Neo4jDatabase

        return Neo4jDatabase(address)
    from kg.embedded_database import EmbeddedDatabase

    return EmbeddedDatabase(Path(address).expanduser())


def on_one_revision(database: Database, work: Callable[[object], Result]) -> Result:
    """Gives `work` the revision, and does it again if the graph changed between its reads."""
    while True:
        revision = database.revision()
        try:
            result = work(revision)
        except Exception:
            # Half of one revision and half of another can break anything.
            if database.revision() == revision:
                raise
        else:
            if database.revision() == revision:
                return result
