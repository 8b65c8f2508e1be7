"""The store's Redis form."""

import asyncio
import logging
import time
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import redis
import redis.asyncio

from bot.errors import StoreUnavailable
from kg.errors import CropdocError

logger = logging.getLogger(__name__)
_TIMEOUTS = {"socket_timeout": 2, "socket_connect_timeout": 2}
# A turn makes several calls, and only the first should have to wait for a Redis that hangs.
_REST_SECONDS = 1
_MOST_CONNECTIONS = 16


class RedisLink:
    """The process's connections, for the server's event loop alone. No message shows the password."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            # With a bare / or # in the password, the start of it would be taken for the host.
            if not parts.hostname or parts.netloc.count("@") != url.count("@"):
                raise ValueError
            self._client: Any = redis.asyncio.from_url(url, **_TIMEOUTS)
        except ValueError:
            raise CropdocError(
                "CROPDOC_REDIS must look like redis://:PASSWORD@127.0.0.1:6379/0. "
                "In the password, write / as %2F, # as %23 and ? as %3F."
            ) from None
        self._name = f"Redis at {parts.netloc.rpartition('@')[2]}"
        self._connections = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._resting_until = 0.0
        try:
            with redis.from_url(url, **_TIMEOUTS) as client:
                client.ping()
        # An unknown option in the address is a TypeError.
        except (redis.RedisError, TypeError) as error:
            raise CropdocError(
                f"Cannot use {self._name} ({error}). Start it, or check CROPDOC_REDIS and its password."
            ) from error

    async def call(self, *command: str | bytes | int) -> Any:
        async with self._connections:
            if time.monotonic() < self._resting_until:
                raise StoreUnavailable(f"Cannot use {self._name}.")
            try:
                return await self._client.execute_command(*command)
            except redis.RedisError as error:
                self._resting_until = time.monotonic() + _REST_SECONDS
                logger.error("Cannot use %s: %s", self._name, error)
                raise StoreUnavailable(f"Cannot use {self._name}.") from error


@cache
def redis_link(url: str) -> RedisLink:
    return RedisLink(url)


class RedisTable:
    # As one step, so that no count is left without an expiry.
    _INCREMENT = "local n = redis.call('INCR', KEYS[1]); redis.call('PEXPIRE', KEYS[1], ARGV[1]); return n"

    def __init__(self, link: RedisLink, prefix: str, seconds: float) -> None:
        self._call, self._prefix, self._milliseconds = link.call, prefix, round(1000 * seconds)

    async def get(self, key: str) -> bytes | None:
        value: bytes | None = await self._call("GET", self._prefix + key)
        return value

    async def set(self, key: str, value: bytes, only_if_absent: bool) -> bool:
        condition = ["NX"] if only_if_absent else []
        return bool(await self._call("SET", self._prefix + key, value, "PX", self._milliseconds, *condition))

    async def delete(self, key: str) -> None:
        await self._call("DEL", self._prefix + key)

    async def increment(self, key: str) -> int:
        return int(await self._call("EVAL", self._INCREMENT, 1, self._prefix + key, self._milliseconds))
