"""The Python API. Each part loads what it needs when it is called, so `import cropdoc` is instant."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.errors import CropdocError

if TYPE_CHECKING:
    from actions.answer import Answer, Conversation
    from kg_builder.report import Report
    from models.runners import Device
    from models.spans import Span

AnyPath = str | os.PathLike[str]
_SESSIONS = 10_000


def build(
    *paths: AnyPath,
    graph: AnyPath | None = None,
    starter: bool | None = None,
    columns: dict[str, str] | None = None,
    model: AnyPath | None = None,
    relation_model: AnyPath | None = None,
    device: "Device" = "auto",
    ray: str = "",
    on_progress: Callable[[str, float], None] = lambda *_: None,
) -> "Report":
    """Adds files and folders to the graph. A file that cannot be used is listed in the report's `failed`."""
    from data import HANDBOOK
    from kg.graph import Graph
    from kg.home import own_graph
    from kg_builder import build as builder
    from kg_builder.model_choice import ModelChoice

    if not paths and not starter:
        raise CropdocError("Name the files or folders to build.")
    models = ModelChoice(_model_folder(model), Path(relation_model) if relation_model else None, device, ray)
    options = builder.BuildOptions(models, _roles(columns or {}))
    address = _address(graph)
    with Graph(address or own_graph()) as target:
        if starter is None:
            starter = not address and not target.database.exists()
        sources = [*map(Path, paths), *([HANDBOOK] if starter else [])]
        return builder.build(sources, target, options, on_progress)


def facts(graph: AnyPath | None = None) -> Iterator[dict[str, Any]]:
    """The graph's facts, as `cropdoc export` writes them."""
    from cropdoc.own_graph import ready_graph
    from kg.graph import Graph
    from kg_builder.exports import standing_facts

    with Graph(ready_graph(_address(graph))) as source:
        yield from (record.exported(fact) for record, fact in standing_facts(source))


def tag(text: str, *, nested: bool = False, model: AnyPath | None = None) -> list["Span"]:
    """The names and phrases in a text. With `nested`, also the names inside phrases."""
    from models.extractor import load_extractor
    from models.spans import flatten

    [(spans, _)] = load_extractor(_model_folder(model)).read([(text, "")])
    return spans if nested else flatten(spans)


class Chat:
    """The assistant's answers, from what its Rasa actions run. It needs no Rasa and logs no question."""

    def __init__(self, graph: AnyPath | None = None) -> None:
        from cachetools import LRUCache

        from actions.doctor import Doctor
        from cropdoc.own_graph import ready_graph
        from kg.graph import Graph
        from kg.pesticides import pesticide_list

        pesticide_list()
        self._graph = Graph(ready_graph(_address(graph)))
        self._doctor = Doctor(self._graph)
        self._conversations: LRUCache[str, Conversation] = LRUCache(_SESSIONS)

    def ask(self, text: str, session: str = "") -> "Answer":
        """A message may refer back to the earlier ones of its session."""
        from actions.answer import Conversation
        from actions.understanding.message import read_message

        conversation = self._conversations.get(session, Conversation())
        answer = self._doctor.reply(read_message(text), conversation)
        self._conversations[session] = conversation.after(answer)
        return answer

    def close(self) -> None:
        self._graph.database.close()

    def __enter__(self) -> "Chat":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _address(graph: AnyPath | None) -> str | None:
    return os.fspath(graph) if graph else os.environ.get("CROPDOC_GRAPH")


def _model_folder(model: AnyPath | None) -> Path:
    from models.extractor import SHIPPED

    return Path(model) if model else SHIPPED


def _roles(columns: dict[str, str]) -> dict[str, str]:
    from kg.folding import name_key
    from kg_builder.readers.columns import COLUMN_ROLES

    if unknown := set(columns.values()) - set(COLUMN_ROLES):
        raise CropdocError(f"A column cannot be {min(unknown)!r}. The roles are {', '.join(COLUMN_ROLES)}.")
    return {name_key(heading): role for heading, role in columns.items()}
