"""Neo4j 5, through the official driver."""

import hashlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from itertools import islice
from typing import Any
from urllib.parse import unquote, urlsplit

from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from kg import cypher
from kg import neo4j_generations as generations
from kg.background import in_background
from kg.database import Rows, Update
from kg.errors import CropdocError, GraphUnavailable
from kg.home import home_path

# WeChat gives a reply five seconds. A server has the first to answer a query, then the second for a ping.
_QUERY_SECONDS = 1.0
_CONNECT_SECONDS = 3.0
# Runs a query of a write, as a transaction of its own.
Step = Callable[..., Rows]


class Neo4jDatabase:
    # Neo4j holds a transaction in its heap, at a few KB a row.
    rows_at_once = 10_000

    def __init__(self, address: str) -> None:
        try:
            url = urlsplit(address)
            # With a bare / or # in the password, part of it would be taken for the host, and shown.
            if url.netloc.count("@") != address.count("@"):
                raise ValueError("put the password in CROPDOC_NEO4J_PASSWORD")
            self.address = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
            user = unquote(url.username or "") or os.environ.get("CROPDOC_NEO4J_USER", "neo4j")
            password = unquote(url.password or "") or os.environ.get("CROPDOC_NEO4J_PASSWORD")
            self._driver = GraphDatabase.driver(
                self.address,
                auth=(user, password) if password else None,
                connection_timeout=_CONNECT_SECONDS,
                connection_acquisition_timeout=_CONNECT_SECONDS,
                # A pooled connection may be to a server that has since restarted.
                liveness_check_timeout=0,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError) as error:
            raise CropdocError(f"A graph's address looks like bolt://127.0.0.1:7687: {error}") from error
        self.workspace = home_path() / f"neo4j-{hashlib.sha256(self.address.encode()).hexdigest()[:12]}.work"

    def exists(self) -> bool:
        return bool(self.read(cypher.FORMAT, {}))

    def revision(self) -> object:
        if rows := self.read(cypher.FORMAT, {}):
            return tuple(rows[0])
        raise GraphUnavailable(f"There is no graph at {self.address}. Make one with `cropdoc build`.")

    def read(self, query: str, parameters: dict[str, Any]) -> Rows:
        """A query may take long, but only while the server answers pings. The driver would wait minutes."""

        def fetch() -> Rows:
            with self._driver.session() as session:
                return session.run(generations.current_only(query), parameters).values()

        rows = in_background(fetch)
        with self._explained():
            while not wait([rows], _QUERY_SECONDS).done:
                self._driver.verify_connectivity()
            return rows.result()

    def write(self, update: Update) -> None:
        with self._explained(), self._driver.session() as session:
            for statement in generations.indexes():
                session.run(statement).consume()
        with self._steps() as step:
            update.check_base(self)
            self._sweep(step)
            [[generation]] = step(generations.BEGIN)
            rows = iter(update.add)
            while batch := list(islice(rows, self.rows_at_once)):
                for table in *cypher.NODES, *cypher.EDGES:
                    if values := [list(values) for name, values in batch if name == table]:
                        step(generations.insertion(table), rows=values, generation=generation)
            marks = {"format": cypher.FORMAT_VERSION, "revision": update.revision, "generation": generation}
            step(generations.PUBLISH, ids=update.remove, **marks)
            self._sweep(step)

    def tidy(self) -> None:
        if self.read(generations.HAS_HIDDEN, {}):
            with self._steps() as step:
                self._sweep(step)

    def _sweep(self, step: Step) -> None:
        for query in generations.sweep() if step(generations.HAS_HIDDEN) else []:
            step(query, step=self.rows_at_once)

    @contextmanager
    def _steps(self) -> Iterator[Step]:
        """Holds the server's lock on the graph, which builds on other computers respect too."""
        with self._explained(), self._driver.session() as holder, self._driver.session() as session:
            lock = holder.begin_transaction()
            lock.run(generations.LOCK).consume()

            def step(query: str, **parameters: Any) -> Rows:
                # Fails if the lock has been lost.
                lock.run("RETURN 1").consume()
                return session.run(query, parameters).values()

            yield step

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise GraphUnavailable(
                f"Neo4j at {self.address} refused the login. "
                "Set CROPDOC_NEO4J_USER and CROPDOC_NEO4J_PASSWORD."
            ) from error
        except (DriverError, Neo4jError, OSError) as error:
            reason = str(error).partition("\n")[0]
            if isinstance(error, Neo4jError) and "Memory" in (error.code or ""):
                reason = "it ran out of memory. Raise server.memory.heap.max_size."
            raise GraphUnavailable(f"Cannot use Neo4j at {self.address}: {reason}") from error
