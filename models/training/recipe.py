"""A recipe: which network to train, on which sets, in which stages. docs/training.md describes the file."""

import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from models.config import ModelConfig, PairNetworkName
from models.errors import ModelError
from models.training.examples import Precision

PRESETS = Path(__file__).parents[1] / "recipes"
# The sources that the command line fills.
LABELS, DEV = "labels", "dev"
EVERY_TYPE = "*"
Optimizer = Literal["adamw", "adam", "sgd"]


@dataclass(frozen=True)
class Source:
    format: Literal["spans", "offsets", "questions"] = "spans"
    path: str = ""
    # The set's own labels, as (our type, how far its boundaries can be trusted).
    labels: dict[str, tuple[str, Precision]] = field(default_factory=dict)
    complete: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Stage:
    epochs: int
    # How much of each source one epoch sees: 0.5 is a random half, 2 is all of it twice.
    shares: dict[str, float] = field(default_factory=lambda: {LABELS: 1})
    optimizer: Optimizer = "adamw"
    encoder_rate: float = 2e-4
    head_rate: float = 2e-3
    crf_rate: float = 3e-2
    # The share of the peak rates that is left at the end, for a stage that another follows.
    final_rate: float = 0.0
    # Only AdamW has one by default: in Adam it is a penalty, which wears a pretrained encoder away.
    weight_decay: float | None = None
    # A batch is this many examples or, without that, this many tokens.
    batch_size: int = 0
    batch_tokens: int = 1200
    # The share of characters that are hidden, so that names must be told from what surrounds them.
    hidden_share: float = 0.0

    def __post_init__(self) -> None:
        if self.optimizer not in get_args(Optimizer):
            raise ValueError(f"the optimizer {self.optimizer} is none of {', '.join(get_args(Optimizer))}")
        if min(self.epochs, self.batch_tokens) < 1 or min(self.batch_size, *self.shares.values()) < 0:
            raise ValueError("epochs, shares and batches must be positive")


@dataclass(frozen=True)
class Recipe:
    stages: list[Stage]
    sources: dict[str, Source] = field(default_factory=dict)
    # Fields of `ModelConfig`.
    model: dict[str, Any] = field(default_factory=dict)
    # What it starts from: a model of ours, an encoder, or character vectors, which are random without a file.
    start: str = ""
    encoder: str = ""
    vectors: str = ""
    vector_width: int = 100
    known_names: bool = False
    # The types of a layer that is trained beside the others and then dropped.
    auxiliary_types: list[str] = field(default_factory=list)
    # The recipe of a tagger on character vectors, which joins this one if that raises the dev F1.
    companion: str = ""
    # Stops after this many epochs with no gain on the `dev` source, and keeps the best. 0 keeps the last.
    patience: int = 5
    seed: int = 0

    @classmethod
    def load(cls, name: str) -> "Recipe":
        """A preset's name, or a file."""
        path = PRESETS / f"{name}.json" if name in presets() else Path(name)
        if not path.is_file():
            raise ModelError(f"{name} is neither a file nor a preset: {', '.join(presets())}.")
        try:
            stored = json.loads(path.read_bytes())
            # Sources that several presets use are written once.
            inherited = cls.load(stored.pop("sources_of")).sources if "sources_of" in stored else {}
            own = {name: Source(**source) for name, source in stored.pop("sources", {}).items()}
            recipe = cls([Stage(**stage) for stage in stored.pop("stages")], inherited | own, **stored)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"Cannot read the recipe {path}: {error}") from error
        if unknown := recipe.drawn_sources - {*recipe.sources, LABELS}:
            raise ModelError(f"The stages of {path} name sources that it lacks: {sorted(unknown)}")
        if unknown := set(recipe.model) - {setting.name for setting in fields(ModelConfig)}:
            raise ModelError(f"The model of {path} has unknown settings: {sorted(unknown)}")
        if recipe.model.get("pair_network") not in (None, *get_args(PairNetworkName)):
            raise ModelError(f"The pair_network of {path} is none of {', '.join(get_args(PairNetworkName))}.")
        return recipe

    @property
    def drawn_sources(self) -> set[str]:
        return {name for stage in self.stages for name in stage.shares}


def presets() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.json"))
