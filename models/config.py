"""What a model predicts and of which parts it is made, as stored in config.json."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from models.errors import ModelError

FORMAT_VERSION = 2
NO_RELATION = "none"
PairNetworkName = Literal["fc", "cls", "entity_starts", "cnn", "pcnn", "rnn", "birnn"]


@dataclass(frozen=True)
class ModelConfig:
    # Each layer is one BIOES sequence, so a name can lie inside a phrase.
    layers: list[list[str]]
    # The entity types that each relation takes as its object.
    relations: dict[str, list[str]] = field(default_factory=dict)
    kinds: list[str] = field(default_factory=list)
    # Set for a relation model that reads one pair at a time, and tags nothing.
    pair_network: PairNetworkName | None = None
    # A Hugging Face configuration or, for plain character vectors, only their two sizes.
    encoder: dict[str, Any] = field(default_factory=dict)
    # The types whose labelled names the network is told of when they recur.
    known_name_types: list[str] = field(default_factory=list)
    # 0 leaves the BiLSTM out.
    lstm_width: int = 128
    crf: bool = True
    dropout: float = 0.1
    relation_width: int = 192
    # Characters of text in one pass. Attention cost grows with its square.
    window: int = 128
    # The settings in which a second tagger differs from this one. Their tag scores are averaged.
    companion: dict[str, Any] = field(default_factory=dict)

    @property
    def types(self) -> list[str]:
        return [name for layer in self.layers for name in layer]

    @property
    def relation_labels(self) -> list[str]:
        return [NO_RELATION, *self.relations]

    @property
    def relation_fits(self) -> list[list[bool]]:
        """Which relations each type can be the object of: (types, relation labels)."""
        return [[True, *(name in types for types in self.relations.values())] for name in self.types]

    def of_companion(self) -> "ModelConfig":
        return replace(self, **{**self.companion, "relations": {}, "kinds": [], "companion": {}})

    def save(self, folder: Path) -> None:
        stored = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / "config.json").write_text(json.dumps(stored, indent=1, ensure_ascii=False) + "\n", "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "ModelConfig":
        try:
            stored = json.loads((folder / "config.json").read_text("utf-8"))
            version = stored.pop("format_version")
            if version > FORMAT_VERSION:
                raise ModelError(f"The model in {folder} has format {version}. Upgrade cropdoc.")
            return cls(**stored)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(
                f"{folder} holds no cropdoc model ({error}). Name a folder made by `cropdoc train`."
            ) from error
