"""What the models find in a text."""

from collections.abc import Iterable
from typing import NamedTuple

from models.config import NO_RELATION

# A symptom that mentions a leaf is still one symptom, but these names matter more than a phrase.
_OUTRANK_PHRASES = frozenset({"Disease", "Pest", "Crop", "Pathogen"})


class Span(NamedTuple):
    """Character offsets into the unchanged text, end exclusive."""

    start: int
    end: int
    type: str
    layer: int = 0
    # How the span relates to the subject that the text was read with.
    relation: str = NO_RELATION
    confidence: float = 1.0


class Piece(NamedTuple):
    """Text that fits one pass of a network."""

    text: str
    # As `alphabet.entry_context` gives it. Spans get relations only where there is one.
    context: str = ""
    # With these, the text is not tagged: only their relations are wanted.
    spans: tuple[Span, ...] | None = None


class Reading(NamedTuple):
    spans: list[Span]
    kinds: dict[str, float]


def flatten(spans: Iterable[Span]) -> list[Span]:
    """One layer with no overlaps, as a single BIOES column would hold."""
    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=lambda span: (span.type not in _OUTRANK_PHRASES, -span.layer)):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            kept.append(span)
    return sorted(kept)
