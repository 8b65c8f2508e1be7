"""A build from start to end, and its opposite."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from kg.errors import CropdocError, UnreadableFile
from kg.graph import Graph
from kg.records import Document, DocumentInfo
from kg_builder.corrections import file_name
from kg_builder.entries import find_entries
from kg_builder.extraction import RecordMaker
from kg_builder.files import STARTER, File, is_starter, is_under, list_files
from kg_builder.identity import digest_of
from kg_builder.items import Dropped, Entry
from kg_builder.loading import Change, load, revision_of
from kg_builder.model_choice import ModelChoice
from kg_builder.plan import Plan
from kg_builder.readers import Columns, file_content, read_items
from kg_builder.report import Report
from kg_builder.workspace import exclusive

# Raise it when the same file and model would give other facts, so that graphs are brought up to date.
EXTRACTION_VERSION = 4
# Takes what is being done, and the share of the whole that is finished.
OnProgress = Callable[[str, float], None]


@dataclass(frozen=True)
class BuildOptions:
    models: ModelChoice = field(default_factory=ModelChoice)
    columns: Columns = field(default_factory=dict)


def build(
    paths: list[Path], graph: Graph, options: BuildOptions, on_progress: OnProgress = lambda *_: None
) -> Report:
    files = list_files(paths)
    with options.models.record_maker() as maker, exclusive(graph.database) as workspace:
        settings = _settings(options)
        revision = revision_of(graph)
        plan = Plan(graph, graph.documents() if revision else [], files, workspace)
        report = plan.report
        sizes = [file.size for file in plan.files]
        done, total = 0, sum(sizes) or 1
        for file, size in zip(plan.files, sizes, strict=True):

            def advance(share: float, name: str = file.name, start: int = done, size: int = size) -> None:
                on_progress(name, (start + share * size) / total)

            done += size
            advance(0)
            try:
                content = file_content(file.path)
                extract = partial(_extract, file, content, maker, options.columns, advance)
                plan.consider(file, digest_of(file, content, settings), extract)
            except UnreadableFile as error:
                report.failed[file.location if file.name in report.failed else file.name] = str(error)
        if change := plan.change():
            on_progress("writing the graph", 1)
            load(graph, revision, change)
        workspace.clear()
    folders = [path.resolve() for path in paths if path.is_dir()]
    report.missing = [info.path for info in plan.lost() if any(is_under(info.path, f) for f in folders)]
    sources = graph.sources() if revision_of(graph) else []
    report.entries = len({source.entry for source in sources})
    report.names = len({source.subject for source in sources})
    return report


def _settings(options: BuildOptions) -> str:
    settings = EXTRACTION_VERSION, sorted(options.columns.items()), options.models.digest()
    return hashlib.sha256(repr(settings).encode()).hexdigest()


def _extract(
    file: File,
    content: bytes,
    maker: RecordMaker,
    columns: Columns,
    advance: Callable[[float], None],
    info: DocumentInfo,
) -> tuple[Document, Counter[str]]:
    entries: dict[object, Entry] = {}
    unusable: list[Dropped] = []
    dropped: Counter[str] = Counter()
    for found in find_entries(read_items(content, file.path.suffix, columns), file.path.stem, maker.finder):
        if isinstance(found, Dropped):
            unusable.append(found)
        elif entries.setdefault((found.subject, found.crop, *found.passages), found) is not found:
            dropped["entries that their document repeats word for word"] += 1
    if not entries:
        raise UnreadableFile(unusable[0].reason if unusable else "it holds no entries")
    dropped.update(f"{what} in {file.name}: {reason}" for what, reason in unusable)
    records = maker.records(info, file.is_starter, list(entries.values()), dropped, advance)
    return Document(info, records), dropped


def remove(names: list[str], graph: Graph) -> list[DocumentInfo]:
    """Takes out documents named by path, by folder, as sources cite them, or as `starter`."""
    graph.check()
    with exclusive(graph.database):
        revision, stored = graph.check(), graph.documents()
        removed = {info.id: info for name in names for info in documents_named(name, stored)}
        load(graph, revision, Change(remove=set(removed)))
    return list(removed.values())


def documents_named(name: str, stored: list[DocumentInfo]) -> list[DocumentInfo]:
    if not name.strip():
        # An unset shell variable would otherwise mean everything under the current folder.
        raise CropdocError("A document's name cannot be empty.")
    if name == STARTER and (handbook := [info for info in stored if is_starter(info.path)]):
        return handbook
    place = Path(name).resolve()
    if by_place := [info for info in stored if is_under(info.path, place)]:
        return by_place
    cited = [info for info in stored if info.name == name]
    cited = cited or [info for info in stored if file_name(info.name) == name]
    if len(cited) == 1:
        return cited
    if cited:
        raise CropdocError(f"{name} could be any of {', '.join(info.path for info in cited)}. Give its path.")
    raise CropdocError(f"The graph holds no document {name}. `cropdoc documents` lists what it holds.")
