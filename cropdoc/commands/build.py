import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from cropdoc.commands.options import DeviceOption, GraphOption, ModelOption, RelationModelOption
from kg.errors import CropdocError


def build(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files and folders.")] = None,
    graph: GraphOption = None,
    starter: Annotated[
        bool | None,
        typer.Option(help="Add or update the starter handbook. By default, only your own new graph gets it."),
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="What a column holds, as in 病名=name or 表现=symptoms.")
    ] = None,
    model: ModelOption = None,
    relation_model: RelationModelOption = None,
    device: DeviceOption = "auto",
    ray: Annotated[str, typer.Option(metavar="ADDRESS", help="Run the models on this Ray cluster.")] = "",
    report: Annotated[Path | None, typer.Option(help="Also write the whole report here, as JSON.")] = None,
) -> None:
    """Add documents to the graph. Exits with 1 if any could not be used."""
    from cropdoc.progress import shown_progress
    from data import HANDBOOK
    from kg.graph import Graph
    from kg.home import own_graph
    from kg_builder import build as builder
    from kg_builder.model_choice import ModelChoice
    from kg_builder.output import output_file
    from models.extractor import SHIPPED

    if not paths and not starter:
        raise CropdocError("Name the files or folders to build, as in: cropdoc build manuals/")
    models = ModelChoice(model or SHIPPED, relation_model, device, ray)
    options = builder.BuildOptions(models, dict(map(_column_role, column or [])))
    with Graph(graph or own_graph()) as target, shown_progress() as on_progress:
        if starter is None:
            starter = not graph and not target.database.exists()
        result = builder.build(
            [*(paths or []), *([HANDBOOK] if starter else [])], target, options, on_progress
        )
    print(result, file=sys.stderr)
    if report:
        with output_file(report, target.database.address) as file:
            file.write(json.dumps(vars(result), ensure_ascii=False, indent=1).encode())
    raise typer.Exit(bool(result.failed))


def _column_role(option: str) -> tuple[str, str]:
    from kg.folding import name_key
    from kg_builder.readers.tables import COLUMN_ROLES

    heading, _, role = option.rpartition("=")
    if not heading or role not in COLUMN_ROLES:
        raise CropdocError(f"--column {option}: write HEADING=ROLE, with one of {', '.join(COLUMN_ROLES)}.")
    return name_key(heading), role
