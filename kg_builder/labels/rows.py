"""A labelled text, whichever tool it came from."""

import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kg.errors import CropdocError
from kg.schema import PHRASE_TYPES

# What a row says about its text. Tools that can, keep these beside it.
CONTEXT = ("subject", "section", "document")
# A tool's relation joins two spans, but a passage seldom names its subject. So it goes in the label.
_ARROW = "→"


class Label(NamedTuple):
    """Character offsets into the unchanged text, end exclusive."""

    start: int
    end: int
    type: str
    # To the row's subject. None is unlabelled, which is not the same as "none".
    relation: str | None = None
    # Only a model's suggestions have one.
    confidence: float | None = None

    @property
    def layer(self) -> int:
        return int(self.type in PHRASE_TYPES)

    @property
    def name(self) -> str:
        return label_name(self.type, self.relation)

    @classmethod
    def named(cls, start: int, end: int, name: str) -> "Label":
        kind, _, relation = name.partition(_ARROW)
        return cls(start, end, kind.strip(), relation.strip() or None)

    def fits(self, text: str) -> bool:
        return 0 <= self.start < self.end <= len(text)

    def as_json(self) -> list[Any]:
        return list(self[: 5 if self.confidence is not None else 4 if self.relation else 3])


@dataclass
class Row:
    text: str
    spans: list[Label]
    subject: str = ""
    section: str = ""
    document: str = ""
    # Where it was read, for messages: `train.jsonl, line 3`.
    place: str = field(default="", compare=False)
    # What its reader had to interpret. The checks show these as warnings.
    remarks: list[str] = field(default_factory=list, compare=False)

    def __post_init__(self) -> None:
        self.spans = sorted(dict.fromkeys(self.spans), key=lambda span: span[:3])
        for span in self.spans:
            if not span.type or not span.name.isprintable():
                raise CropdocError(f"{self.place}: {span.name!r} cannot be the name of a label.")

    @property
    def context(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in CONTEXT if getattr(self, key)}

    @property
    def is_suggested(self) -> bool:
        return any(span.confidence is not None for span in self.spans)

    @property
    def wording(self) -> str:
        """The same for copies that differ only in spacing or in the width of their characters."""
        return "".join(unicodedata.normalize("NFKC", self.text).split())

    def as_json(self) -> dict[str, Any]:
        return {"text": self.text, "spans": [span.as_json() for span in self.spans], **self.context}


def label_name(kind: str, relation: str | None) -> str:
    """As a labelling tool shows it: `Crop→host`."""
    return f"{kind}{_ARROW}{relation}" if relation else kind
