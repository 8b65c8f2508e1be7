"""Times `cropdoc serve` beside a stock Rasa bot, over the REST channel on loopback.

uv run --group benchmarks python -m benchmarks.assistant QUESTIONS.jsonl GRAPH

Latency and throughput each get a newly started bot, which hears no question twice. Throughput is then
measured again, with the entries in memory as on a server that has run a while. No answer is ever stored.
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

_SENDERS = 16
_EARLY_TURN, _LATE_TURN = 5, 500
_PAIRS = 30
_RATE = f"turns/s, {_SENDERS} senders"
_WARM_ROUNDS = 3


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


def measure(start: Callable[[], AbstractContextManager[Server]], questions: list[str]) -> dict[str, float]:
    with start() as server:
        figures = one_at_a_time(server, questions)
    with start() as server:
        figures |= asyncio.run(all_at_once(server, questions))
        # New senders each time, since the stock bot slows as a conversation grows.
        warm = [asyncio.run(all_at_once(server, questions, f"warm{n}-"))[_RATE] for n in range(_WARM_ROUNDS)]
    return figures | {"turns/s, once warm": statistics.median(warm)}


def main(
    questions: Path,
    graph: str,
    most: Annotated[int | None, typer.Option(min=2, help="Use only this many questions.")] = None,
    with_stock: Annotated[bool, typer.Option("--stock/--no-stock", help="It takes minutes.")] = True,
) -> None:
    lines = questions.read_bytes().splitlines()
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in lines))[:most]
    with tempfile.TemporaryDirectory() as folder:
        stock = measure(stock_bot.trained(Path(folder)), texts) if with_stock else {}
        use_cropdoc_once(graph, Path(folder, "home"))
        ours = measure(partial(cropdoc_serving, graph), texts)
        with cropdoc_serving(graph) as server:
            early, late = early_and_late(server, texts)
    ours |= {f"ms at turn {_EARLY_TURN}": early, f"ms at turn {_LATE_TURN}": late}
    print(f"{'':22}{'cropdoc':>9}{'stock':>9}{'ratio':>8}")
    for name, value in ours.items():
        compared = ""
        if name in stock:
            ratio = value / stock[name] if name.startswith("turns") else stock[name] / value
            compared = f"{stock[name]:9.1f}{ratio:7.1f}x"
        print(f"{name:22}{value:9.1f}{compared}")


if __name__ == "__main__":
    typer.run(main)
