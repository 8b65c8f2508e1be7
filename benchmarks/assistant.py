"""Times `cropdoc serve` beside a stock Rasa bot, over the REST channel on loopback.

uv run --group benchmarks python -m benchmarks.assistant QUESTIONS.jsonl GRAPH

Latency and throughput each get a newly started bot, which hears no question twice. Throughput is then
measured again, with the entries in memory as on a server that has run a while. No answer is ever stored.
The bots take turns, so that a slow spell of the machine hits both, and each figure is the rounds' median.
"""

import asyncio
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import aiohttp
import typer

from benchmarks import stock_bot
from benchmarks.servers import REST, Server, cropdoc_serving, milliseconds, use_cropdoc_once

Start = Callable[[], AbstractContextManager[Server]]
_SENDERS = 16
_EARLY_TURN, _LATE_TURN = 5, 500
_PAIRS = 30
_RATE = f"turns/s, {_SENDERS} senders"


def one_at_a_time(server: Server, questions: list[str]) -> dict[str, float]:
    times = [milliseconds(server.say, f"new{number}", text) for number, text in enumerate(questions)]
    return {
        "start-up s": server.start_up_seconds,
        "median ms": statistics.median(times),
        "p95 ms": statistics.quantiles(times, n=20)[-1],
    }


async def all_at_once(server: Server, questions: list[str], group: str = "busy") -> dict[str, float]:
    async with aiohttp.ClientSession(f"http://127.0.0.1:{server.port}", raise_for_status=True) as client:

        async def converse(number: int) -> None:
            for text in questions[number::_SENDERS]:
                async with client.post(REST, json={"sender": f"{group}{number}", "message": text}) as reply:
                    await reply.read()

        start, used = time.perf_counter(), server.processor_seconds()
        await asyncio.gather(*map(converse, range(_SENDERS)))
    return {
        _RATE: len(questions) / (time.perf_counter() - start),
        "processor ms a turn": 1000 * (server.processor_seconds() - used) / len(questions),
        "memory MB": server.megabytes(),
    }


def early_and_late(server: Server, questions: list[str]) -> tuple[float, float]:
    """A fair comparison needs the same questions on both sides, so here they do repeat."""
    for text in islice(cycle(questions), _LATE_TURN - 1):
        server.say("long", text)
    early, late = [], []
    for number, text in enumerate(questions[:_PAIRS]):
        for _ in range(_EARLY_TURN - 1):
            server.say(f"short{number}", text)
        early.append(milliseconds(server.say, f"short{number}", text))
        late.append(milliseconds(server.say, "long", text))
    return statistics.median(early), statistics.median(late)


def measure(start: Start, questions: list[str]) -> dict[str, float]:
    with start() as server:
        figures = one_at_a_time(server, questions)
    with start() as server:
        figures |= asyncio.run(all_at_once(server, questions))
        # New senders, since the stock bot slows as a conversation grows.
        return figures | {"turns/s, once warm": asyncio.run(all_at_once(server, questions, "warm"))[_RATE]}


def medians(rounds: list[dict[str, float]]) -> dict[str, float]:
    return {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}


def main(
    questions: Path,
    graph: str,
    most: Annotated[int | None, typer.Option(min=2, help="Use only this many questions.")] = None,
    with_stock: Annotated[bool, typer.Option("--stock/--no-stock", help="It takes minutes.")] = True,
    rounds: Annotated[int, typer.Option(min=1)] = 3,
) -> None:
    lines = questions.read_bytes().splitlines()
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in lines))[:most]
    with tempfile.TemporaryDirectory() as folder:
        bots: list[Start] = [partial(cropdoc_serving, graph)]
        bots += [stock_bot.trained(Path(folder))] if with_stock else []
        use_cropdoc_once(graph, Path(folder, "home"))
        measured = [[measure(start, texts) for start in bots] for _ in range(rounds)]
        with cropdoc_serving(graph) as server:
            early, late = early_and_late(server, texts)
    ours = medians([each[0] for each in measured])
    stock = medians([each[1] for each in measured]) if with_stock else {}
    ours |= {f"ms at turn {_EARLY_TURN}": early, f"ms at turn {_LATE_TURN}": late}
    print(f"{'':22}{'cropdoc':>9}{'stock':>9}{'ratio':>8}")
    for name, value in ours.items():
        compared = ""
        if name in stock:
            ratio = value / stock[name] if name.startswith("turns") else stock[name] / value
            compared = f"{stock[name]:9.1f}{ratio:7.1f}x"
        print(f"{name:22}{value:9.1f}{compared}")
    print("turns/s by round:", *("/".join(f"{bot[_RATE]:.0f}" for bot in each) for each in measured))


if __name__ == "__main__":
    typer.run(main)
