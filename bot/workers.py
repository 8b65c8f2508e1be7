"""Reading the graph blocks, so it is done on other threads and the server stays free to reply."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from bot.errors import Busy
from kg.errors import GraphUnavailable

T = TypeVar("T")
MAX_WAITING = 1000
LONGEST_WAIT_SECONDS = 15
_PATIENCE_SECONDS = 1


class Worker:
    """Waits for work that is slow, as after a rebuild, but not for work whose database has gone."""

    def __init__(self, name: str, is_answering: Callable[[], Awaitable[bool]]) -> None:
        self._loop, self._is_answering = asyncio.new_event_loop(), is_answering
        # As a daemon, it does not keep the process from ending when a database hangs.
        threading.Thread(target=self._loop.run_forever, name=name, daemon=True).start()
        self._overdue: asyncio.Future[Any] | None = None
        self.waiting = 0

    @property
    def is_stuck(self) -> bool:
        return self._overdue is not None and not self._overdue.done()

    @contextmanager
    def place_in_line(self) -> Iterator[None]:
        if self.waiting >= MAX_WAITING:
            raise Busy("The server is busy. Try again in a moment.")
        self.waiting += 1
        try:
            yield
        finally:
            self.waiting -= 1

    async def run(self, work: Callable[[], Awaitable[T]]) -> T:
        if self.is_stuck:
            raise GraphUnavailable("The graph is still not answering.")
        is_wanted = True

        async def unless_abandoned() -> Any:
            return await work() if is_wanted else None

        job: asyncio.Future[T] = asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(unless_abandoned(), self._loop)
        )
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        try:
            while not (await asyncio.wait([job], timeout=_PATIENCE_SECONDS))[0]:
                is_hopeless = time.monotonic() > deadline or not await self._is_answering()
                if is_hopeless and not job.done():
                    self._overdue = job
                    raise GraphUnavailable("The graph did not answer in time.")
            return job.result()
        finally:
            is_wanted = False

    async def call(self, function: Callable[[], T]) -> T:
        async def work() -> T:
            return function()

        with self.place_in_line():
            return await self.run(work)
