from pathlib import Path
from typing import Annotated

import typer

from cropdoc.commands.options import DeviceOption

app = typer.Typer(help="Make a small encoder for the field, to train models on.", no_args_is_help=True)
OutArgument = Annotated[Path, typer.Argument(help="The folder for the encoder and its checkpoint.")]
DocumentsArgument = Annotated[
    list[Path] | None, typer.Argument(help="Files and folders, as for `cropdoc build`.")
]
TextOption = Annotated[list[Path] | None, typer.Option(help='More text, as {"text"} lines.')]
EpochsOption = Annotated[int, typer.Option(min=1)]
TokensOption = Annotated[int, typer.Option(min=1, help="Tokens a step. Lower it if memory runs out.")]
RateOption = Annotated[float, typer.Option(min=0, help="The peak learning rate.")]


@app.command()
def adapt(
    out: OutArgument,
    documents: DocumentsArgument = None,
    text: TextOption = None,
    encoder: Annotated[str, typer.Option(help="A BERT's name or folder.")] = "google-bert/bert-base-chinese",
    epochs: EpochsOption = 11,
    batch_tokens: TokensOption = 16_384,
    rate: RateOption = 1e-4,
    device: DeviceOption = "auto",
) -> None:
    """Add the field's missing characters to a BERT, and train it to fill gaps in the field's text."""
    texts = _texts(documents, text)
    from models.runners import chosen_device
    from models.training import pretraining
    from models.training.recipe import Recipe, Stage

    recipe = Recipe([Stage(epochs, encoder_rate=rate, batch_tokens=batch_tokens)])
    pretraining.adapt(encoder, texts, recipe, out, chosen_device(device))


@app.command()
def distil(
    out: OutArgument,
    teacher: Annotated[str, typer.Option(help="A folder made by `cropdoc pretrain adapt`.")],
    documents: DocumentsArgument = None,
    text: TextOption = None,
    layers: Annotated[int, typer.Option(min=1)] = 4,
    width: Annotated[int, typer.Option(min=1)] = 384,
    epochs: EpochsOption = 50,
    batch_tokens: TokensOption = 32_768,
    rate: RateOption = 1.2e-3,
    device: DeviceOption = "auto",
) -> None:
    """Teach a small BERT to match an adapted one."""
    texts = _texts(documents, text)
    from models.runners import chosen_device
    from models.training import pretraining
    from models.training.recipe import Recipe, Stage

    recipe = Recipe([Stage(epochs, encoder_rate=rate, head_rate=rate, batch_tokens=batch_tokens)])
    pretraining.distil(teacher, texts, recipe, layers, width, out, chosen_device(device))


def _texts(documents: list[Path] | None, files: list[Path] | None) -> list[str]:
    """Comes before torch is imported, so that a wrong argument is reported at once."""
    from cropdoc import training

    training.require_torch()
    return training.unlabelled_texts(documents or [], files or [])
