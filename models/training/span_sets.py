"""Reads `{"text", "spans"}` sets into our types, and keeps test text out of training."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from models.alphabet import entry_context
from models.errors import ModelError
from models.training.examples import Example, Label
from models.training.recipe import Source

# Public sets often take the strength or the form into a pesticide's span, and we do not.
_STRENGTH_OR_FORM = re.compile(r"[%％/]|乳油|剂|液$|[A-Z]{2}$|晶体")
_SHARED_RUN = 25
# In self-training, a less confident span of the model's own is allowed, and not taught.
_TRUSTED = 0.9
Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    try:
        return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot read {path} as JSON Lines: {error}") from error


def span_examples(rows: list[Row], source: Source) -> Iterator[Example]:
    for number, row in enumerate(rows, 1):
        text, labels = row["text"], []
        for start, end, name, *rest in row["spans"]:
            if not 0 <= start < end <= len(text):
                raise ModelError(f"{source.path}, row {number}: span {start}-{end} is outside its text.")
            relation = rest[0] if rest else None
            if len(rest) > 1 and rest[1] < _TRUSTED:
                labels.append(Label(start, end, name, None, "maybe"))
            elif name in source.complete or not source.labels:
                labels.append(Label(start, end, name, relation))
            if name in source.labels:
                our_type, precision = source.labels[name]
                if our_type == "Pesticide" and _STRENGTH_OR_FORM.search(text[start:end]):
                    precision = "maybe"
                labels.append(Label(start, end, our_type, relation, precision))
        context = entry_context(row.get("subject", ""), row.get("section", ""))
        yield Example(text, labels, frozenset(source.complete), context)


class HeldOut:
    """Recognises text that shares a long run of characters with test text."""

    def __init__(self, texts: list[str]) -> None:
        self._runs = {run for text in texts for run in _runs(text)}

    def __contains__(self, text: str) -> bool:
        return bool(self._runs) and not self._runs.isdisjoint(_runs(text))


def _runs(text: str) -> Iterator[str]:
    han = re.sub("[^一-鿿]", "", text)
    yield from (han[i : i + _SHARED_RUN] for i in range(len(han) - _SHARED_RUN + 1))
    if len(text) >= _SHARED_RUN:
        yield text
