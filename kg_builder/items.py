"""What passes between the builder's first stages: file -> items -> entries."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kg.records import Passage


class Prose(NamedTuple):
    """Running text. Lines that start with # are headings, as in Markdown."""

    text: str
    title: str = ""


class Row(NamedTuple):
    """One entry of a table. A cell's section is None if its column does not say."""

    name: str
    crop: str
    cells: list[tuple[str | None, str]]
    # What answers cite in place of the file's name.
    source: str = ""


class Triple(NamedTuple):
    subject: str
    relation: str
    object: str
    quote: str = ""
    crop: str = ""


class Dropped(NamedTuple):
    what: str
    reason: str


Item = Prose | Row | Triple | Dropped


@dataclass
class Entry:
    subject: str
    # The name or heading as the document has it.
    heading: str
    passages: list[Passage]
    # The crop that a column, a chapter or the file's name gives.
    crop: str = ""
    title: str = ""
    triples: list[Triple] = field(default_factory=list)
