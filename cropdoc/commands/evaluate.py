from pathlib import Path
from typing import Annotated

import typer

from cropdoc.commands.options import DataOption, DeviceOption, ModelOption, RelationModelOption
from kg.errors import CropdocError


def evaluate(
    source: Annotated[
        str, typer.Argument(help="A file of labelled text, or a labelled source of the recipe.")
    ] = "test_documents",
    model: ModelOption = None,
    relation_model: RelationModelOption = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the confusions here: .png, .svg or .pdf.")] = None,
    errors: Annotated[Path | None, typer.Option(help="Write each mistake here, as JSON Lines.")] = None,
    data: DataOption = Path(),
    recipe: Annotated[str, typer.Option(help="A preset or a file.")] = "shipped",
    device: DeviceOption = "auto",
) -> None:
    """Give precision, recall and F1 for spans, for the relations of gold spans, and for triples."""
    from cropdoc.training import open_corpus
    from kg_builder.output import output_file
    from models import evaluation, evaluation_report
    from models.extractor import SHIPPED, load_extractor
    from models.training.recipe import Recipe

    plan = Recipe.load(recipe)
    labelled = [name for name, kind in plan.sources.items() if kind.format != "questions"]
    if source not in labelled and not Path(source).is_file():
        raise CropdocError(f"{source} is neither a file nor a source of the recipe: {', '.join(labelled)}.")
    figure = evaluation_report.new_figure(plot) if plot else None
    files = {} if source in labelled else {source: [Path(source)]}
    examples = open_corpus(plan, data, files, []).whole(source)
    comparisons = evaluation.compare(load_extractor(model or SHIPPED, relation_model, device), examples)
    print(evaluation_report.tables(comparisons, examples))
    if errors:
        with output_file(errors, source) as file:
            file.writelines(line.encode() for line in evaluation_report.mistakes(comparisons, examples))
    if plot:
        with output_file(plot, source) as file:
            evaluation_report.draw_confusions(figure, comparisons).savefig(
                file, format=plot.suffix[1:].lower()
            )
