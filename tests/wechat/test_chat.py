"""Pages, retries and the deadline, with an assistant that is as long-winded or slow as a test needs."""

import asyncio
import itertools
import time

import pytest

from actions.answer import Answer, say
from actions.replies.fixed import unavailable
from bot.channels.wechat.chat import NO_MORE_PAGES, STILL_LOOKING, TOO_MANY, Chat
from bot.channels.wechat.paging import NEXT_PAGE

_IDS = itertools.count()


def text(content, user="user"):
    return {"FromUserName": user, "MsgType": "text", "Content": content, "MsgId": str(next(_IDS))}


class Parrot:
    def __init__(self, pages=1):
        self.pages, self.heard, self.ready = pages, [], asyncio.Event()
        self.ready.set()

    async def ask(self, user, question):
        self.heard.append(question)
        await self.ready.wait()
        blocks = [say(f"{question}{page}" + "。" * 500) for page in range(1, self.pages + 1)]
        return Answer("answered", blocks).as_dict()


@pytest.mark.parametrize("word", [NEXT_PAGE, "下頁。", "下一页", "更多"])
def test_turning_pages_never_reaches_the_assistant(word):
    async def talk():
        parrot = Parrot(pages=3)
        chat, turn = Chat("wechat", parrot.ask), text(word)
        messages = [
            text("甲"),
            turn,
            turn,
            text(NEXT_PAGE, "another"),
            text(word),
            text(NEXT_PAGE),
            text("更多"),
        ]
        replies = [await chat.reply(message) for message in messages]
        starts = ["甲1", "甲2", "甲2", NO_MORE_PAGES, "甲3", NO_MORE_PAGES, "更多1"]
        assert [reply[: len(start)] for reply, start in zip(replies, starts, strict=True)] == starts
        assert parrot.heard == ["甲", "更多"]

    asyncio.run(talk())


def test_a_new_question_drops_the_unread_pages():
    async def talk():
        chat = Chat("wechat", Parrot(pages=2).ask)
        return [(await chat.reply(text(words)))[:2] for words in ("甲", "乙", NEXT_PAGE)]

    assert asyncio.run(talk()) == ["甲1", "乙1", "乙2"]


def test_a_retry_gets_the_reply_of_a_delivery_whose_connection_closed():
    async def talk():
        parrot = Parrot()
        chat, message = Chat("wechat", parrot.ask), text("甲")
        parrot.ready.clear()
        first = asyncio.create_task(chat.reply(message))
        while not parrot.heard:
            await asyncio.sleep(0)
        first.cancel()
        parrot.ready.set()
        assert (await chat.reply(message)).startswith("甲1")
        assert parrot.heard == ["甲"]

    asyncio.run(talk())


def test_an_event_is_known_by_its_sender_and_time():
    async def talk():
        parrot = Parrot()
        chat = Chat("wechat", parrot.ask)
        for user, second in ("a", "1"), ("a", "1"), ("b", "1"), ("a", "2"):
            click = {"MsgType": "event", "Event": "CLICK", "EventKey": user + second}
            await chat.reply(click | {"FromUserName": user, "CreateTime": second})
        return parrot.heard

    assert asyncio.run(talk()) == ["a1", "b1", "a2"]


def test_a_late_answer_waits_for_its_user_but_an_emergency_does_not_wait():
    async def talk():
        parrot = Parrot()
        chat = Chat("wechat", parrot.ask, deadline=0.2)
        parrot.ready.clear()
        assert await chat.reply(text("稻瘟病")) == await chat.reply(text(NEXT_PAGE)) == STILL_LOOKING
        assert "120" in await chat.reply(text("孩子误喝了农药", "another"))
        parrot.ready.set()
        assert (await chat.reply(text(NEXT_PAGE))).startswith("稻瘟病1")

    asyncio.run(talk())


def test_a_failed_turn_still_gets_a_reply():
    async def fail(user, question):
        raise RuntimeError

    assert asyncio.run(Chat("wechat", fail).reply(text("稻瘟病"))) == unavailable().text


def test_a_late_answer_does_not_replace_the_pages_of_a_later_question():
    async def talk():
        slow, quick = Parrot(), Parrot(pages=2)
        chat = Chat("wechat", lambda user, words: (slow if words == "甲" else quick).ask(user, words), 0.2)
        slow.ready.clear()
        assert await chat.reply(text("甲")) == STILL_LOOKING
        await chat.reply(text("乙"))
        slow.ready.set()
        await asyncio.sleep(0.05)
        assert (await chat.reply(text(NEXT_PAGE))).startswith("乙2")

    asyncio.run(talk())


def test_each_user_has_a_rate_limit_of_their_own(monkeypatch):
    monkeypatch.setenv("CROPDOC_RATE_LIMIT", "2")
    monkeypatch.setattr(time, "time", lambda: 30.0)

    async def talk():
        chat = Chat("wechat", Parrot().ask)
        return [await chat.reply(text("甲", user)) == TOO_MANY for user in "aaab"]

    assert asyncio.run(talk()) == [False, False, True, False]
