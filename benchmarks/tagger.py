"""Times the tagger, and optionally a whole build, beside the stock tagger.

uv run --extra train python -m benchmarks.tagger SENTENCES.jsonl [--build FOLDER --graph NEW_GRAPH]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import typer

from benchmarks.stock_tagger import StockTagger
from kg.graph import Graph
from models.extractor import load_extractor

_CROPDOC = [sys.executable, "-m", "cropdoc"]
_QUESTIONS = ["大豆灰斑病有什么症状", "番茄叶子背面长灰毛是什么病", "稻飞虱打什么药"] * 7
_ROUNDS = 3


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(sentences: Path, build: Path | None = None, graph: str = "", sample: int = 320) -> None:
    texts = [json.loads(line)["text"] for line in sentences.read_bytes().splitlines()]
    # cropdoc reads a repeated text once, which would flatter it.
    texts = list(dict.fromkeys(texts))
    stock, ours = StockTagger("cpu"), load_extractor()

    def tag(some: list[str]) -> object:
        return ours.read([(text, "") for text in some])

    def rate(work: Callable[[list[str]], object], some: list[str]) -> float:
        return sum(map(len, some)) / seconds(lambda: work(some))

    def command(some: list[str]) -> object:
        lines = "".join(json.dumps({"text": text}) + "\n" for text in some).encode()
        return subprocess.run([*_CROPDOC, "tag"], input=lines, stdout=subprocess.DEVNULL, check=True)

    latencies = [
        statistics.median(1 / rate(work, [q]) * len(q) for q in _QUESTIONS) for work in (stock.tag, tag)
    ]
    baseline = rate(stock.tag, texts[:sample])
    rates = {
        f"stock tagger, {sample} sentences": baseline,
        "cropdoc, the same sentences": statistics.median(rate(tag, texts[:sample]) for _ in range(_ROUNDS)),
        f"cropdoc tag, {len(texts):,} sentences, with start-up": rate(command, texts),
        "cropdoc, one text with no punctuation": rate(
            tag, ["".join(filter(str.isalnum, "".join(texts)))[:20_000]]
        ),
    }
    if build:
        with tempfile.TemporaryDirectory() as scratch:
            rates |= _build_rates(build, graph or str(Path(scratch, "graph")))
    for name, speed in rates.items():
        print(f"{name:56}{speed:9,.0f} characters/s {speed / baseline:6.1f}x")
    print(f"one question: stock {latencies[0] * 1000:.1f} ms, cropdoc {latencies[1] * 1000:.1f} ms")


def _build_rates(folder: Path, address: str) -> dict[str, float]:
    taken = seconds(lambda: subprocess.run([*_CROPDOC, "build", str(folder), "--graph", address]))
    with Graph(address) as graph:
        documents = graph.read_documents(graph.documents())
        passages = [p.text for document in documents for record in document.records for p in record.passages]
    return {
        f"cropdoc build, {taken:.0f} s, every passage": sum(map(len, passages)) / taken,
        "cropdoc build, counting a repeated passage once": sum(map(len, set(passages))) / taken,
    }


if __name__ == "__main__":
    typer.run(main)
