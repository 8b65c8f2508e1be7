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
    from cropdoc import api
    from cropdoc.progress import shown_progress
    from kg.home import own_graph
    from kg_builder.output import output_file

    with shown_progress() as on_progress:
        result = api.build(
            *paths or [],
            graph=graph,
            starter=starter,
            columns=dict(map(_heading_and_role, column or [])),
            model=model,
            relation_model=relation_model,
            device=device,
            ray=ray,
            on_progress=on_progress,
        )
    print(result, file=sys.stderr)
    if report:
        with output_file(report, graph or own_graph()) as file:
            file.write(json.dumps(vars(result), ensure_ascii=False, indent=1).encode())
    raise typer.Exit(bool(result.failed))


def _heading_and_role(option: str) -> tuple[str, str]:
    heading, _, role = option.rpartition("=")
    if not heading:
        raise CropdocError(f"--column {option}: write HEADING=ROLE, as in 病名=name.")
    return heading, role
