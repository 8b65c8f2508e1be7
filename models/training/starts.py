"""What training starts from: a model of ours, a Hugging Face encoder, or character vectors."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from models.alphabet import SPECIAL_TOKENS, token_of
from models.config import ModelConfig
from models.errors import ModelError
from models.known_names import KnownNames
from models.loading import SHIPPED, explained_damage
from models.networks.model import Model
from models.training.pretrained import read_encoder
from models.training.recipe import Recipe


@dataclass
class Start:
    tokens: list[str]
    encoder: dict[str, Any]
    # Named as in our networks.
    weights: dict[str, Tensor] = field(default_factory=dict)
    config: ModelConfig | None = None
    names: KnownNames = field(default_factory=KnownNames.none)


def start_folder(recipe: Recipe) -> Path:
    return SHIPPED if recipe.start == "shipped" else Path(recipe.start)


def open_start(recipe: Recipe) -> Start:
    if recipe.start:
        with explained_damage(start_folder(recipe)):
            model = Model.load(start_folder(recipe))
        weights = model.network.state_dict()
        return Start(model.alphabet.tokens, model.config.encoder, weights, model.config, model.names)
    if recipe.encoder:
        encoder, tokens = read_encoder(recipe.encoder)
        # Attention dropout costs a fifth of a CPU step, because it rules out the fused kernel.
        settings = encoder.config.to_diff_dict() | {"attention_probs_dropout_prob": 0.0}
        return Start(tokens, settings, encoder.state_dict(prefix="encoder.model."))
    if recipe.vectors:
        return _character_vectors(Path(recipe.vectors))
    return Start(SPECIAL_TOKENS, {"hidden_size": recipe.vector_width})


def missing_tokens(tokens: list[str], texts: Iterable[str]) -> list[str]:
    """Characters that occur only once stay unknown, so that [UNK] is trained too."""
    counts = Counter[str]()
    for character, count in Counter("".join(texts)).items():
        counts[token_of(character)] += count
    wanted = [*SPECIAL_TOKENS, *sorted(token for token, count in counts.items() if count > 1)]
    known = set(tokens)
    return [token for token in dict.fromkeys(wanted) if token not in known]


def start_as_unknown(embeddings: Tensor, unknown: int, first_new: int) -> None:
    """An encoder knows what to do with [UNK], and nothing of a random vector."""
    new = embeddings.data[first_new:]
    new.copy_(embeddings.data[unknown] + 0.3 * embeddings.data[:first_new].std() * torch.randn_like(new))


def _character_vectors(path: Path) -> Start:
    """The text format of Word2Vec and GloVe. Longer words, and Word2Vec's header, are passed over."""
    vectors: dict[str, list[float]] = {}
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for line in lines:
                if line[1:2].isspace() and len(values := line[2:].split()) > 1:
                    vectors.setdefault(token_of(line[0]), list(map(float, values)))
        known = {token: vector for token, vector in vectors.items() if token not in SPECIAL_TOKENS}
        table = torch.tensor(list(known.values()))
    except (OSError, ValueError) as error:
        raise ModelError(f"Cannot read {path} as Word2Vec or GloVe vectors in UTF-8 text: {error}") from error
    if not known:
        raise ModelError(f"{path} has no vector for any single character, and the models read characters.")
    # Scaled as random ones are, so that one learning rate suits any file.
    table = torch.cat([torch.randn(len(SPECIAL_TOKENS), table.shape[1]), table / table.std()])
    return Start(
        [*SPECIAL_TOKENS, *known], {"hidden_size": table.shape[1]}, {"encoder.vectors.weight": table}
    )
