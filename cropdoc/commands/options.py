"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

GraphOption = Annotated[
    str | None,
    typer.Option(
        envvar="CROPDOC_GRAPH",
        help="A file, or a bolt:// or neo4j:// address. Without it, your own graph is used.",
    ),
]
ModelOption = Annotated[
    Path | None, typer.Option(help="A folder made by `cropdoc train`. Without it, the shipped model.")
]
DataOption = Annotated[Path, typer.Option(help="The folder of public documents and labelled sets.")]
RelationModelOption = Annotated[
    Path | None, typer.Option(help="A model that finds the relations in place of the tagger's own pass.")
]
DeviceOption = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option(help="auto uses a GPU if there is one.")
]
