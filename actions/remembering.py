"""A cache for one object's method that goes when the object does."""

from collections.abc import Callable
from functools import lru_cache, partial
from types import MethodType
from typing import TypeVar, cast
from weakref import proxy

T = TypeVar("T")


def remembered(method: Callable[..., T], most: int) -> Callable[..., T]:
    """Holding its object would make a cycle, and a server's collector never looks at its first indexes."""
    bound = cast(MethodType, method)
    return lru_cache(most)(partial(bound.__func__, proxy(bound.__self__)))
