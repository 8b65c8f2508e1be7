"""Runs the models over a document's entries and makes its records."""

import re
from collections import Counter, OrderedDict
from collections.abc import Callable

from kg.crops import crops
from kg.graph import record_id
from kg.records import DocumentInfo, Fact, Record, Source
from kg.schema import SECTIONS
from kg_builder.facts import entry_facts
from kg_builder.items import Entry
from kg_builder.subjects import SubjectFinder
from models.alphabet import entry_context
from models.extractor import Extractor, Passage
from models.spans import Span

_ENTRIES_A_CORE = 24
# Collections repeat each other, so recent passages are remembered across files.
_REMEMBERED_PASSAGES = 20_000


class RecordMaker:
    def __init__(self, extractor: Extractor, finder: SubjectFinder, cores: int) -> None:
        self.finder = finder
        self._entries_at_once = _ENTRIES_A_CORE * cores
        self._extractor = extractor
        self._spans: OrderedDict[Passage, list[Span]] = OrderedDict()

    def records(
        self,
        info: DocumentInfo,
        starter: bool,
        entries: list[Entry],
        dropped: Counter[str],
        on_progress: Callable[[float], None],
    ) -> list[Record]:
        records: list[Record] = []
        for first in range(0, len(entries), self._entries_at_once):
            group = entries[first : first + self._entries_at_once]
            for entry, spans in zip(group, self._read(group), strict=True):
                facts = entry_facts(entry, spans, dropped)
                has_body = any(fact.relation == "morphology" for fact in facts)
                kind = self.finder.type_of(entry.subject, has_body)
                source = Source(
                    id=record_id(info, len(records)),
                    subject=entry.subject,
                    entry=entry.subject,
                    type=kind,
                    crop=_written_for(entry, kind, facts),
                    document=info.name,
                    title=entry.title,
                    starter=starter,
                )
                records.append(Record(source, entry.passages, facts))
            on_progress(len(records) / len(entries))
        return records

    def _read(self, entries: list[Entry]) -> list[list[list[Span]]]:
        wanted = [
            [(text, entry_context(entry.subject, SECTIONS[section])) for section, text in entry.passages]
            for entry in entries
        ]
        new = list({passage for passages in wanted for passage in passages if passage not in self._spans})
        self._spans.update(zip(new, (reading.spans for reading in self._extractor.read(new)), strict=True))
        spans = [[self._spans[passage] for passage in passages] for passages in wanted]
        while len(self._spans) > _REMEMBERED_PASSAGES:
            self._spans.popitem(last=False)
        return spans


def _written_for(entry: Entry, kind: str, facts: list[Fact]) -> str:
    """The crop whose growers this record addresses, or '' if it is general."""
    named = crops().split(entry.subject)[0]
    if kind == "Disease" and named:
        return named
    hosts = [fact.standard for fact in facts if fact.relation == "host" and fact.standard in crops().broader]
    # A pest's introduction lists all its hosts; its damage and control speak of one.
    damaged = _mentions(entry, "symptoms", hosts)
    evidence = damaged + _mentions(entry, "control", hosts)
    if entry.crop or not hosts:
        return entry.crop if len(evidence.keys() - {entry.crop}) < 2 else ""
    # Manuals describe the damage anew for each crop, but copy the control from one to the next.
    if len(damaged) == 1:
        return next(iter(damaged))
    evidence[hosts[0]] += 1
    [(crop, count)] = evidence.most_common(1)
    return crop if 2 * count > evidence.total() and (count > 1 or len(hosts) < 4) else ""


def _mentions(entry: Entry, section: str, hosts: list[str]) -> Counter[str]:
    """Not those within the subject's name, or a short form of it such as 玉米螟."""
    name = entry.subject
    own = re.compile("|".join(re.escape(name[start:]) for start in range(max(len(name) - 2, 1))))
    texts = (own.sub("", passage.text) for passage in entry.passages if passage.section == section)
    return Counter(crop for text in texts for crop in crops().mentioned(text) if crop in hosts)
