"""An answer as a value. Each channel renders it in its own way."""

from dataclasses import dataclass, field
from typing import Any, Literal

from actions.query import Query

Status = Literal["answered", "clarify", "diagnosis", "declined", "emergency"]


@dataclass
class Block:
    """`advice` is a list that names pesticides: show it only together with the `warning` blocks."""

    kind: Literal["text", "list", "advice", "warning", "card", "table", "source"]
    title: str = ""
    lines: list[str] = field(default_factory=list)
    # A table's header comes first, and each row starts with its own heading.
    rows: list[list[str]] = field(default_factory=list)
    footer: str = ""

    @property
    def text(self) -> str:
        bullet = "· " if self.kind in ("list", "advice") else ""
        lines = [self.title, *(bullet + line for line in self.lines)]
        for heading, *cells in self.rows[1:]:
            lines += [
                f"【{heading}】",
                *(f"{name}：{cell}" for name, cell in zip(self.rows[0][1:], cells, strict=True)),
            ]
        return ("⚠ " if self.kind == "warning" else "") + "\n".join(filter(None, [*lines, self.footer]))


def say(*lines: str) -> Block:
    return Block("text", lines=list(lines))


@dataclass(frozen=True)
class Choice:
    label: str
    # What a button sends. It stands alone, so it also works after the conversation has moved on.
    text: str
    query: Query


@dataclass
class Answer:
    status: Status
    blocks: list[Block]
    kinds: list[str] = field(default_factory=list)
    subjects: list[str] = field(default_factory=list)
    candidates: list[str] = field(default_factory=list)
    facts: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[dict[str, str]] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    # The subject is known, but its documents say nothing on a point that was asked.
    silent: bool = False
    # What the next message may refer back to; None leaves the conversation as it was.
    memory: Query | None = None

    @property
    def text(self) -> str:
        options = "  ".join(f"{number}.{choice.label}" for number, choice in enumerate(self.choices, 1))
        return "\n".join(
            [*(block.text for block in self.blocks), *([f"回复数字：{options}"] if options else [])]
        )

    def as_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "kinds": self.kinds,
            "subjects": self.subjects,
            "candidates": self.candidates,
            "facts": self.facts,
            "warnings": self.warnings,
            "text": self.text,
            "silent": self.silent,
            "blocks": [vars(block) for block in self.blocks],
            "choices": [{"label": choice.label, "text": choice.text} for choice in self.choices],
        }


@dataclass(frozen=True)
class Conversation:
    """What is kept between turns, in Rasa's slots of the same names."""

    query: Query = field(default_factory=Query)
    choices: list[Choice] = field(default_factory=list)

    def after(self, answer: Answer) -> "Conversation":
        if answer.memory is None:
            return Conversation(self.query, answer.choices or self.choices)
        return Conversation(answer.memory, answer.choices)

    def as_slots(self) -> dict[str, Any]:
        choices = [vars(choice) | {"query": vars(choice.query)} for choice in self.choices]
        return {"query": vars(self.query), "choices": choices}

    @classmethod
    def from_slots(cls, slots: dict[str, Any]) -> "Conversation":
        choices = [Choice(c["label"], c["text"], Query(**c["query"])) for c in slots.get("choices") or []]
        return cls(Query(**slots.get("query") or {}), choices)
