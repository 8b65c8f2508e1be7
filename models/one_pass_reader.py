"""Turns a tagger's outputs into spans, their relations and question kinds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from models import bioes
from models.alphabet import Alphabet
from models.config import ModelConfig
from models.crf_decoding import Array, Transitions
from models.known_names import KnownNames
from models.runners import Inputs, Runner, padded
from models.spans import Piece, Reading, Span

Floats = NDArray[np.float64]
# The row, start, end and index among the model's types of each span: (4, spans).
SpanTable = NDArray[np.intp]


@dataclass
class OnePassReader:
    config: ModelConfig
    alphabet: Alphabet
    runner: Runner
    names: KnownNames
    transitions: list[Transitions]

    def read(self, pieces: Sequence[Piece]) -> list[Reading]:
        return self.runner.run(pieces, self._encode, self._decode)

    def names_only(self) -> "OnePassReader":
        """The same network, with only its first layer of types decoded."""
        config = replace(self.config, layers=self.config.layers[:1])
        return replace(self, config=config, transitions=self.transitions[:1])

    def _encode(self, batch: Sequence[Piece]) -> Inputs:
        rows = [self.alphabet.encode(text, context) for text, context, _ in batch]
        ids = padded(rows).astype(np.int64)
        return Inputs(ids, self.names.find(ids).hints(*ids.shape), np.array([*map(len, rows)], np.int64))

    def _decode(self, batch: Sequence[Piece], outputs: list[Array]) -> list[Reading]:
        emissions, states, kind_scores = outputs
        lengths = np.array([len(piece.text) for piece in batch])
        has_context = np.array([bool(piece.context) for piece in batch])
        if batch[0].spans is None:
            table, confidences = self._tag(emissions, lengths, bool(has_context.any()))
        else:
            table, confidences = self._given(batch)
        relations = np.zeros(len(confidences), dtype=np.intp)
        related = has_context[table[0]]
        if self.config.relations and related.any():
            relations[related], sure = self._relate(table[:, related], states, lengths)
            confidences[related] *= sure
        types, labels = self.config.types, self.config.relation_labels
        layers = [layer for layer, names in enumerate(self.config.layers) for _ in names]
        spans = [
            Span(start, end, types[index], layers[index], labels[relation], confidence)
            for start, end, index, relation, confidence in zip(
                *table[1:].tolist(), relations.tolist(), confidences.tolist(), strict=True
            )
        ]
        bounds = pairwise(np.searchsorted(table[0], range(len(batch) + 1)).tolist())
        kinds = (0.5 + 0.5 * np.tanh(self.runner.get(kind_scores) / 2)).tolist()
        return [
            Reading(spans[first:last], {} if context else dict(zip(self.config.kinds, asked, strict=False)))
            for (_, context, _), (first, last), asked in zip(batch, bounds, kinds, strict=True)
        ]

    def _tag(self, emissions: Array, lengths: NDArray[np.intp], rated: bool) -> tuple[SpanTable, Floats]:
        """Only facts use the confidence, and a question is quicker without it."""
        runner, tables, confidences = self.runner, [], []
        row_lengths, first_tag, first_type = runner.put(lengths), 0, 0
        for types, crf in zip(self.config.layers, self.transitions, strict=True):
            scores = emissions[:, 1 : lengths.max() + 1, first_tag : first_tag + len(crf.end)]
            paths = crf.best_paths(scores, row_lengths)
            rows, starts, ends, _ = table = bioes.decode(runner.get(paths))
            confidence = np.ones(len(rows))
            if rated:
                chosen = paths[:, :, None] == runner.put(np.arange(len(crf.end)))
                sure = runner.get((crf.marginals(scores, row_lengths) * chosen).sum(2))
                summed = np.pad(sure, [(0, 0), (1, 0)]).cumsum(1)
                confidence = np.minimum((summed[rows, ends] - summed[rows, starts]) / (ends - starts), 1)
            table[3] += first_type
            tables.append(table)
            confidences.append(confidence)
            first_tag, first_type = first_tag + len(crf.end), first_type + len(types)
        table = np.hstack(tables)
        order = np.lexsort(table[::-1])
        return table[:, order], np.hstack(confidences)[order]

    def _given(self, batch: Sequence[Piece]) -> tuple[SpanTable, Floats]:
        spans = [(row, span) for row, piece in enumerate(batch) for span in piece.spans or ()]
        types = self.config.types
        table = np.array([(row, span.start, span.end, types.index(span.type)) for row, span in spans])
        return table.T, np.array([span.confidence for _, span in spans])

    def _relate(self, table: SpanTable, states: Array, lengths: NDArray[np.intp]) -> tuple[Array, Floats]:
        rows, starts, ends, types = table
        put = self.runner.put
        pairs = states[put(rows[:, None]), put(pair_positions(lengths[rows], starts, ends))]
        return best_labels(self.runner.get(self.runner.relate(pairs.reshape(len(rows), -1), put(types))))


def pair_positions(text_lengths: Array, starts: Array, ends: Array) -> Array:
    """The tokens that stand for a pair: the subject's first, and the span's first and last."""
    return np.column_stack([text_lengths + 2, starts + 1, ends])


def best_labels(scores: Array) -> tuple[Array, Floats]:
    """Each row's best label, and its probability."""
    return scores.argmax(1), 1 / np.exp(scores - scores.max(1, keepdims=True), dtype=float).sum(1)
