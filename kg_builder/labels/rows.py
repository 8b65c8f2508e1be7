"""A labelled text, whichever tool it came from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kg.schema import PHRASE_TYPES

# What a row says about its text. Tools that can, keep these beside it.
CONTEXT = ("subject", "section", "document")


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

    @property
    def context(self) -> dict[str, str]:
        return {key: getattr(self, key) for key in CONTEXT if getattr(self, key)}

    def as_json(self) -> dict[str, Any]:
        return {"text": self.text, "spans": [span.as_json() for span in self.spans], **self.context}
