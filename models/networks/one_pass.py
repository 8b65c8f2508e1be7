"""A tagger, with relation and question-kind heads on the same pass. Its BiLSTM and CRF are optional."""

import torch
from torch import Tensor, nn

from models import bioes
from models.config import ModelConfig
from models.networks.crf import Crf
from models.networks.encoders import new_encoder
from models.networks.layers import BothWays, mean_over, token_mask

# Embeddings are small numbers, which a head's learning rate would otherwise swamp.
_EMBEDDING_SCALE = 0.05


class TagHead(nn.Module):
    def __init__(self, width: int, type_count: int, crf: bool) -> None:
        super().__init__()
        self.emissions = nn.Linear(width, bioes.tag_count(type_count))
        self.crf = Crf(type_count, learned=crf)
        # Marginalising never pushes down a type that no set labels, so O must start ahead.
        self.emissions.bias.data[0] = 6.0


class RelationHead(nn.Module):
    """Classifies (entry subject, span) pairs."""

    ruled_out: Tensor

    def __init__(self, state_width: int, config: ModelConfig) -> None:
        super().__init__()
        self.pair = nn.Linear(3 * state_width, config.relation_width)
        self.object_type = nn.Embedding(len(config.types), config.relation_width)
        self.output = nn.Linear(config.relation_width, len(config.relation_labels))
        ruled_out = torch.where(torch.tensor(config.relation_fits), 0.0, bioes.FORBIDDEN)
        self.register_buffer("ruled_out", ruled_out, persistent=False)

    def forward(self, pairs: Tensor, types: Tensor) -> Tensor:
        """`pairs` joins the states of the subject and the span's two ends: (pairs, 3 * width)."""
        logits: Tensor = self.output(torch.relu(self.pair(pairs) + self.object_type(types)))
        return logits.float() + self.ruled_out[types]


class OnePassNetwork(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = new_encoder(config.encoder)
        width, recurrent_width = self.encoder.width, 2 * config.lstm_width
        self.dropout = nn.Dropout(config.dropout)
        self.known_names = None
        if config.known_name_types:
            # One part joins the embeddings and one the encoder's states. At first neither changes anything.
            joined = self.encoder.embeddings().embedding_dim + width
            self.known_names = nn.Linear(4 * len(config.known_name_types), joined, bias=False)
            nn.init.zeros_(self.known_names.weight)
        self.lstm = BothWays(nn.LSTM, width, config.lstm_width) if config.lstm_width else None
        # Keyed by their types, so that a model made from this one takes over the layers that it shares.
        self.taggers = nn.ModuleDict(
            {
                str(layer).replace(".", "_"): TagHead(recurrent_width or width, len(layer), config.crf)
                for layer in config.layers
            }
        )
        if config.relations:
            self.relations = RelationHead(width + recurrent_width, config)
        self.kinds = nn.Linear(2 * width, max(len(config.kinds), 1))
        self.kinds.bias.data.fill_(-3.0)
        self.companion = OnePassNetwork(config.of_companion()) if config.companion else None

    @property
    def tag_heads(self) -> list[TagHead]:
        return [head for head in self.taggers.values() if isinstance(head, TagHead)]

    def transitions(self) -> list[list[Tensor]]:
        """Each layer's start, between and end scores."""
        own = [[scores.detach().float() for scores in head.crf.parameters()] for head in self.tag_heads]
        if not self.companion:
            return own
        layers = zip(own, self.companion.transitions(), strict=True)
        return [[(ours + theirs) / 2 for ours, theirs in zip(*layer, strict=True)] for layer in layers]

    def forward(self, ids: Tensor, hints: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Emissions (batch, length, tags), states (batch, length, width), kinds (batch, kinds)."""
        mask, embedded = token_mask(ids, lengths), self.encoder.embeddings()(ids)
        if self.known_names:
            hinted = self.known_names(torch.log(1 + hints.to(embedded.dtype)))
            below, above = hinted.split([embedded.shape[-1], self.encoder.width], -1)
            encoded = self.encoder(embedded + _EMBEDDING_SCALE * below, mask) + above
        else:
            encoded = self.encoder(embedded, mask)
        encoded = self.dropout(encoded)
        states = [encoded, self.lstm(encoded, mask)] if self.lstm else [encoded]
        emissions = torch.cat([head.emissions(states[-1]) for head in self.tag_heads], dim=-1).float()
        if self.companion:
            emissions = (emissions + self.companion(ids, hints, lengths)[0]) / 2
        return (
            emissions,
            torch.cat(states, dim=-1),
            self.kinds(torch.cat([encoded[:, 0], mean_over(encoded, mask)], dim=-1)).float(),
        )
