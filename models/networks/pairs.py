"""The papers' relation models: an encoder, one way to pool its states for a pair, and a linear layer."""

import torch
from torch import Tensor, nn

from models.config import ModelConfig
from models.networks.encoders import new_encoder
from models.networks.layers import BothWays, mean_over, recur, token_mask
from models.pair_reader import OBJECT, SUBJECT

_FARTHEST = 60
_DISTANCE_WIDTH = 5


class TokenPool(nn.Module):
    """`cls`: the first token. `entity_starts`: the two opening marks. `fc`: the first, and two means."""

    def __init__(self, width: int, config: ModelConfig) -> None:
        super().__init__()
        self.name = str(config.pair_network)
        self.width = width * {"cls": 1, "entity_starts": 2, "fc": 3}[self.name]

    def forward(self, states: Tensor, roles: Tensor, mask: Tensor) -> Tensor:
        if self.name == "cls":
            return states[:, 0]
        members = [roles == SUBJECT, roles == OBJECT]
        if self.name == "fc":
            return torch.cat([states[:, 0], *(mean_over(states, member) for member in members)], -1)
        return torch.cat(
            [mean_over(states, member & (member.long().cumsum(1) == 1)) for member in members], -1
        )


class MaxPool(nn.Module):
    """A convolution or a recurrent layer over each token and its distances from the pair, then a maximum."""

    def __init__(self, width: int, config: ModelConfig) -> None:
        super().__init__()
        self.name, hidden = str(config.pair_network), config.relation_width
        self.distances = nn.ModuleList(nn.Embedding(2 * _FARTHEST + 1, _DISTANCE_WIDTH) for _ in range(2))
        width += 2 * _DISTANCE_WIDTH
        self.layer: nn.Module
        if self.name == "rnn":
            self.layer = nn.RNN(width, hidden, batch_first=True)
        elif self.name == "birnn":
            self.layer = BothWays(nn.RNN, width, hidden)
        else:
            self.layer = nn.Conv1d(width, hidden, kernel_size=3, padding=1)
        self.width = hidden * {"birnn": 2, "pcnn": 3}.get(self.name, 1)

    def forward(self, states: Tensor, roles: Tensor, mask: Tensor) -> Tensor:
        from_subject, from_object = (_distances(roles == role) for role in (SUBJECT, OBJECT))
        places = [
            embed(distance.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST)
            for embed, distance in zip(self.distances, (from_subject, from_object), strict=True)
        ]
        tokens = torch.cat([states, *places], -1) * mask.unsqueeze(-1)
        if self.name == "rnn":
            features = recur(self.layer, tokens)
        elif self.name == "birnn":
            features = self.layer(tokens, mask)
        else:
            features = self.layer(tokens.transpose(1, 2)).transpose(1, 2).relu()
        pieces = [mask]
        if self.name == "pcnn":
            # The subject always follows the sentence.
            pieces = [from_object <= 0, (from_object > 0) & (from_subject < 0), (from_subject >= 0) & mask]
        # Neither tanh nor ReLU gives less than -1.
        return torch.cat([features.masked_fill(~piece.unsqueeze(-1), -1).amax(1) for piece in pieces], -1)


def _distances(member: Tensor) -> Tensor:
    """Negative before the span, 0 inside it and positive after it: (batch, length)."""
    positions = torch.arange(member.shape[1], device=member.device)
    first = member.long().argmax(1, keepdim=True)
    last = first + member.long().sum(1, keepdim=True) - 1
    return (positions - first).clamp(max=0) + (positions - last).clamp(min=0)


class PairNetwork(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = new_encoder(config.encoder)
        pool = TokenPool if config.pair_network in ("fc", "cls", "entity_starts") else MaxPool
        self.pool = pool(self.encoder.width, config)
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(self.pool.width, len(config.relation_labels))

    def forward(self, ids: Tensor, hints: Tensor, lengths: Tensor) -> tuple[Tensor]:
        """`hints` is each token's role in the pair. Gives scores (batch, relation labels)."""
        mask = token_mask(ids, lengths)
        states = self.encoder(self.encoder.embeddings()(ids), mask)
        return (self.output(self.dropout(self.pool(states, hints.long(), mask))).float(),)
