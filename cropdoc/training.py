"""Joins the models' training, which knows no schema and no file format, to ours."""

import logging
import sys
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from data import FOLDER
from kg import schema
from kg.errors import CropdocError
from kg_builder.labels import read_labels
from kg_builder.labels.checks import find_faults
from kg_builder.labels.suggestions import passages
from models.config import ModelConfig
from models.extractor import load_extractor
from models.training.corpus import Corpus
from models.training.recipe import Recipe
from models.training.span_sets import read_rows

_FAULTS_SHOWN = 10


def require_torch() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise CropdocError(
            "Training needs the train extra: `uv run --extra train`, or install cropdoc[train]."
        )
    logging.getLogger("models").setLevel(logging.INFO)


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def open_corpus(recipe: Recipe, data: Path, files: dict[str, list[Path]], hold_out: list[Path]) -> Corpus:
    """The files are checked first. Errors stop here, and lesser faults are shown."""
    sets = {name: list(map(read_labels, paths)) for name, paths in files.items() if paths}
    faults = find_faults({name: [row for rows in read for row in rows] for name, read in sets.items()})
    if errors := [str(fault) for fault in faults if fault.is_error]:
        raise CropdocError(
            "\n".join([*errors[:_FAULTS_SHOWN], "Mend the labels: `cropdoc labels check` lists all."])
        )
    for fault in islice(faults, _FAULTS_SHOWN):
        print(fault, file=sys.stderr)
    if len(faults) > _FAULTS_SHOWN:
        print(f"`cropdoc labels check` lists all {len(faults):,} warnings.", file=sys.stderr)
    config = ModelConfig([schema.NAME_TYPES, schema.PHRASE_TYPES], schema.RELATIONS, schema.QUESTION_KINDS)
    rows = {name: [[row.as_json() for row in file] for file in read] for name, read in sets.items()}
    return Corpus(recipe, config, data, FOLDER, rows, _texts(hold_out))


def unlabelled_texts(documents: list[Path], files: list[Path]) -> list[str]:
    texts = _texts(files)
    if documents:
        texts += [row.text for row in passages(documents, load_extractor(), partial(print, file=sys.stderr))]
    if not any(texts):
        raise CropdocError("Name the documents to learn from, or give --text.")
    return list(dict.fromkeys(texts))


def _texts(files: list[Path]) -> list[str]:
    texts = [row.get("text") if isinstance(row, dict) else None for path in files for row in read_rows(path)]
    if not all(isinstance(text, str) for text in texts):
        raise CropdocError(f'Each line of {", ".join(map(str, files))} needs a text: {{"text": "稻瘟病"}}.')
    return list(map(str, texts))
