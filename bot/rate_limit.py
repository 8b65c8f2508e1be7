"""How many requests one client may make in a minute."""

import os
import re
import time

from bot import metrics
from bot.errors import StoreUnavailable
from bot.store import Store
from kg.errors import CropdocError

# A whole village may share one address. This is still a small part of what one process can answer.
DEFAULT_PER_MINUTE = 1200
_MINUTE = 60


def per_minute() -> int:
    setting = os.environ.get("CROPDOC_RATE_LIMIT", "").strip() or str(DEFAULT_PER_MINUTE)
    if not re.fullmatch("[0-9]{1,9}", setting):
        raise CropdocError(
            f"CROPDOC_RATE_LIMIT is {setting!r}. Give a number of requests a minute, or 0 for no limit."
        )
    return int(setting)


class RateLimit:
    def __init__(self, channel: str) -> None:
        self._channel, self._most = channel, per_minute()
        self._counts = Store(f"{channel}-rates", _MINUTE)

    async def seconds_to_wait(self, client: str) -> int:
        """Counts a request. 0 if it may go ahead."""
        minute, elapsed = divmod(int(time.time()), _MINUTE)
        try:
            if not self._most or await self._counts.increment(f"{minute} {client}") <= self._most:
                return 0
        except StoreUnavailable:
            # An emergency must still get through.
            return 0
        metrics.RATE_LIMITED.labels(self._channel).inc()
        return _MINUTE - elapsed
