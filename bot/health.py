"""Whether the graph, Redis and the action server are there, said quickly even when they hang."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from actions.doctor import doctor
from bot import metrics
from bot.workers import Worker
from kg.background import in_background

logger = logging.getLogger(__name__)
_PROBE_SECONDS = 2


class Probe:
    """Callers share the attempt that is under way, so a service that hangs holds only one."""

    def __init__(self, name: str, attempt: Callable[[], Awaitable[object]]) -> None:
        self._name, self._attempt = name, attempt
        self._latest: asyncio.Task[bool] | None = None
        self._deadline = 0.0

    async def passes(self, if_late: bool = False) -> bool:
        if not self._latest or self._latest.done():
            self._latest = asyncio.create_task(self._tried())
            self._deadline = time.monotonic() + _PROBE_SECONDS
        attempt = self._latest
        await asyncio.wait([attempt], timeout=max(0, self._deadline - time.monotonic()))
        return attempt.result() if attempt.done() else if_late

    async def _tried(self) -> bool:
        try:
            await self._attempt()
        except Exception as error:
            logger.error("The %s check failed: %s", self._name, str(error) or type(error).__name__)
            return False
        return True


class Health:
    def __init__(self, others: dict[str, Callable[[], Awaitable[object]]]) -> None:
        """`others` has, for each service besides the graph, a call that fails when it is away."""
        catalogue = doctor().catalogue()
        database, self.entries = catalogue.graph.database, len(catalogue.by_subject)
        self._database_probe = Probe("graph", lambda: asyncio.wrap_future(in_background(database.revision)))
        self._catalogue_probe = Probe("graph", lambda: asyncio.wrap_future(in_background(self._load)))
        self.checks: dict[str, Callable[[], Awaitable[bool]]] = {"graph": self._is_graph_readable}
        self.checks |= {service: Probe(service, attempt).passes for service, attempt in others.items()}
        self._readers: list[Worker] = []

    def graph_reader(self, name: str) -> Worker:
        """While it is stuck, as on a connection that died unnoticed, the graph counts as away."""
        self._readers.append(Worker(name, self._database_probe.passes))
        return self._readers[-1]

    async def away(self) -> list[str]:
        passed = await asyncio.gather(*(check() for check in self.checks.values()))
        for service, is_up in zip(self.checks, passed, strict=True):
            metrics.SERVICE_UP.labels(service).set(is_up)
        return [service for service, is_up in zip(self.checks, passed, strict=True) if not is_up]

    async def _is_graph_readable(self) -> bool:
        return (
            await self._database_probe.passes()
            # A large graph takes a while to load after a rebuild, and that is no fault.
            and await self._catalogue_probe.passes(if_late=True)
            and not any(reader.is_stuck for reader in self._readers)
        )

    def _load(self) -> None:
        self.entries = len(doctor().catalogue().by_subject)
