"""Relations as the papers find them: one pass of a network for each (subject, span) pair."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.alphabet import OBJECT_MARKS, SUBJECT_MARKS, Alphabet
from models.bioes import FORBIDDEN
from models.config import ModelConfig
from models.crf_decoding import Array
from models.one_pass_reader import best_labels
from models.runners import Inputs, Runner, padded
from models.spans import Piece, Reading, Span

SUBJECT, OBJECT = 1, 2
MARKED_NETWORKS = ("cls", "entity_starts")
_SENTENCE_ENDS = re.compile("[。！？!?\n]")


@dataclass
class PairReader:
    config: ModelConfig
    alphabet: Alphabet
    runner: Runner

    def read(self, pieces: Sequence[Piece]) -> list[Reading]:
        pairs = [[one_pair(piece, span) for span in piece.spans or ()] for piece in pieces]
        ordered = sorted({pair for some in pairs for pair in some}, key=lambda pair: (-len(pair.text), pair))
        results = self.runner.run(ordered, lambda b: pair_inputs(b, self.alphabet, self.config), self._decode)
        found = dict(zip(ordered, results, strict=True))
        return [
            Reading(
                [
                    span._replace(relation=found[pair][0], confidence=span.confidence * found[pair][1])
                    for span, pair in zip(piece.spans or (), some, strict=True)
                ],
                {},
            )
            for piece, some in zip(pieces, pairs, strict=True)
        ]

    def _decode(self, batch: Sequence[Piece], outputs: list[Array]) -> list[tuple[str, float]]:
        best, sure = best_labels(self.runner.get(outputs[0]) + ruled_out(batch, self.config))
        return list(zip((self.config.relation_labels[index] for index in best), sure.tolist(), strict=True))


def one_pair(piece: Piece, span: Span) -> Piece:
    """The span alone, in its own sentence."""
    start = max((mark.end() for mark in _SENTENCE_ENDS.finditer(piece.text, 0, span.start)), default=0)
    after = _SENTENCE_ENDS.search(piece.text, span.end)
    moved = Span(span.start - start, span.end - start, span.type)
    return Piece(piece.text[start : after.end() if after else None], piece.context, (moved,))


def ruled_out(pairs: Sequence[Piece], config: ModelConfig) -> Array:
    """Scores that forbid the relations which do not take the span's type: (pairs, relation labels)."""
    types = [config.types.index(span.type) for pair in pairs for span in pair.spans or ()]
    return np.where(config.relation_fits, 0, FORBIDDEN).astype(np.float32)[types]


def pair_inputs(pairs: Sequence[Piece], alphabet: Alphabet, config: ModelConfig) -> Inputs:
    """`[CLS] sentence [SEP] subject/section`. A token's hint says which of the pair it belongs to."""
    rows, roles = [], []
    marks = {SUBJECT: SUBJECT_MARKS, OBJECT: OBJECT_MARKS} if config.pair_network in MARKED_NETWORKS else {}
    for text, context, spans in pairs:
        [span] = spans or ()
        subject, slash, section = context.rpartition("/")
        parts: list[tuple[Sequence[str], int]] = [
            (["[CLS]", *text[: span.start]], 0),
            (text[span.start : span.end], OBJECT),
            ([*text[span.end :], "[SEP]"], 0),
            (subject, SUBJECT),
            (slash + section, 0),
        ]
        tokens = [
            (token, role)
            for part, role in parts
            for token in ([marks[role][0], *part, marks[role][1]] if role in marks else part)
        ]
        rows.append([alphabet[token] for token, _ in tokens])
        roles.append([role for _, role in tokens])
    lengths = np.array([*map(len, rows)], np.int64)
    return Inputs(padded(rows).astype(np.int64), padded(roles).astype(np.uint8), lengths)
