"""Keeps the indexes in step with the graph."""

import threading
from typing import NamedTuple

from actions.catalogue import Catalogue
from actions.diagnosis.consultation import Diagnostician
from actions.understanding.interpretation import Interpreter
from kg.database import on_one_revision
from kg.graph import Graph


class Knowledge(NamedTuple):
    """All from one revision of the graph. Its record ids mean other records in any other."""

    revision: object
    catalogue: Catalogue
    interpreter: Interpreter
    diagnostician: Diagnostician


class LiveKnowledge:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._latest: Knowledge | None = None
        # Turns, health checks and the explorer run on different threads.
        self._indexing = threading.Lock()

    def ready(self, revision: object) -> Knowledge | None:
        latest = self._latest
        return latest if latest and latest.revision == revision else None

    def current(self) -> Knowledge:
        """Indexes the graph first, if it has changed."""
        if knowledge := self.ready(self._graph.database.revision()):
            return knowledge
        with self._indexing:
            self._latest = on_one_revision(self._graph.database, self._indexed)
            return self._latest

    def _indexed(self, revision: object) -> Knowledge:
        if knowledge := self.ready(revision):
            return knowledge
        catalogue = Catalogue(self._graph)
        return Knowledge(revision, catalogue, Interpreter(catalogue), Diagnostician(catalogue))
