"""The `cropdoc` command."""

import io
import logging
import sys

import typer

from cropdoc.commands import (
    ask,
    backup,
    build,
    crawl,
    doctor,
    documents,
    evaluate,
    export,
    labels,
    pretrain,
    report,
    review,
    serve,
    tag,
    train,
    wechat,
)
from kg.errors import CropdocError
from models.errors import ModelError

app = typer.Typer(
    help="A Chinese-language plant doctor: documents in, knowledge graph, answers out.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (
    serve.serve,
    serve.shell,
    ask.ask,
    build.build,
    documents.documents,
    documents.remove,
    crawl.crawl,
    review.review,
    export.export,
    export.copy,
    report.report,
    wechat.wechat,
    tag.tag,
    train.train,
    train.train_diagnosis,
    evaluate.evaluate,
    serve.actions,
    doctor.doctor,
    backup.restore,
    backup.backup,
):
    app.command()(command)
app.add_typer(pretrain.app, name="pretrain")
app.add_typer(labels.app, name="labels")


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="%(message)s")
    try:
        app()
    except (CropdocError, ModelError) as error:
        sys.exit(f"cropdoc: {error}")
