"""What turns tokens into states: a Hugging Face encoder, or plain character vectors."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

# cuDNN's attention plans anew for each shape of batch, and batches by length seldom repeat one.
torch.backends.cuda.enable_cudnn_sdp(False)


class CharacterVectors(nn.Module):
    def __init__(self, vocab_size: int, hidden_size: int) -> None:
        super().__init__()
        self.width = hidden_size
        self.vectors = nn.Embedding(vocab_size, hidden_size)

    def embeddings(self) -> nn.Embedding:
        return self.vectors

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        return embedded


class Transformer(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.model = AutoModel.from_config(AutoConfig.for_model(**settings)).float()
        self.width: int = self.model.config.hidden_size
        if hasattr(self.model, "pooler"):
            self.model.pooler = None

    def embeddings(self) -> nn.Embedding:
        embeddings: nn.Embedding = self.model.get_input_embeddings()
        return embeddings

    def forward(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, embedding width) -> (batch, length, width)"""
        states: Tensor = self.model(inputs_embeds=embedded, attention_mask=mask.long()).last_hidden_state
        return states


Encoder = CharacterVectors | Transformer


def new_encoder(settings: dict[str, Any]) -> Encoder:
    return Transformer(settings) if "model_type" in settings else CharacterVectors(**settings)
