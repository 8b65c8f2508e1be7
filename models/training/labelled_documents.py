"""Reads labels that are kept as offsets into documents which live elsewhere."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from models.alphabet import entry_context
from models.errors import ModelError
from models.training.examples import Example, Label
from models.training.span_sets import read_rows


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def read_labelled_documents(path: Path, data: Path, types: list[str]) -> Iterator[Example]:
    """One example a passage. docs/training.md describes the rows."""
    for row in read_rows(path):
        record = _records(data / row["file"])[row["record"]]
        for passage in row["passages"]:
            text = record[passage["field"]][passage["start"] : passage["end"]]
            if fingerprint(text) != passage["sha256"]:
                raise ModelError(
                    f"Record {row['record']} of {data / row['file']} is not the text that was labelled."
                )
            labels = [Label(*span) for span in passage["spans"]]
            context = entry_context(row["subject"], passage["section"])
            yield Example(text, labels, frozenset(types), context)


def vary_context(example: Example, rng: random.Random) -> Example:
    """Sometimes hides the heading or all context, as bare text and unheaded prose do."""
    draw = rng.random()
    if draw < 0.08:
        return replace(example, context="")
    if draw < 0.25:
        return replace(example, context=entry_context(example.context.rpartition("/")[0], "简介"))
    return example


@cache
def _records(path: Path) -> list[dict[str, Any]]:
    if not path.is_file():
        raise ModelError(f"The labelled documents are not at {path}. Check --data.")
    return read_rows(path) if path.suffix == ".jsonl" else json.loads(path.read_bytes())
