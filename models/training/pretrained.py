"""Hugging Face encoders, by name or folder, with their vocabularies as our alphabets spell them."""

from pathlib import Path
from typing import Any

import models.networks  # noqa: F401  # Its settings must precede the import of transformers.

# isort: split
import torch
import transformers

from models.alphabet import Alphabet
from models.errors import ModelError


def read_encoder(name: str, kind: Any = transformers.AutoModel) -> tuple[Any, list[str]]:
    transformers.logging.set_verbosity_error()
    try:
        encoder = kind.from_pretrained(name, dtype=torch.float32)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise ModelError(
            f"Cannot load the encoder {name}. Name a Hugging Face model or folder. {cause}"
        ) from error
    ours = {
        tokenizer.pad_token: "[PAD]",
        tokenizer.unk_token: "[UNK]",
        tokenizer.cls_token: "[CLS]",
        tokenizer.sep_token: "[SEP]",
        tokenizer.mask_token: "[MASK]",
    }
    size = min(len(tokenizer), encoder.get_input_embeddings().num_embeddings)
    tokens = [ours.get(token, token) for token in tokenizer.convert_ids_to_tokens(range(size))]
    # vocab.txt holds one token a line.
    return encoder, [token if token and token.isprintable() else "[unused]" for token in tokens]


def read_masked_model(name: str) -> tuple[Any, list[str]]:
    model, tokens = read_encoder(name, transformers.AutoModelForMaskedLM)
    if not isinstance(model, transformers.BertForMaskedLM):
        raise ModelError(f"Pretraining needs BERT's architecture, and {name} is {model.config.model_type}.")
    return model, tokens


def write_encoder(encoder: Any, alphabet: Alphabet, folder: Path) -> None:
    encoder.half().save_pretrained(folder)
    alphabet.save(folder)
