"""The way from a channel to the assistant, in this process."""

import asyncio
import json
from argparse import Namespace

import pytest

from actions.understanding.message import read_messages
from bot import reading_process, workers
from bot.errors import Busy
from bot.reading_process import ReadingProcess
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


@pytest.mark.parametrize("option", ["ssl_certificate", "auth_token", "jwt_secret", "enable_api", "cors"])
def test_rasas_own_options_for_access_are_refused_and_not_ignored(option):
    arguments = Namespace(**{"port": 5005, "enable_api": False, "cors": None, option: "given"})
    with pytest.raises(SystemExit, match="docs/"):
        _replacement("rasa.cli.run.run", arguments)


def test_the_reading_process_reads_as_this_one_does_and_its_death_loses_nothing(caplog, monkeypatch):
    texts, reader = (
        ["稻瘟病打什么药", "孩子误喝了农药", "\ud800", "", "两\n行", "长" * 30_000] * 5,
        ReadingProcess(),
    )
    expected = [json.dumps(vars(message)) for message in read_messages(texts)]

    async def read_all():
        return [json.dumps(vars(message)) for message in await asyncio.gather(*map(reader.read, texts))]

    async def converse():
        await reader.read("你好")
        with monkeypatch.context() as elsewhere:
            elsewhere.setattr(reading_process, "read_message", None)
            given_up, reading = asyncio.create_task(reader.read("你好")), asyncio.create_task(read_all())
            await asyncio.sleep(0)
            given_up.cancel()
            assert await reading == expected
        assert not caplog.messages
        reader.process.kill()
        assert await read_all() == await read_all() == expected

    reader.start()
    asyncio.run(converse())
    assert len(caplog.messages) == 1


def test_the_reading_process_ends_with_its_input():
    reader = ReadingProcess()
    reader.start()
    reader._unconnected.close()
    assert reader.process.wait(60) == 0
