"""Reads text of any length: spans, their relations and question kinds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from models.errors import ModelError
from models.loading import SHIPPED, Reader, open_reader
from models.runners import Device
from models.spans import Piece, Reading, Span
from models.windows import Window, windows

__all__ = ["SHIPPED", "Extractor", "Passage", "load_extractor"]

# A text, and the context that `alphabet.entry_context` gives it.
Passage = tuple[str, str]


@dataclass
class Extractor:
    tagger: Reader
    # Without it, relations come from the tagger's own pass.
    relation_model: Reader | None = None

    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        """Spans get relations where there is a context. Each distinct window is read once."""
        cuts = [list(windows(text, self.tagger.config.window)) for text, _ in passages]
        pieces = [
            [Piece(text[start:end], context) for start, end, _ in cut]
            for (text, context), cut in zip(passages, cuts, strict=True)
        ]
        read = _read_once(self.tagger, (piece for parts in pieces for piece in parts))
        readings = [_joined(cut, [read[p] for p in parts]) for cut, parts in zip(cuts, pieces, strict=True)]
        if not self.relation_model:
            return readings
        related = self.relate(passages, [reading.spans for reading in readings])
        return [Reading(spans, reading.kinds) for spans, reading in zip(related, readings, strict=True)]

    def relate(self, passages: Sequence[Passage], spans: Sequence[Sequence[Span]]) -> list[list[Span]]:
        """The relations of spans that were found by other means."""
        model = self.relation_model or self.tagger
        known = set(model.config.types)
        related = [list(some) for some in spans]
        wanted: list[tuple[Piece, int, list[int]]] = []
        for row, (text, context) in enumerate(passages):
            waiting = sorted(enumerate(spans[row]), key=lambda numbered: -numbered[1].start)
            for start, end, handover in windows(text, model.config.window) if context else ():
                inside = {}
                while waiting and waiting[-1][1].start < handover:
                    index, span = waiting.pop()
                    if span.type in known:
                        inside[index] = span._replace(
                            start=span.start - start, end=min(span.end, end) - start
                        )
                if inside:
                    wanted.append((Piece(text[start:end], context, tuple(inside.values())), row, [*inside]))
        read = _read_once(model, (piece for piece, _, _ in wanted))
        for piece, row, indexes in wanted:
            for index, span in zip(indexes, read[piece].spans, strict=True):
                related[row][index] = spans[row][index]._replace(
                    relation=span.relation, confidence=span.confidence
                )
        return related


def _read_once(reader: Reader, pieces: Iterable[Piece]) -> dict[Piece, Reading]:
    ordered = sorted(dict.fromkeys(pieces), key=lambda piece: -len(piece.text))
    return dict(zip(ordered, reader.read(ordered), strict=True))


def _joined(cut: list[Window], readings: list[Reading]) -> Reading:
    if len(readings) == 1:
        return readings[0]
    whole = Reading([], {})
    free_from: dict[int, int] = {}
    handed_over = 0
    for window, (spans, kinds) in zip(cut, readings, strict=True):
        for span in spans:
            start, end = span.start + window.start, span.end + window.start
            if max(free_from.get(span.layer, 0), handed_over) <= start < window.handover:
                whole.spans.append(Span(start, end, *span[2:]))
                free_from[span.layer] = end
        for kind, probability in kinds.items():
            whole.kinds[kind] = max(probability, whole.kinds.get(kind, 0))
        handed_over = window.handover
    return whole


def load_extractor(
    folder: Path = SHIPPED, relations: Path | None = None, device: Device = "cpu"
) -> Extractor:
    """One copy for the process, shared by the builder, the NLU component and the actions."""
    return _loaded(folder, relations, device)


@cache
def _loaded(folder: Path, relations: Path | None, device: Device) -> Extractor:
    extractor = Extractor(open_reader(folder, device), open_reader(relations, device) if relations else None)
    if extractor.tagger.config.pair_network:
        raise ModelError(f"{folder} holds a relation model, not a tagger. Give it as --relation-model.")
    if extractor.relation_model and not extractor.relation_model.config.relations:
        raise ModelError(f"{relations} holds a tagger that finds no relations. Give it as --model.")
    return extractor
