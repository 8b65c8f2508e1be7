"""Builds altered copies of a folder of tables, to show how time and memory grow.

uv run python -m benchmarks.scale FOLDER COPIES [--spans-from GRAPH] [--keep GRAPH]

The models cost the same for every window, so they run once, and the copies time everything else.
--spans-from names a graph built from FOLDER, whose facts then stand in for the models' spans.
"""

import json
import resource
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import typer

from kg.graph import Graph
from kg.schema import RELATIONS
from kg_builder.build import BuildOptions, build
from kg_builder.items import Row
from kg_builder.readers import read_items
from models.extractor import SHIPPED, Extractor, Passage, load_extractor
from models.spans import Reading, Span

_COLOURS = "黄褐黑白灰红绿紫青棕"
_DIGITS = "1234567890"
_UNALTERED = str.maketrans(dict.fromkeys(_COLOURS + _DIGITS, "*"))
_NOTE = "# 番茄叶霉病\n\n## 症状\n\n主要为害叶片。叶背长出{}霉层。\n"


def altered(row: Row, copy: int) -> dict[str, str]:
    """Other names, colours and numbers, so that no copy's passages or terms repeat another's."""
    turned = "".join(ring[copy % len(ring) :] + ring[: copy % len(ring)] for ring in (_COLOURS, _DIGITS))
    record: dict[str, str] = defaultdict(str, name=f"{row.name[:-1]}{copy}型{row.name[-1]}")
    for section, text in row.cells:
        record[section or "intro"] += text.translate(str.maketrans(_COLOURS + _DIGITS, turned)) + "\n"
    return record


def stored_readings(address: str) -> dict[str, Reading]:
    readings = {}
    with Graph(address) as graph:
        for record in (r for document in graph.read_documents(graph.documents()) for r in document.records):
            for index, passage in enumerate(record.passages):
                spans = [
                    Span(
                        f.offset,
                        f.offset + len(f.object),
                        RELATIONS[f.relation][0],
                        0,
                        f.relation,
                        f.confidence,
                    )
                    for f in record.facts
                    if f.passage == index
                ]
                readings[passage.text.translate(_UNALTERED)] = Reading(spans, {})
    return readings


def read_once(extractor: Extractor, readings: dict[str, Reading]) -> None:
    """Makes the models read only what `readings` lacks. An altered copy has the same offsets."""
    read = extractor.read

    def remembered(passages: Sequence[Passage]) -> list[Reading]:
        keys = [text.translate(_UNALTERED) for text, _ in passages]
        new = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in readings}
        readings.update(zip(new, read(list(new.values())), strict=True))
        return [readings[key] for key in keys]

    extractor.read = remembered  # type: ignore[method-assign]


def write_copies(folder: Path, count: int, documents: Path) -> None:
    documents.mkdir()
    for path in sorted(folder.iterdir()):
        rows = [item for item in read_items(path.read_bytes(), path.suffix, {}) if isinstance(item, Row)]
        for copy in range(count):
            lines = (json.dumps(altered(row, copy), ensure_ascii=False) + "\n" for row in rows)
            (documents / f"{copy:03}-{path.stem}.jsonl").write_text("".join(lines), "utf-8")


def measure(title: str, path: Path, graph: Graph) -> None:
    start = time.process_time()
    facts = build([path], graph, BuildOptions()).facts.total()
    taken, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{title}: {facts:,} facts, {taken:.1f} processor seconds, peak {peak} MB", flush=True)


def main(folder: Path, copies: int, spans_from: str = "", keep: Path | None = None) -> None:
    if keep and keep.exists():
        raise typer.BadParameter(f"{keep} exists, and the build must start from nothing.")
    read_once(load_extractor(SHIPPED), stored_readings(spans_from) if spans_from else {})
    runs = [(1, "with the models"), (1, "without them"), (copies, "without them")]
    for number, (count, title) in enumerate(runs, 1):
        with tempfile.TemporaryDirectory() as name:
            scratch, is_last = Path(name), number == len(runs)
            write_copies(folder, count, scratch / "documents")
            with Graph(str(keep if keep and is_last else scratch / "graph")) as graph:
                stored = " for what the graph lacks" if spans_from and number == 1 else ""
                measure(f"{count}x {title}{stored}", scratch / "documents", graph)
                for change, colour in [("adding", "灰紫色"), ("editing", "灰白色")] if is_last else []:
                    (scratch / "note.md").write_text(_NOTE.format(colour), "utf-8")
                    measure(f"then {change} one short document", scratch / "note.md", graph)


if __name__ == "__main__":
    typer.run(main)
