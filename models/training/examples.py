"""A training example, which may label only some of the types."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import bioes
from models.pair_reader import one_pair
from models.spans import Piece, Span
from models.windows import windows

# exact: these boundaries. inside: part of a span that may be longer. maybe: may hold such a span.
Precision = Literal["exact", "inside", "maybe"]


class Label(NamedTuple):
    start: int
    end: int
    type: str
    relation: str | None = None
    precision: Precision = "exact"


@dataclass(frozen=True)
class Example:
    text: str
    labels: list[Label]
    # Only for these types does an unmarked character mean "not one of these".
    complete: frozenset[str]
    context: str = ""
    kinds: list[str] | None = None

    def __len__(self) -> int:
        return len(self.text) + len(self.context) + 2

    def windowed(self, size: int) -> Iterator["Example"]:
        for start, end, _ in windows(self.text, size):
            labels = [
                label._replace(start=label.start - start, end=label.end - start)
                if start <= label.start and label.end <= end
                else Label(max(label.start - start, 0), label.end - start, label.type, None, "maybe")
                for label in self.labels
                if label.start < end and label.end > start
            ]
            yield replace(self, text=self.text[start:end], labels=labels)

    def pairs(self) -> Iterator["Example"]:
        """One example for each span that has a relation, as a pair network reads it."""
        for label in self.labels if self.context else ():
            if label.relation:
                text, _, spans = one_pair(Piece(self.text, self.context), Span(*label[:3]))
                yield replace(self, text=text, labels=[Label(*s[:3], label.relation) for s in spans or ()])

    def allowed_tags(self, layer: list[str]) -> NDArray[np.bool_]:
        """The tags that the labels do not rule out: (characters, tags)."""
        allowed = np.ones((len(self.text), bioes.tag_count(len(layer))), dtype=bool)
        for index, name in enumerate(layer):
            allowed[:, bioes.tags_of(index)] = name not in self.complete
        for start, end, name, _, precision in self.labels:
            if name not in layer:
                continue
            index = layer.index(name)
            if precision != "maybe":
                allowed[start:end] = False
            if precision == "exact":
                allowed[range(start, end), bioes.span_tags(index, end - start)] = True
            else:
                allowed[start:end, bioes.tags_of(index)] = True
        return allowed
