import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from cropdoc.commands.options import ModelOption

app = typer.Typer(help="Make, convert, check and split labelled text for training.", no_args_is_help=True)


@app.command()
def suggest(
    paths: Annotated[list[Path], typer.Argument(help="Files and folders, as for `cropdoc build`.")],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    model: ModelOption = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Label only this many random passages.")] = None,
    least_sure: Annotated[int | None, typer.Option(min=1, help="Keep this many, the most doubtful.")] = None,
    seed: int = 0,
) -> None:
    """Label documents with the model, for a person to correct."""
    from cropdoc.progress import shown_progress
    from kg_builder.labels import suggestions
    from kg_builder.output import output_file
    from models.extractor import SHIPPED, load_extractor

    extractor = load_extractor(model or SHIPPED)
    rows = suggestions.passages(paths, extractor, lambda failure: print(failure, file=sys.stderr))
    if sample:
        rows = suggestions.sampled(rows, sample, seed)
    with shown_progress() as on_progress:
        suggestions.label(rows, extractor, on_progress)
    if least_sure:
        rows = sorted(rows, key=suggestions.doubt, reverse=True)[:least_sure]
    with output_file(out, "") as file:
        file.writelines((json.dumps(row.as_json(), ensure_ascii=False) + "\n").encode() for row in rows)
