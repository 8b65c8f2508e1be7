"""What to reply to each kind of message: once, in time, and a page at a time."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

from actions.answer import Answer, say
from actions.replies import fixed
from bot.channels.wechat.envelope import WINDOW_SECONDS
from bot.channels.wechat.messages import Fields
from bot.channels.wechat.paging import NEXT_PAGE, pages
from bot.errors import Busy, StoreUnavailable
from bot.excuses import unless_emergency
from bot.locks import Retries
from bot.rate_limit import RateLimit
from bot.store import Store
from kg.folding import name_key

logger = logging.getLogger(__name__)
# WeChat waits five seconds, and the network needs some of them.
DEADLINE_SECONDS = 4.0
_MOST_KEPT = 10_000
_UNREAD_SECONDS = 60 * 60
_POLL_SECONDS = 0.05

NO_PHOTOS = "我看不了照片和视频，请用文字说说看到的样子。"
NO_VOICE = "我听不了语音。请打字，或者按输入法上的话筒，把话变成文字再发。"
ONLY_TEXT = "我只看得懂文字，请把问题打出来。"
STILL_LOOKING = f"还在查，请过一会儿回复“{NEXT_PAGE}”看结果。"
NO_MORE_PAGES = "后面没有了。可以回复上面的序号，或者接着问。"
TOO_MANY = "现在问得太多了，请过一分钟再问。如果有人农药中毒，请直接拨打120。"
_START_DIAGNOSIS = "帮我看看是什么病"
# These are the assistant's own words for more, except while there are pages to read.
_READ_ON = (NEXT_PAGE, "下一页", "继续", "更多")
# WeChat sends a sticker as one of these texts.
_STICKERS = ("【收到不支持的消息类型，暂无法显示】", "[Unsupported Message]")


class Chat:
    def __init__(
        self,
        channel: str,
        ask: Callable[[str, str], Awaitable[dict[str, Any]]],
        deadline: float = DEADLINE_SECONDS,
    ) -> None:
        """`ask` takes a user and a text to the assistant."""
        self._ask, self._deadline = ask, deadline
        self._limit = RateLimit(channel)
        # A reply is kept for as long as a copy of its request would be accepted.
        self._retries = Retries(f"{channel}-replies", deadline + 1, 2 * WINDOW_SECONDS, _MOST_KEPT)
        # For each user, the list of pages not yet read, or a ticket for an answer that is late.
        self._unread = Store(f"{channel}-pages", _UNREAD_SECONDS, _MOST_KEPT)
        self._late: set[asyncio.Task[None]] = set()

    async def reply(self, message: Fields) -> str:
        """Empty if there is nothing to say. A retry gets the first delivery's reply."""
        # By user, not by address: WeChat's servers send everyone's messages.
        if await self._limit.seconds_to_wait(message["FromUserName"]):
            return TOO_MANY
        names = ["MsgId"] if message.get("MsgId") else ["CreateTime", "Event", "EventKey", "Content"]
        key = repr([message.get(name, "") for name in ("FromUserName", *names)])
        reply: str = await self._retries.once(key, partial(self._first_reply, message))
        return reply

    async def _first_reply(self, message: Fields) -> str:
        user = message["FromUserName"]
        match message["MsgType"], message.get("Event", "").lower():
            case "text", _ if message.get("Content") not in _STICKERS:
                return await self._hear(user, message.get("Content", ""))
            case "voice", _:
                heard = message.get("Recognition", "").strip()
                return await self._hear(user, heard) if heard else NO_VOICE
            case "image" | "video" | "shortvideo", _:
                return await self._answer(user, _START_DIAGNOSIS, NO_PHOTOS)
            case "event", "subscribe" | "scan":
                return f"欢迎关注！{fixed.smalltalk('你好').text}"
            case "event", "click":
                return await self._hear(user, message.get("EventKey", ""))
            case "event", _:
                return ""
            case _:
                return ONLY_TEXT

    async def _hear(self, user: str, text: str) -> str:
        word = name_key(text)
        try:
            if word in _READ_ON and (page := await self._next_page(user)):
                return page
        except StoreUnavailable:
            return fixed.unavailable().text
        return NO_MORE_PAGES if word == NEXT_PAGE else await self._answer(user, text)

    async def _answer(self, user: str, text: str, lead: str = "") -> str:
        answering = asyncio.create_task(self._pages(user, text, lead))
        await asyncio.wait([answering], timeout=self._deadline)
        if answering.done():
            first, *rest = answering.result()
            await self._keep(user, rest)
            return first
        ticket = secrets.token_hex(8)
        await self._keep(user, ticket)
        keeping = asyncio.create_task(self._keep_late(user, ticket, answering))
        # The loop itself holds a task only weakly.
        self._late.add(keeping)
        keeping.add_done_callback(self._late.discard)
        return unless_emergency(text, Answer("declined", [say(STILL_LOOKING)])).text

    async def _pages(self, user: str, text: str, lead: str) -> list[str]:
        try:
            return pages(await self._ask(user, text), lead)
        except Busy:
            return [TOO_MANY]
        except Exception:
            logger.exception("A WeChat message could not be answered")
            return [unless_emergency(text, fixed.unavailable()).text]

    async def _keep(self, user: str, unread: list[str] | str) -> None:
        with suppress(StoreUnavailable):
            await (self._unread.set(user, unread) if unread else self._unread.delete(user))

    async def _keep_late(self, user: str, ticket: str, answering: Awaitable[list[str]]) -> None:
        texts = await answering
        with suppress(StoreUnavailable):
            # The user may have asked something else meanwhile.
            if await self._unread.get(user) == ticket:
                await self._keep(user, texts)

    async def _next_page(self, user: str) -> str:
        """Empty if there is none. A late answer may be on its way in another process."""
        deadline = time.monotonic() + self._deadline
        while isinstance(unread := await self._unread.get(user) or [""], str):
            if time.monotonic() > deadline:
                return STILL_LOOKING
            await asyncio.sleep(_POLL_SECONDS)
        await self._keep(user, unread[1:])
        return str(unread[0])
