from pathlib import Path
from typing import Annotated, Literal

import typer

from cropdoc.commands.options import DataOption, DeviceOption, GraphOption
from kg.errors import CropdocError

FilesOption = list[Path] | None


def train(
    out: Annotated[Path, typer.Argument(help="The folder for the model and its checkpoint.")],
    labels: Annotated[FilesOption, typer.Option(help="Your labelled text, in any known format.")] = None,
    dev: Annotated[FilesOption, typer.Option(help="Labelled text that decides when to stop.")] = None,
    recipe: Annotated[
        str | None, typer.Option(help="A preset or a file. Without it, --labels fine-tune the shipped model.")
    ] = None,
    encoder: Annotated[str, typer.Option(help="Start from this Hugging Face name or folder.")] = "",
    start: Annotated[str, typer.Option(help="Start from this model folder, or from `shipped`.")] = "",
    vectors: Annotated[str, typer.Option(help="Start from this Word2Vec or GloVe text file.")] = "",
    epochs: Annotated[int | None, typer.Option(min=1)] = None,
    batch_size: Annotated[int | None, typer.Option(min=1, help="Examples a step.")] = None,
    optimizer: Literal["adamw", "adam", "sgd"] | None = None,
    encoder_rate: Annotated[float | None, typer.Option(min=0, help="The encoder's learning rate.")] = None,
    head_rate: Annotated[float | None, typer.Option(min=0, help="That of the layers above it.")] = None,
    seed: int | None = None,
    data: DataOption = Path(),
    hold_out: Annotated[
        FilesOption, typer.Option(help="Test text. Examples that overlap it are left out.")
    ] = None,
    device: DeviceOption = "auto",
) -> None:
    """Train a tagger or a relation model. Run it again to resume."""
    from dataclasses import replace

    from cropdoc import training
    from models.runners import chosen_device
    from models.training.recipe import DEV, LABELS, Recipe

    training.require_torch()
    plan = Recipe.load(recipe or ("fine-tune" if labels else "base"))
    if labels and LABELS not in plan.drawn_sources:
        raise CropdocError(f"The recipe {recipe} does not draw from --labels. Name another, or none.")
    starts = {"encoder": encoder, "start": start, "vectors": vectors}
    if sum(map(bool, starts.values())) > 1:
        raise CropdocError("Give only one of --encoder, --start and --vectors.")
    settings = training.given(
        epochs=epochs,
        batch_size=batch_size,
        optimizer=optimizer,
        encoder_rate=encoder_rate,
        head_rate=head_rate,
    )
    plan = replace(
        plan,
        stages=[replace(stage, **settings) for stage in plan.stages],
        **training.given(seed=seed, **(starts if any(starts.values()) else {})),
    )
    corpus = training.open_corpus(plan, data, {LABELS: labels or [], DEV: dev or []}, hold_out or [])
    from models.training import run

    run.train(corpus, out, chosen_device(device))


def train_diagnosis(
    out: Annotated[
        Path, typer.Argument(help="The file for the weights; the shipped one is models/diagnosis.json.")
    ],
    graph: GraphOption = None,
) -> None:
    """Fit the model that ranks diagnoses, on the descriptions in data/descriptions."""
    from actions.catalogue import Catalogue
    from actions.diagnosis.training import train_ranker
    from cropdoc.own_graph import ready_graph
    from kg.graph import Graph

    with Graph(ready_graph(graph)) as source:
        ranker, accuracy = train_ranker(Catalogue(source))
    ranker.save(out)
    print("  ".join(f"{name}={round(value, 1):g}" for name, value in accuracy.items()))
