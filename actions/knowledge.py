"""Keeps the indexes in step with the graph, without making anyone wait long for a large one."""

import logging
import threading
import time
from concurrent.futures import Future, wait
from typing import NamedTuple

from actions.background import in_background
from actions.catalogue import Catalogue
from actions.diagnosis.consultation import Diagnostician
from actions.understanding.interpretation import Interpreter
from kg.graph import Graph

logger = logging.getLogger(__name__)
# Most graphs are indexed within this time, so that what was just built is answered at once.
PATIENCE_SECONDS = 1.0


class Knowledge(NamedTuple):
    """All from one revision of the graph."""

    revision: object
    catalogue: Catalogue
    interpreter: Interpreter
    diagnostician: Diagnostician


class LiveKnowledge:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._latest: Knowledge | None = None
        self._loading: Future[Knowledge] | None = None
        self._deadline = 0.0
        # Turns, health checks and the explorer run on different threads.
        self._lock = threading.Lock()

    def current(self) -> Knowledge:
        """The graph as it is now or, while a large one is being indexed, as it last was."""
        revision = self._graph.database.revision()
        with self._lock:
            if self._loading and self._loading.done():
                if error := self._loading.exception():
                    logger.error("Indexing the graph again, after this failure: %s", error)
                else:
                    self._latest = self._loading.result()
                self._loading = None
            latest = self._latest
            if latest and latest.revision == revision:
                return latest
            if not self._loading:
                self._loading = in_background(self._load)
                self._deadline = time.monotonic() + PATIENCE_SECONDS
            loading, patience = self._loading, self._deadline - time.monotonic()
        return latest if latest and not wait([loading], patience).done else loading.result()

    def _load(self) -> Knowledge:
        # The revision is read first: if a build lands meanwhile, this is seen to be out of date.
        revision = self._graph.database.revision()
        catalogue = Catalogue(self._graph)
        return Knowledge(revision, catalogue, Interpreter(catalogue), Diagnostician(catalogue))
