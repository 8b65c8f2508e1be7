"""What one record has to say on one kind of question."""

from dataclasses import dataclass, field
from functools import cached_property

from actions.answer import Block, say
from actions.replies.sentences import Sentence, within
from kg.pesticides import Rule
from kg.records import REJECTED, Fact, Record


@dataclass(frozen=True)
class Asked:
    record: Record
    subject: str
    # The crop by which pesticides are judged; '' if it is not known.
    crop: str
    words: str
    # About how many characters the first page has for this topic.
    room: int

    @cached_property
    def pesticides(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """All that the record names, and those that an agronomist rejected."""
        facts = [fact for fact in self.record.facts if fact.relation == "chemical_control"]
        return tuple(f.object for f in facts), tuple(f.object for f in facts if f.review == REJECTED)


@dataclass
class Topic:
    summary: list[Block]
    facts: list[Fact]
    # What 更多 shows.
    details: list[Block] = field(default_factory=list)
    withheld: list[Rule] = field(default_factory=list)


def quoted(title: str, found: list[Sentence], room: int) -> Topic | None:
    """The first sentences as they stand, and the others on 更多."""
    if not found:
        return None
    shown = within(found, room)
    rest = [sentence for sentence in found if sentence not in shown]
    return Topic(
        [Block("text", title, ["".join(sentence.text for sentence in shown)])],
        [fact for sentence in shown for fact in sentence.facts],
        details_of(rest),
    )


def details_of(found: list[Sentence]) -> list[Block]:
    return [say(sentence.text) for sentence in found]


def distinct(facts: list[Fact], room: int) -> list[Fact]:
    """As many as fit, without those that only repeat or shorten an earlier one."""
    kept: list[Fact] = []
    for fact in facts:
        if not any(fact.standard in other.standard or other.standard == fact.standard for other in kept):
            room -= len(fact.object) + 1
            if room < 0 and kept:
                break
            kept.append(fact)
    return kept


def listed(facts: list[Fact], separator: str = "、") -> str:
    return separator.join(fact.object for fact in facts)
