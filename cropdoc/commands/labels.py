import sys
from collections import Counter
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cropdoc.commands.options import ModelOption
from kg.errors import CropdocError

if TYPE_CHECKING:
    from kg_builder.labels import Row

app = typer.Typer(help="Make, convert, check and split labelled text for training.", no_args_is_help=True)
_SETS = ("train", "dev", "test")
_FAULTS_OF_A_KIND = 10


class Format(str, Enum):
    jsonl = "jsonl"
    label_studio = "label-studio"
    doccano = "doccano"
    yedda = "yedda"
    bioes = "bioes"


_SUFFIXES = {".json": Format.label_studio, ".ann": Format.yedda, ".bioes": Format.bioes}
FormatOption = Annotated[
    Format | None,
    typer.Option("--format", help="Without it, .json is label-studio, .ann yedda, .bioes bioes, else jsonl."),
]
SeedOption = Annotated[int, typer.Option(help="The same seed makes the same choice.")]


@app.command()
def suggest(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders, as for `cropdoc build`.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    form: FormatOption = None,
    model: ModelOption = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Label only this many random passages.")] = None,
    least_sure: Annotated[int | None, typer.Option(min=1, help="Keep this many, the most doubtful.")] = None,
    seed: SeedOption = 0,
) -> None:
    """Label documents with the model, for a person to correct."""
    from cropdoc.progress import shown_progress
    from kg_builder.labels import suggestions
    from models.extractor import SHIPPED, load_extractor

    _check_output(out, paths)
    extractor = load_extractor(model or SHIPPED)
    rows = suggestions.passages(paths, extractor, lambda failure: print(failure, file=sys.stderr))
    if sample:
        rows = suggestions.sampled(rows, sample, seed)
    with shown_progress() as on_progress:
        suggestions.label(rows, extractor, on_progress)
    if least_sure:
        rows = sorted(rows, key=suggestions.doubt, reverse=True)[:least_sure]
    _write(rows, out, form)


@app.command()
def convert(
    source: Annotated[Path, typer.Argument(metavar="IN", help="Labels in any format.")],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write.")],
    form: FormatOption = None,
    rename: Annotated[
        list[str] | None, typer.Option(metavar="OLD=NEW", help="Rename a type or a relation.")
    ] = None,
) -> None:
    """Write labels in another format."""
    from kg_builder.labels import read_labels

    _check_output(out, [source])
    _write(_renamed(read_labels(source), rename or []), out, form)


@app.command()
def check(
    files: Annotated[list[Path], typer.Argument(help="Labels in any format. Each file is one set.")],
    show_all: Annotated[bool, typer.Option("--all", help="List every fault, not ten of each kind.")] = False,
) -> None:
    """Count labels, and find faults and leaks between the files. Exits with 1 on errors."""
    from kg_builder.labels import read_labels
    from kg_builder.labels.checks import find_faults

    sets = {str(path): read_labels(path) for path in files}
    _print_counts(sets)
    faults = find_faults(sets)
    kinds: Counter[str] = Counter()
    for fault in faults:
        kinds[fault.kind] += 1
        if show_all or kinds[fault.kind] <= _FAULTS_OF_A_KIND:
            print("error:" if fault.is_error else "warning:", fault)
    for kind, count in kinds.items():
        if not show_all and count > _FAULTS_OF_A_KIND:
            print(f"{kind}: {count - _FAULTS_OF_A_KIND:,} more. --all lists them.")
    errors = sum(fault.is_error for fault in faults)
    print(f"Errors: {errors:,}. Warnings: {len(faults) - errors:,}.")
    raise typer.Exit(bool(errors))


@app.command()
def split(
    file: Annotated[Path, typer.Argument(help="Labels in any format.")],
    folder: Annotated[Path, typer.Argument(help="Gets train.jsonl, dev.jsonl and test.jsonl.")],
    shares: Annotated[str, typer.Option(help="Of train, dev and test.")] = "7:1:2",
    seed: SeedOption = 0,
) -> None:
    """Split labels by whole documents, giving each set its share of every type and relation."""
    from kg_builder.labels import read_labels, write_labels
    from kg_builder.labels.splitting import split_rows

    paths = [folder / f"{name}.jsonl" for name in _SETS]
    parts = split_rows(read_labels(file), _shares(shares), seed)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CropdocError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for path in paths:
        _check_output(path, [file])
    for path, rows in zip(paths, parts, strict=True):
        write_labels(rows, path, Format.jsonl.value)
    _print_counts(dict(zip(_SETS, parts, strict=True)))


def _shares(option: str) -> list[float]:
    parts = option.replace("：", ":").split(":")
    shares = [float(part) for part in parts if part.replace(".", "", 1).isdecimal()]
    if not len(parts) == len(shares) == len(_SETS) or not any(shares):
        raise CropdocError(f"--shares {option}: give three numbers, for train, dev and test, as in 7:1:2.")
    return shares


def _renamed(rows: list["Row"], options: list[str]) -> list["Row"]:
    known = {name for row in rows for span in row.spans for name in (span.type, span.relation) if name}
    names: dict[str | None, str] = {}
    for option in options:
        old, _, new = option.partition("=")
        if old not in known or not new:
            raise CropdocError(f"--rename {option}: write OLD=NEW, with one of {', '.join(sorted(known))}.")
        names[old] = new
    return [
        replace(
            row,
            spans=[
                span._replace(
                    type=names.get(span.type, span.type), relation=names.get(span.relation, span.relation)
                )
                for span in row.spans
            ],
        )
        for row in rows
    ]


def _check_output(out: Path, sources: list[Path]) -> None:
    if out.resolve() in map(Path.resolve, sources):
        raise CropdocError(f"{out} is also the input. Write somewhere else.")
    if not out.parent.is_dir():
        raise CropdocError(f"Cannot write {out}: there is no folder {out.parent}.")


def _write(rows: list["Row"], out: Path, form: Format | None) -> None:
    from kg_builder.labels import label_studio, write_labels

    form = form or _SUFFIXES.get(out.suffix.lower(), Format.jsonl)
    left_out = write_labels(rows, out, form.value)
    notes = [f"Wrote {len(rows):,} rows to {out}."]
    if left_out:
        notes.append(f"Left out {left_out:,} overlapping spans that {form.value} cannot hold.")
    if form == Format.bioes and any(row.subject for row in rows):
        notes.append("Columns hold no subjects, sections or relations.")
    if form == Format.doccano:
        notes.append("Import it into a Sequence Labeling project that allows overlapping spans.")
    if form == Format.label_studio:
        notes.append("Paste this into the project's Settings > Labeling Interface > Code:")
    print(*notes, file=sys.stderr)
    if form == Format.label_studio:
        print(label_studio.labelling_config(rows))


def _print_counts(sets: dict[str, list["Row"]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from kg_builder.labels.checks import label_counts

    counts = [label_counts(rows) for rows in sets.values()]
    table = Table("", *(Column(name, justify="right") for name in sets), box=None, pad_edge=False)
    table.add_row("rows", *(f"{len(rows):,}" for rows in sets.values()))
    totals = sum(counts, Counter())
    for label in sorted(totals, key=lambda label: (label[0] != "type", -totals[label])):
        table.add_row(" ".join(label), *(f"{count[label]:,}" for count in counts))
    # Wide enough that no name is cut short.
    Console(markup=False, emoji=False, width=10_000).print(table)
