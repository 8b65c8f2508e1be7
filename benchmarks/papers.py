"""The comparison tables of the two papers, on the project's labels.

uv run --extra train python -m benchmarks.papers TABLE DATA WORK [--small ENCODER]

Each row is one `cropdoc train` into WORK, which resumes, and is scored on the held-out documents.
"""

import json
import random
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import typer

from cropdoc.training import open_corpus
from models import evaluation
from models.extractor import SHIPPED, load_extractor
from models.training.examples import Example
from models.training.recipe import Recipe

Table = Literal["taggers", "relations", "optimizers", "batches"]
# The size of the first paper's corpus in characters, and of its relation set in pairs; then the small ones.
_CHARACTERS, _PAIRS = {False: 125_000, True: 70_000}, {False: 2_700, True: 1_200}


@dataclass(frozen=True)
class Row:
    title: str
    preset: str
    options: tuple[str, ...] = ()
    # An encoder of its own, for which no small one can stand in.
    encoder: str = ""


_ROBERTA, _PERT = "hfl/chinese-roberta-wwm-ext", "hfl/chinese-pert-base"
_ENTITY = Row("BERT, entity starts (AdamW, batches of 4)", "bert-entity")
_TABLES: dict[Table, list[Row]] = {
    "taggers": [
        *(
            Row(name, name.lower())
            for name in ("BiLSTM-CRF", "BERT", "BERT-BiLSTM", "BERT-CRF", "BERT-BiLSTM-CRF")
        ),
        Row("RoBERTa-BiLSTM-CRF", "bert-bilstm-crf", encoder=_ROBERTA),
        Row("PERT-BiLSTM-CRF", "bert-bilstm-crf", encoder=_PERT),
    ],
    "relations": [
        *(Row(name, name.lower()) for name in ("RNN", "CNN", "BiRNN", "PCNN")),
        Row("BERT, [CLS]", "bert-cls"),
        _ENTITY,
        Row("BERT-FC", "bbcpf"),
        Row("RoBERTa-FC", "bbcpf", encoder=_ROBERTA),
        Row("PERT-FC", "bbcpf", encoder=_PERT),
        Row("one pass, with the tagger", "bert-bilstm-crf", ("--batch-size", "4")),
    ],
    "optimizers": [
        _ENTITY,
        *(Row(name, "bert-entity", ("--optimizer", name.lower())) for name in ("Adam", "SGD")),
    ],
    "batches": [
        *(Row(f"batches of {size}", "bert-entity", ("--batch-size", size)) for size in "12"),
        _ENTITY,
    ],
}


def main(table: Table, data: Path, work: Path, small: str = "") -> None:
    """With --small, that encoder stands in for bert-base, on less text and for fewer epochs."""
    corpus = open_corpus(Recipe.load("base"), data, {}, [])
    test, is_tagging = corpus.whole("test_documents"), table == "taggers"
    work.mkdir(parents=True, exist_ok=True)
    labels = work / ("spans.jsonl" if is_tagging else "pairs.jsonl")
    _write_sample(
        corpus.whole("documents"), (_CHARACTERS if is_tagging else _PAIRS)[bool(small)], is_tagging, labels
    )
    print("| model | precision | recall | F1 | mean F1 of the labels |\n|---|---|---|---|---|")
    if table == "relations":
        _print_row("types only", evaluation.types_only(test))
    for row in _TABLES[table]:
        if small and row.encoder:
            continue
        folder = work / "_".join([labels.stem, row.preset, *row.options, Path(row.encoder).name]).rstrip("_")
        words = [
            "train",
            folder,
            "--recipe",
            row.preset,
            "--labels",
            labels,
            *_options(row, small, is_tagging),
        ]
        subprocess.run([sys.executable, "-m", "cropdoc", *map(str, words)], check=True, stdout=sys.stderr)
        if is_tagging:
            _print_row(row.title, evaluation.entities(load_extractor(folder, device="auto"), test))
        else:
            extractor = load_extractor(SHIPPED, folder, "auto")
            _print_row(row.title, evaluation.relations_of_gold_spans(extractor, test))


def _options(row: Row, small: str, is_tagging: bool) -> list[object]:
    recipe = Recipe.load(row.preset)
    if not small:
        encoder = row.encoder or Recipe.load("bert").encoder
        return [*(["--encoder", encoder] if recipe.encoder else []), *row.options]
    # Few epochs need smaller batches, and a small encoder higher rates.
    batches = ["--batch-size", 8] if is_tagging else []
    if not recipe.encoder:
        return ["--epochs", 12, *batches]
    rates = ["--encoder-rate", 2e-4, "--head-rate", 2e-3]
    epochs = 2 if recipe.model.get("pair_network") else 3 if is_tagging else 6
    return ["--encoder", small, "--epochs", epochs, *rates, *batches, *row.options]


def _write_sample(examples: list[Example], size: int, in_characters: bool, path: Path) -> None:
    """Whole passages, drawn from all the training documents."""
    with path.open("w", encoding="utf-8") as file:
        for example in random.Random(0).sample(examples, len(examples)):
            if (size := size - len(example.text if in_characters else example.labels)) < 0:
                break
            subject, _, section = example.context.rpartition("/")
            spans = [label[:4] for label in example.labels]
            print(
                json.dumps({"text": example.text, "subject": subject, "section": section, "spans": spans}),
                file=file,
            )


def _print_row(title: str, outcomes: list[evaluation.Outcome]) -> None:
    *each, overall = evaluation.scores(outcomes)
    figures = *overall[2:], statistics.mean(score.f1 for score in each)
    print(f"| {title} |", " | ".join(f"{figure:.1f}" for figure in figures), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
