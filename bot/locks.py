"""One at a time, and only once, across all the processes that share a store."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from bot.errors import StoreUnavailable
from bot.store import Store, redis_url

_POLL_SECONDS = 0.005


class Locks:
    """Other processes respect a lock for `lease` seconds, so one that dies holds nobody up for longer."""

    def __init__(self, name: str, lease: float) -> None:
        self._lease = lease
        self._leases = Store(f"{name}-locks", lease) if redis_url() else None
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def held(self, key: str) -> AsyncIterator[None]:
        async with self._queues.setdefault(key, asyncio.Lock()):
            expires = await self._take(key)
            try:
                yield
            finally:
                # An expired lease may be another process's by now.
                if self._leases and time.monotonic() < expires:
                    with suppress(StoreUnavailable):
                        await self._leases.delete(key)

    async def _take(self, key: str) -> float:
        """When the lease ends. Without the store there is none, and nothing shared to protect."""
        with suppress(StoreUnavailable):
            while self._leases:
                expires = time.monotonic() + self._lease
                if await self._leases.set(key, True, only_if_absent=True):
                    return expires
                await asyncio.sleep(_POLL_SECONDS)
        return 0


class Retries:
    """A retry gets the first attempt's result, whether that has finished or not."""

    def __init__(self, name: str, longest_attempt: float, kept_seconds: float, most: int) -> None:
        self._locks = Locks(name, longest_attempt)
        self._results = Store(name, kept_seconds, most)

    async def once(self, key: str, attempt: Callable[[], Awaitable[Any]]) -> Any:
        # Sanic cancels a handler whose connection drops, and the retry will need this result.
        return await asyncio.shield(self._once(key, attempt))

    async def _once(self, key: str, attempt: Callable[[], Awaitable[Any]]) -> Any:
        async with self._locks.held(key):
            with suppress(StoreUnavailable):
                if (kept := await self._results.get(key)) is not None:
                    return kept
            result = await attempt()
            with suppress(StoreUnavailable):
                await self._results.set(key, result)
            return result
