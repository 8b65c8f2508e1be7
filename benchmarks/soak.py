"""Many interleaved conversations with `cropdoc serve` on loopback: no error, no mix-up, flat memory.

uv run --group benchmarks python -m benchmarks.soak GRAPH [--turns 100000] [--senders 20000]
"""

import asyncio
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

import aiohttp
import typer

from benchmarks.servers import Server, cropdoc_serving, use_cropdoc_once
from kg.graph import Graph

_OPENING = "{}有什么症状"
# None names a subject, so only the sender's own conversation can supply it.
_FOLLOW_UPS = ["怎么防治", "它危害哪些部位", "用什么药", "什么时候发生"]
_SUBJECTS = 200
_AT_ONCE = 32
_MOST_GROWTH = 0.05
# From a sender and a text to the subjects of the answer.
Ask = Callable[[str, str], Awaitable[list[str]]]


def _question(subject: str, turn: int) -> str:
    return _FOLLOW_UPS[(turn - 1) % len(_FOLLOW_UPS)] if turn else _OPENING.format(subject)


async def _is_plain(ask: Ask, name: str) -> bool:
    """Whether a sender on an idle server is never asked back about this subject."""
    return all([await ask(name, _question(name, turn)) == [name] for turn in range(1 + len(_FOLLOW_UPS))])


async def _take_turns(
    ask: Ask, senders: Iterator[tuple[int, str]], turn: int, outcomes: Counter[str]
) -> None:
    for sender, subject in senders:
        try:
            subjects = await ask(f"sender {sender}", _question(subject, turn))
        except (aiohttp.ClientError, asyncio.TimeoutError):
            subjects = []
        outcomes["right" if subjects == [subject] else "mixed up" if subjects else "failed"] += 1


async def soak(server: Server, names: list[str], senders: int, rounds: int) -> bool:
    timeout = aiohttp.ClientTimeout(30)
    async with aiohttp.ClientSession(
        f"http://127.0.0.1:{server.port}", raise_for_status=True, timeout=timeout
    ) as client:

        async def ask(sender: str, text: str) -> list[str]:
            async with client.post("/api/ask", json={"session": sender, "text": text}) as reply:
                return list((await reply.json())["subjects"])

        plain = [name for name in names if await _is_plain(ask, name)]
        if len(plain) < 2:
            sys.exit("The graph needs at least two entries to tell conversations apart.")
        subjects = random.Random(0).choices(plain, k=senders)
        print(
            f"{senders} senders, {len(plain)} subjects\n  turns  failed  mixed up  turns/s  CPU ms  memory MB"
        )
        outcomes: Counter[str] = Counter()
        memory = []
        # Everyone takes a turn before anyone takes their next, so all the conversations are open at once.
        for turn in range(rounds):
            start, used, waiting = time.perf_counter(), server.processor_seconds(), enumerate(subjects)
            await asyncio.gather(*(_take_turns(ask, waiting, turn, outcomes) for _ in range(_AT_ONCE)))
            memory.append(server.megabytes())
            print(
                f"{outcomes.total():7}{outcomes['failed']:8}{outcomes['mixed up']:10}"
                f"{senders / (time.perf_counter() - start):9.0f}"
                f"{1000 * (server.processor_seconds() - used) / senders:8.1f}{memory[-1]:11.0f}",
                flush=True,
            )
    growth = max(memory) / memory[0] - 1
    print(f"Once every conversation was open, memory grew by {growth:.1%}; {_MOST_GROWTH:.0%} is allowed.")
    return outcomes["right"] == outcomes.total() and growth <= _MOST_GROWTH


def main(graph: str, turns: int = 100_000, senders: int = 20_000) -> None:
    if not 0 < 2 * senders <= turns:
        raise typer.BadParameter("Each sender needs at least two turns.")
    graph = graph if "://" in graph else str(Path(graph).resolve())
    with Graph(graph) as opened:
        names = sorted({source.subject for source in opened.sources()})
    names = random.Random(0).sample(names, min(_SUBJECTS, senders // 10 + 2, len(names)))
    with tempfile.TemporaryDirectory() as home:
        use_cropdoc_once(graph, Path(home))
        with cropdoc_serving(graph) as server:
            if not asyncio.run(soak(server, names, senders, turns // senders)):
                sys.exit("The soak failed.")


if __name__ == "__main__":
    typer.run(main)
