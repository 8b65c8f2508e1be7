"""What the server remembers between requests: in its own memory, or in Redis for several to share."""

import hashlib
import json
import os
import zlib
from typing import Any, Protocol

from cachetools import TTLCache

# Part of every key in Redis, so that releases which store different things never read each other's.
FORMAT = 1


class Table(Protocol):
    """Values that expire. Any call may raise StoreUnavailable."""

    async def get(self, key: str) -> bytes | None: ...

    async def set(self, key: str, value: bytes, only_if_absent: bool) -> bool: ...

    async def delete(self, key: str) -> None: ...

    async def increment(self, key: str) -> int: ...


class MemoryTable:
    def __init__(self, seconds: float, most: int) -> None:
        self._values: TTLCache[str, bytes] = TTLCache(most, seconds)

    async def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    async def set(self, key: str, value: bytes, only_if_absent: bool) -> bool:
        if only_if_absent and key in self._values:
            return False
        self._values[key] = value
        return True

    async def delete(self, key: str) -> None:
        self._values.pop(key, None)

    async def increment(self, key: str) -> int:
        count = int(self._values.get(key, b"0")) + 1
        self._values[key] = b"%d" % count
        return count


class Store:
    """JSON values, each kept for `seconds`. In memory, only the latest `most` are kept."""

    def __init__(self, name: str, seconds: float, most: int = 10_000) -> None:
        self._table: Table = MemoryTable(seconds, most)
        if url := redis_url():
            from bot.redis_table import RedisTable, redis_link

            self._table = RedisTable(redis_link(url), f"cropdoc:{FORMAT}:{name}:", seconds)

    async def get(self, key: str) -> Any:
        """None if there is no value."""
        packed = await self._table.get(_digest(key))
        return packed and json.loads(zlib.decompress(packed))

    async def set(self, key: str, value: Any, only_if_absent: bool = False) -> bool:
        # A conversation repeats itself, and packs into a quarter of its size.
        packed = zlib.compress(json.dumps(value).encode(), 1)
        return await self._table.set(_digest(key), packed, only_if_absent)

    async def delete(self, key: str) -> None:
        await self._table.delete(_digest(key))

    async def increment(self, key: str) -> int:
        return await self._table.increment(_digest(key))


def redis_url() -> str:
    return os.environ.get("CROPDOC_REDIS", "").strip()


def _digest(key: str) -> str:
    """Keys hold sessions and WeChat ids, which whoever can list them must not learn."""
    return hashlib.blake2b(key.encode(errors="surrogatepass"), digest_size=16).hexdigest()
