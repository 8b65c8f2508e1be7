"""The way from a channel to the assistant, in this process."""

import asyncio
import threading
from argparse import Namespace

import pytest

from actions.understanding.message import read_messages
from bot import workers
from bot.errors import Busy
from bot.reading_process import ReadingProcess
from bot.reading_queue import ReadingQueue
from cropdoc.rasa_plugin import _replacement


def test_an_emergency_is_answered_and_remembered_when_the_server_is_busy(sample_graph, monkeypatch):
    from bot.assistant import Assistant
    from bot.reception import Reception

    monkeypatch.setenv("CROPDOC_GRAPH", sample_graph)

    async def converse():
        reception = Reception(Assistant())
        await reception.ask("rest", "a", "番茄叶霉病有什么症状")
        with monkeypatch.context() as busy:
            busy.setattr(workers, "MAX_WAITING", 0)
            with pytest.raises(Busy):
                await reception.ask("rest", "b", "番茄叶霉病怎么治")
            first = await reception.ask("rest", "a", "孩子误喝了农药")
        return first, await reception.ask("rest", "a", "用什么药")

    assert [answer["status"] for answer in asyncio.run(converse())] == ["emergency", "emergency"]


def test_waiting_messages_are_read_together_and_each_gets_its_own_reading():
    groups, release = [], threading.Event()

    def read(messages):
        release.wait(20)
        groups.append(len(messages))
        return [100 // message for message in messages]

    async def ask():
        queue = ReadingQueue(read)
        waiting = [asyncio.create_task(queue.read(number)) for number in range(1, 21)]
        await asyncio.sleep(0)
        release.set()
        readings = await asyncio.gather(*waiting)
        with pytest.raises(ZeroDivisionError):
            await queue.read(0)
        return readings

    assert asyncio.run(ask()) == [100 // number for number in range(1, 21)]
    assert max(groups) == 3


@pytest.mark.parametrize("option", ["ssl_certificate", "auth_token", "jwt_secret", "enable_api", "cors"])
def test_rasas_own_options_for_access_are_refused_and_not_ignored(option):
    arguments = Namespace(**{"port": 5005, "enable_api": False, "cors": None, option: "given"})
    with pytest.raises(SystemExit, match="docs/"):
        _replacement("rasa.cli.run.run", arguments)


def test_the_reading_process_reads_as_this_one_does_and_its_death_loses_nothing(caplog):
    texts, reader = ["稻瘟病打什么药", "孩子误喝了农药", "\ud800", ""], ReadingProcess()
    reader.start()
    assert reader.read(texts) == read_messages(texts)
    assert not caplog.messages
    reader._process.kill()
    assert reader.read(texts) == reader.read(texts) == read_messages(texts)
    assert len(caplog.messages) == 1


def test_the_reading_process_ends_with_its_input():
    reader = ReadingProcess()
    reader.start()
    reader._process.communicate(timeout=60)
    assert reader._process.returncode == 0
