"""Takes each channel's turns to the assistant: in order, in time, and on the record."""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from actions.answer import Conversation
from actions.replies.fixed import unavailable
from bot import metrics
from bot.action_client import check_action_server
from bot.assistant import AnswerJson, Assistant, with_id
from bot.errors import Busy, StoreUnavailable
from bot.excuses import unless_emergency
from bot.health import Health
from bot.locks import Locks
from bot.logs import turn_logger
from bot.question_log import QuestionLog, log_path, retention_days
from bot.store import Store, redis_url
from bot.tracker_store import MAX_CONVERSATIONS
from bot.workers import Worker
from kg.errors import GraphUnavailable

logger = logging.getLogger(__name__)
# Past this, another process may start the sender's next turn, which then overlooks this one.
_LEASE_SECONDS = 3


class Reception:
    def __init__(self, assistant: Assistant) -> None:
        self._assistant = assistant
        self._log = QuestionLog(log_path(), retention_days())
        self._log.check()
        self._conversations = Store("conversations", assistant.memory_seconds, MAX_CONVERSATIONS)
        self._locks = Locks("conversations", _LEASE_SECONDS)
        self.health = Health(_services(assistant))
        remote = self.health.checks.get("action server")
        self._turns = Worker("turns", remote) if remote else self.health.graph_reader("turns")
        metrics.TURNS_WAITING.set_function(lambda: self._turns.waiting)

    async def ask(self, channel: str, sender: str, text: str) -> AnswerJson:
        """Raises Busy. Each channel has its own senders, so none can speak as another channel's user."""
        start = time.perf_counter()
        try:
            with self._turns.place_in_line():
                answer = await self._turn(channel, f"{channel}:{sender}", text)
        except Busy:
            answer = await self._excuse(f"{channel}:{sender}", text)
            if answer["status"] != "emergency":
                metrics.TURNS.labels(channel, "busy").inc()
                raise
        self._log.record(channel, sender, text, answer)
        _observe(channel, answer, time.perf_counter() - start)
        return answer

    def rate(self, answer_id: str, helpful: bool) -> bool:
        """False if the log does not hold that answer, as when no log is kept."""
        return self._log.rate(answer_id, helpful)

    async def _turn(self, channel: str, user: str, text: str) -> AnswerJson:
        async with self._locks.held(user):
            try:
                slots = await self._conversations.get(user) or {}
                answer, slots = await self._turns.run(partial(self._assistant.reply, channel, text, slots))
                # An answer that is not remembered is not given: its numbered choices would pick older ones.
                await self._conversations.set(user, slots)
            except (GraphUnavailable, StoreUnavailable) as error:
                logger.error("%s", error)
                answer = await self._excuse(user, text)
            return answer

    async def _excuse(self, user: str, text: str) -> AnswerJson:
        excuse = unless_emergency(text, unavailable())
        if excuse.memory:
            # The next question may be about the poisoned person too.
            with suppress(StoreUnavailable):
                await self._conversations.set(user, Conversation().after(excuse).as_slots())
        return with_id(excuse.as_dict())


def _services(assistant: Assistant) -> dict[str, Callable[[], Awaitable[object]]]:
    services: dict[str, Callable[[], Awaitable[object]]] = {}
    if redis_url():
        # A write, because a Redis that is full or has become a replica still answers a ping.
        services["redis"] = partial(Store("health", seconds=1).set, "probe", True)
    if assistant.action_server:
        services["action server"] = partial(check_action_server, assistant.action_server)
    return services


def _observe(channel: str, answer: AnswerJson, seconds: float) -> None:
    status = answer["status"]
    if status == "declined" and answer["text"] == unavailable().text:
        status = "unavailable"
    metrics.TURNS.labels(channel, status).inc()
    metrics.TURN_SECONDS.labels(channel).observe(seconds)
    fields = {"channel": channel, "status": status, "kinds": answer["kinds"], "ms": round(1000 * seconds, 1)}
    turn_logger.info("turn", extra={"fields": fields})
