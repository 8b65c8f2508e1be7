"""Batches of like length, prepared one step ahead of their use."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, pairwise
from typing import TypeVar

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")


def by_length(items: Sequence[Item], sizes: Sequence[int], tokens: int) -> list[list[Item]]:
    """Cuts sorted items into batches that, once padded, hold at most `tokens`."""
    batches: list[list[Item]] = []
    longest = 0
    for item, size in zip(items, sizes, strict=True):
        longest = max(longest, size)
        if not batches or (len(batches[-1]) + 1) * longest > tokens:
            batches.append([])
            longest = size
        batches[-1].append(item)
    return batches


def prefetched(prepare: Callable[[Item], Prepared], items: Sequence[Item]) -> Iterator[Prepared]:
    """Prepares the next item on another thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        futures = (pool.submit(prepare, item) for item in items)
        for current, _ in pairwise(chain(futures, [None])):
            assert current
            yield current.result()
