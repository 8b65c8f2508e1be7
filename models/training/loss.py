"""What a batch of labelled examples teaches: its inputs and targets as arrays, and their loss."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.crf_decoding import Array
from models.networks.model import Model
from models.networks.one_pass import OnePassNetwork
from models.one_pass_reader import pair_positions
from models.pair_reader import pair_inputs, ruled_out
from models.runners import padded
from models.spans import Piece, Span
from models.training.assembly import labelled_names
from models.training.examples import Example
from models.training.recipe import Stage

# A question has one set of kinds but a document dozens of spans.
KIND_WEIGHT = 2.0
# Users' text holds names that no training set does.
_FORGOTTEN_NAMES = 0.15


@dataclass
class PairLoss:
    model: Model

    def prepare(self, batch: list[Example], stage: Stage, rng: np.random.Generator) -> dict[str, Array]:
        config = self.model.config
        pairs = [Piece(e.text, e.context, (Span(*e.labels[0][:3]),)) for e in batch]
        return {
            **pair_inputs(pairs, self.model.alphabet, config)._asdict(),
            "ruled_out": ruled_out(pairs, config),
            "relations": np.array([config.relation_labels.index(str(e.labels[0].relation)) for e in batch]),
        }

    def __call__(self, batch: dict[str, Tensor]) -> Tensor:
        [scores] = self.model.network(batch["ids"], batch["hints"], batch["lengths"])
        return functional.cross_entropy(
            scores + batch["ruled_out"], batch["relations"].long(), reduction="sum"
        )


@dataclass
class OnePassLoss:
    """Tags, relations and question kinds together."""

    model: Model

    def prepare(self, batch: list[Example], stage: Stage, rng: np.random.Generator) -> dict[str, Array]:
        config, alphabet = self.model.config, self.model.alphabet
        rows = [alphabet.encode(example.text, example.context) for example in batch]
        ids = padded(rows).astype(np.int64)
        arrays = {"hints": self._hints(batch, ids, rng), "lengths": np.array([*map(len, rows)])}
        positions = np.arange(ids.shape[1])
        # A question is too short to spare a character.
        lengths = np.array([0 if example.kinds else len(example.text) for example in batch])
        hidden = (
            (rng.random(ids.shape) < stage.hidden_share) & (positions > 0) & (positions <= lengths[:, None])
        )
        arrays["ids"] = np.where(hidden, alphabet["[MASK]"], ids)
        for index, layer in enumerate(config.layers):
            allowed = [example.allowed_tags(layer) for example in batch]
            if taught := [row for row, tags in enumerate(allowed) if not tags.all()]:
                arrays[f"rows{index}"] = np.array(taught)
                arrays[f"allowed{index}"] = padded([allowed[row] for row in taught])
        types, relations = config.types, config.relation_labels
        if pairs := [
            (row, len(example.text), start, end, types.index(name), relations.index(relation))
            for row, example in enumerate(batch)
            for start, end, name, relation, _ in example.labels
            if example.context and config.relations and relation in relations and name in types
        ]:
            table = np.array(pairs, dtype=np.int64)
            arrays["pairs"] = np.column_stack([table[:, 0], pair_positions(*table.T[1:4]), table[:, 4:]])
        if asked := {
            row: example.kinds for row, example in enumerate(batch) if example.kinds and config.kinds
        }:
            arrays["questions"] = np.array(list(asked))
            arrays["kinds"] = np.array([np.isin(config.kinds, kinds) for kinds in asked.values()], np.float32)
        return arrays

    def _hints(self, batch: list[Example], ids: Array, rng: np.random.Generator) -> Array:
        """An example's own labels are left out of the counts, or a hint would always be right."""
        model = self.model
        matches = model.names.find(ids)
        types = model.config.known_name_types
        # The model that this one starts from may have counted the same text under other types.
        inherited = [column for column, name in enumerate(types) if name not in model.config.types]
        for row, example in enumerate(batch):
            for name, column in labelled_names(example, model.alphabet, types):
                own = np.ix_(
                    (matches.rows == row) & (matches.hashes == np.uint64(name)), [column, *inherited]
                )
                matches.counts[own] = np.maximum(matches.counts[own], 1) - 1
        matches.counts[rng.random(len(matches.counts)) < _FORGOTTEN_NAMES] = 0
        return matches.hints(*ids.shape)

    def __call__(self, batch: dict[str, Tensor]) -> Tensor:
        network = self.model.network
        assert isinstance(network, OnePassNetwork)
        emissions, states, kinds = network(batch["ids"], batch["hints"], batch["lengths"])
        # Something to differentiate, should a batch teach nothing.
        loss: Tensor = 0 * kinds.sum()
        by_layer = emissions.split([head.emissions.out_features for head in network.tag_heads], -1)
        for index, (head, scores) in enumerate(zip(network.tag_heads, by_layer, strict=True)):
            if (allowed := batch.get(f"allowed{index}")) is not None:
                loss = loss + head.crf.loss(scores[batch[f"rows{index}"], 1 : allowed.shape[1] + 1], allowed)
        if (pairs := batch.get("pairs")) is not None:
            scores = network.relations(states[pairs[:, :1], pairs[:, 1:4]].flatten(1), pairs[:, 4])
            loss = loss + functional.cross_entropy(scores, pairs[:, 5], reduction="sum")
        if "kinds" in batch:
            asked = torch.index_select(kinds, 0, batch["questions"])
            loss = loss + KIND_WEIGHT * functional.binary_cross_entropy_with_logits(
                asked, batch["kinds"], reduction="sum"
            )
        return loss
