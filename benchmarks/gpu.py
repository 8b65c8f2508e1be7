"""Times the GPU's tagging code beside the stock tagger, and compares its spans with the CPU's.

uv run --extra train python -m benchmarks.gpu SENTENCES.jsonl [--device cpu --sample 100]
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import typer

from benchmarks.stock_tagger import ENCODER, StockTagger
from benchmarks.tagger import seconds
from kg.schema import NAME_TYPES, PHRASE_TYPES
from models.alphabet import Alphabet
from models.config import ModelConfig
from models.extractor import SHIPPED, Extractor, load_extractor
from models.networks.model import Model
from models.runners.torch_runner import has_cuda
from models.training.recipe import Recipe
from models.training.starts import open_start

_WARM_UP = 32


def main(sentences: Path, device: str = "cuda", sample: int = 20_000) -> None:
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in sentences.read_bytes().splitlines()))[
        :sample
    ]
    half = device == "cuda"
    if half and not has_cuda():
        raise typer.BadParameter("no GPU was found. Try --device cpu --sample 100.")
    large, shipped = (Extractor(model.on(device, half).reader()) for model in (_large(), Model.load(SHIPPED)))
    taggers: dict[str, Callable[[list[str]], object]] = {
        "stock": StockTagger(device).tag,
        "cropdoc, the same bert-base weights": partial(_spans, large),
        "cropdoc, the shipped model": partial(_spans, shipped),
        "the same with relations, as in a build": partial(_spans, shipped, context="稻瘟病/症状"),
    }
    rates: dict[str, float] = {}
    for name, tag in taggers.items():
        tag(texts[:_WARM_UP])
        # Each returns its spans to the host, so no work is left on the device when the clock stops.
        rates[name] = sum(map(len, texts)) / seconds(partial(tag, texts))
        print(f"{name:40}{rates[name]:11,.0f} characters/s {rates[name] / rates['stock']:6.1f}x")
    here, in_onnx = _spans(shipped, texts), _spans(load_extractor(), texts)
    agreement = 200 * len(here & in_onnx) / (len(here) + len(in_onnx))
    print(f"spans shared with ONNX Runtime on the CPU: F1 {agreement:.2f}")


def _large() -> Model:
    """The stock tagger's own architecture, with heads as untrained as its are."""
    start = open_start(Recipe([], encoder=ENCODER))
    config = ModelConfig([NAME_TYPES + PHRASE_TYPES], encoder=start.encoder)
    model = Model.new(config, Alphabet(start.tokens), start.names)
    model.adopt(start.weights)
    return model


def _spans(extractor: Extractor, texts: list[str], context: str = "") -> set[tuple[int, int, int, str]]:
    readings = extractor.read([(text, context) for text in texts])
    return {(row, *span[:3]) for row, reading in enumerate(readings) for span in reading.spans}


if __name__ == "__main__":
    typer.run(main)
