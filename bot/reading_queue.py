"""Reads messages beside the turns, a few at a time when several are waiting."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

# A larger group would leave the turns with nothing to do while it is read.
_GROUP = 3
_THREAD = ThreadPoolExecutor(1, "nlu")


class ReadingQueue:
    def __init__(self, read: Callable[[list[Any]], list[Any]]) -> None:
        self._read = read
        self._waiting: deque[tuple[Any, Future[Any]]] = deque()

    async def read(self, message: Any) -> Any:
        if len(asyncio.all_tasks()) == 1:
            # With no other turn to get on with, two changes of thread would only add to the wait.
            return self._read([message])[0]
        result: Future[Any] = Future()
        self._waiting.append((message, result))
        _THREAD.submit(self._read_group)
        return await asyncio.wrap_future(result)

    def _read_group(self) -> None:
        group = [self._waiting.popleft() for _ in range(min(len(self._waiting), _GROUP))]
        group = [(message, result) for message, result in group if result.set_running_or_notify_cancel()]
        try:
            readings = self._read([message for message, _ in group]) if group else []
        except Exception as error:
            for _, result in group:
                result.set_exception(error)
        else:
            for (_, result), reading in zip(group, readings, strict=True):
                result.set_result(reading)
