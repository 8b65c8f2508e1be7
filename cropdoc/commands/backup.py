import sys
from pathlib import Path
from typing import Annotated

import typer

from cropdoc.commands.options import GraphOption
from kg.errors import CropdocError


def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write, or - for standard output.")],
    graph: GraphOption = None,
) -> None:
    """Save the graph, its corrections and the question log in one file, even while they are in use."""
    from bot.question_log import log_path
    from cropdoc.backup.saving import back_up
    from kg.graph import Graph
    from kg.home import own_graph

    path = None if str(file) == "-" else file
    if not path and sys.stdout.isatty():
        raise CropdocError("A backup is not text. Send it to a file, as in: cropdoc backup - > backup.zip")
    with Graph(graph or own_graph()) as source:
        print(f"Saved from {source.database.address}: {back_up(source, log_path(), path)}.", file=sys.stderr)


def restore(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="What `cropdoc backup` wrote, or - for standard input.")
    ],
    graph: GraphOption = None,
    replace: Annotated[bool, typer.Option("--replace", help="Discard the graph that is there.")] = False,
) -> None:
    """Put a backup's graph into either database, and add its questions to the log."""
    from cropdoc.backup import restoring
    from kg.graph import Graph
    from kg.home import own_graph

    with Graph(graph or own_graph()) as target:
        restored = restoring.restore(file, target, replace)
        print(
            f"Restored to {target.database.address}, as of {restored.made}: {restored} that the log lacked.",
            file=sys.stderr,
        )
