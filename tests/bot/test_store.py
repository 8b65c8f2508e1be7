"""The store in both of its forms, and what is built on it."""

import asyncio
import time

import pytest

from bot.locks import Locks, Retries
from bot.rate_limit import RateLimit
from bot.redis_table import redis_link
from bot.store import Store
from kg.errors import CropdocError
from tests.support.redis_server import PASSWORD, RedisServer


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture
def in_redis(redis, monkeypatch):
    monkeypatch.setenv("CROPDOC_REDIS", redis.url)
    # Connections belong to one event loop, and each test has its own.
    redis_link.cache_clear()


@pytest.fixture(params=["memory", "redis"])
def either(request):
    if request.param == "redis":
        request.getfixturevalue("in_redis")


def test_values_are_kept_apart_and_expire(either):
    async def use():
        store, other, brief = Store("one", 60), Store("other", 60), Store("brief", 0.05)
        value = {"words": "稻\ud800", "choices": []}
        assert await store.set("\ud800", value, only_if_absent=True)
        assert not await store.set("\ud800", "later", only_if_absent=True)
        assert (await store.get("\ud800"), await other.get("\ud800")) == (value, None)
        await store.delete("\ud800")
        assert await store.get("\ud800") is None
        assert [await store.increment(key) for key in "aab"] == [1, 2, 1]
        await brief.set("value", 1), await brief.increment("count")
        await asyncio.sleep(0.1)
        assert (await brief.get("value"), await brief.increment("count")) == (None, 1)

    asyncio.run(use())


def test_memory_keeps_only_the_latest():
    async def use():
        store = Store("small", 60, most=2)
        for key in "abc":
            await store.set(key, key)
        return [await store.get(key) for key in "abc"]

    assert asyncio.run(use()) == [None, "b", "c"]


def test_a_lock_serves_in_order_and_holds_up_no_other_key(either):
    async def use():
        locks, events = Locks("order", 60), []

        async def hold(number):
            async with locks.held("user"), locks.held(f"other {number}"):
                events.append(number)
                await asyncio.sleep(0.001)
                events.append(number)

        await asyncio.gather(*map(hold, range(3)))
        return events

    assert asyncio.run(use()) == [0, 0, 1, 1, 2, 2]


def test_a_lock_that_is_never_released_holds_others_up_only_for_its_lease(in_redis):
    async def use():
        async with Locks("lease", 0.1).held("user"), Locks("lease", 0.1).held("user"):
            return True

    assert asyncio.run(asyncio.wait_for(use(), 30))


def test_retries_in_several_processes_share_one_attempt(in_redis):
    attempts = []

    async def attempt():
        attempts.append(1)
        await asyncio.sleep(0.05)
        return ""

    async def use():
        return await asyncio.gather(*(Retries("retries", 60, 60, 9).once("key", attempt) for _ in range(3)))

    assert asyncio.run(use()) == [""] * 3 and len(attempts) == 1


def test_a_rate_limit_lasts_to_the_end_of_the_minute(either, monkeypatch):
    monkeypatch.setenv("CROPDOC_RATE_LIMIT", "2")

    async def use():
        limit, waits = RateLimit("web"), []
        for now, client in (1, "a"), (2, "a"), (45.5, "a"), (46, "b"), (60, "a"):
            monkeypatch.setattr(time, "time", lambda now=now: now)
            waits.append(await limit.seconds_to_wait(client))
        return waits

    assert asyncio.run(use()) == [0, 0, 15, 0, 0]


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("redis://:wrong-{password}@127.0.0.1:{port}", "password"),
        ("redis://:{password}/x@127.0.0.1:{port}", "%2F"),
        ("redis://:{password}@127.0.0.1:{port}?colour=red", "colour"),
        ("http://:{password}@127.0.0.1:{port}", "must look like"),
        ("127.0.0.1:{port}", "must look like"),
    ],
)
def test_a_wrong_address_is_explained_without_the_password(redis, monkeypatch, url, advice):
    monkeypatch.setenv("CROPDOC_REDIS", url.format(password=PASSWORD, port=redis.port))
    with pytest.raises(CropdocError, match=advice) as refusal:
        Store("any", 1)
    assert PASSWORD not in str(refusal.value)
