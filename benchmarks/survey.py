"""Times each question kind, channel, explorer call and command, on each graph given.

uv run --group benchmarks python -m benchmarks.survey GRAPH [GRAPH...]

The questions are made from the graph's own entries, drawn at random, so few are answered from memory.
"""

import os
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

import typer

from actions.catalogue import Catalogue
from actions.diagnosis.vocabulary import descriptions
from actions.replies.entries import ask_about
from benchmarks.servers import CROPDOC, Server, cropdoc_serving, milliseconds, use_cropdoc_once
from bot.channels.wechat.account import Account
from bot.channels.wechat.player import Player
from cropdoc.cli import app
from kg.graph import Graph
from kg.schema import ENTRY_KINDS

# What was timed, and each of its times in milliseconds.
Timings = Iterator[tuple[str, list[float]]]
_WECHAT_TOKEN = "benchmark"


class Survey:
    def __init__(self, server: Server, catalogue: Catalogue, size: int) -> None:
        self._server, self._catalogue = server, catalogue
        self._draw = partial(random.Random(0).choices, k=size)
        self._subjects = sorted(catalogue.by_subject)

    def kinds(self) -> Timings:
        crops, pesticides = self._catalogue.crops, sorted(self._catalogue.subjects_by_pesticide)
        described = [example for example in descriptions() if example.crop in crops]
        questions = {kind: self._questions(kind) for kind in ENTRY_KINDS} | {
            "a misspelt name": [f"{name[:-2]}{name[-1]}怎么防治" for name in self._draw(self._subjects)],
            "list": [f"{crop}叶片上有哪些病" for crop in self._draw(crops)],
            "pesticide_targets": [f"{name}治什么" for name in self._draw(pesticides)],
            "pesticide_status": [f"{name}还能用吗" for name in self._draw(pesticides)],
            "diagnose": [f"{example.crop}，{example.text}" for example in self._draw(described)],
            "emergency": [f"孩子误喝了农药{name}" for name in self._draw(pesticides)],
            "smalltalk": self._draw(["你好", "谢谢", "你能做什么"]),
            "out_of_scope": [f"{crop}什么时候播种" for crop in self._draw(crops)],
        }
        for kind, texts in questions.items():
            yield kind, [milliseconds(self._server.say, f"{kind}{n}", text) for n, text in enumerate(texts)]

    def channels(self) -> Timings:
        server = self._server
        session = server.call("/web/chat/session", {})
        player = Player(Account("wechat", "plain", _WECHAT_TOKEN, None), f"http://127.0.0.1:{server.port}")
        senders: dict[str, Callable[[str], object]] = {
            "REST": partial(server.say, "farmer"),
            "web": lambda text: server.call("/web/chat/ask", session | {"turn": "1", "text": text}),
            "WeChat, with a retry": lambda text: player.send("text", Content=text),
        }
        for channel, send in senders.items():
            yield channel, [milliseconds(send, text) for text in self._questions("control")]

    def explorer(self) -> Timings:
        sources = [self._catalogue.by_subject[subject][0] for subject in self._draw(self._subjects)]
        calls = {
            "search": [{"q": subject[-3:]} for subject in self._draw(self._subjects)],
            "node of an entry": [{"type": source.type, "name": source.entry} for source in sources],
            "node of a crop": [{"type": "Crop", "name": crop} for crop in self._draw(self._catalogue.crops)],
            "quotes": [{"entry": source.entry, "relation": "site", "term": "叶片"} for source in sources],
        }
        self._server.reconnect()
        for name, queries in calls.items():
            paths = [f"/web/graph/{name.split()[0]}?{urlencode(query)}" for query in queries]
            yield f"explorer {name}", [milliseconds(self._server.call, path) for path in paths]

    def _questions(self, kind: str) -> list[str]:
        return [ask_about(subject, kind, "").text for subject in self._draw(self._subjects)]


def served(graph: str, size: int) -> Timings:
    with Graph(graph) as opened:
        catalogue = Catalogue(opened)
        with cropdoc_serving(graph) as server:
            yield "cropdoc serve", [1000 * server.start_up_seconds]
            survey = Survey(server, catalogue, size)
            for part in survey.kinds, survey.channels:
                yield from part()
            print(f"({server.megabytes():.0f} MB before the explorer)")
            yield from survey.explorer()
            print(f"({server.megabytes():.0f} MB after it)")


def commands(graph: str, folder: Path) -> Timings:
    """Those that can be given next to nothing to do are run. For the others, --help shows their imports."""
    note, scratch = folder / "note.txt", ["--graph", str(folder / "graph")]
    note.write_text("草莓白粉病\n症状：叶片背面长出白色粉状物。", "utf-8")
    runs = {
        "--help": [],
        "ask": ["你好", "--graph", graph],
        "documents": ["--graph", graph],
        "report": [],
        "tag": [],
        "build": [str(note), *scratch],
        "export": scratch,
        "review": [str(folder / "review.xlsx"), *scratch],
        "copy": [str(folder / "graph"), str(folder / "copy")],
        "remove": [str(note), *scratch],
    }
    names = typer.main.get_group(app).commands
    run = partial(subprocess.run, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    for name, words in runs.items():
        yield f"cropdoc {name}", [milliseconds(run, [*CROPDOC, name, *words])]
    for name in sorted(names.keys() - {"serve", *runs}):
        yield f"cropdoc {name} --help", [milliseconds(run, [*CROPDOC, name, "--help"])]


def main(
    graphs: Annotated[list[str], typer.Argument(help="Files, or bolt:// addresses.")],
    size: Annotated[int, typer.Option(min=1, help="How many of each question and call.")] = 40,
    with_commands: Annotated[bool, typer.Option("--commands/--no-commands")] = True,
) -> None:
    os.environ["CROPDOC_WECHAT_TOKEN"] = _WECHAT_TOKEN
    with tempfile.TemporaryDirectory() as home:
        use_cropdoc_once(graphs[0], Path(home))
        for number, graph in enumerate(graphs, 1):
            print(f"\n{f'graph {number}':34}{'median ms':>10}{'worst ms':>10}")
            with tempfile.TemporaryDirectory() as folder:
                for timings in served(graph, size), commands(graph, Path(folder)) if with_commands else ():
                    for name, times in timings:
                        print(f"{name:34}{statistics.median(times):10.1f}{max(times):10.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
