"""One revision of the graph, with the indexes that answering needs."""

import math
import re
from collections import Counter, defaultdict
from functools import cached_property

from actions.remembering import remembered
from kg.crops import crops
from kg.folding import name_key
from kg.graph import Graph
from kg.records import Record, Source

_CACHED_ENTRIES = 512
_STATED_COMMONNESS = [
    (re.compile("少见|偶[有尔]?发生?|零星|[为危]害[较不][轻重大]|次要|局部|个别"), -1.0),
    (re.compile("较常见|普通病害"), 0.5),
    (re.compile("(?<![较不])常见|普遍|各地均|主要[病虫害]|重要[病虫害]|毁灭性|三大"), 1.0),
]


class Catalogue:
    def __init__(self, graph: Graph) -> None:
        graph.check()
        self.graph = graph
        hosts, aliases = graph.objects("host"), graph.objects("alias")
        self.by_subject: dict[str, list[Source]] = defaultdict(list)
        self._by_entry: dict[str, list[Source]] = defaultdict(list)
        self._hosts: dict[str, set[str]] = defaultdict(set)
        self._record_hosts, self._pathogens = hosts, graph.objects("pathogen")
        self._subjects_by_host: dict[str, set[str]] = defaultdict(set)
        self.aliases: dict[str, set[str]] = defaultdict(set)
        self.by_id = {source.id: source for source in graph.sources()}
        for source in self.by_id.values():
            self.by_subject[source.subject].append(source)
            self._by_entry[source.entry].append(source)
            self.aliases[source.subject].update(aliases.get(source.id, []))
            for host in filter(None, [source.crop, *hosts.get(source.id, [])]):
                self._hosts[source.entry].add(host)
                self._subjects_by_host[host].add(source.subject)
        self.by_subject = dict(self.by_subject)
        self._entry_records = remembered(self._read_entry, _CACHED_ENTRIES)
        self._hosts_covering = remembered(self._covering, _CACHED_ENTRIES)
        self.on_crop = remembered(self._on_crop, _CACHED_ENTRIES)
        self.commonness = self._commonness()

    def entry(self, subject: str) -> str:
        return self.by_subject[subject][0].entry

    def is_pest(self, subject: str) -> bool:
        return self.by_subject[subject][0].type == "Pest"

    def is_viral(self, subject: str) -> bool:
        return any(
            "病毒" in name for source in self.sources(subject) for name in self._pathogens.get(source.id, [])
        )

    def own_crop(self, subject: str) -> str:
        """A disease belongs to one crop. A pest does not, whatever its name says."""
        return "" if self.is_pest(subject) else self.by_subject[subject][0].crop

    def closeness(self, subject: str, crop: str) -> int:
        """3: written for this crop. 2: names it as a host. 1: names its family. 0: neither."""
        return max(self._record_closeness(source, crop) for source in self.sources(subject))

    def ranked_sources(self, subject: str, crop: str) -> list[Source]:
        """Where the entry is written about, the most fitting first."""

        def rank(source: Source) -> tuple[object, ...]:
            fit = self._record_closeness(source, crop) if crop else 0
            # A station's own word outranks the starter handbook unless it is for another crop.
            is_apt = not source.crop or not crop or fit == 3
            return not is_apt, source.starter, -fit, source.subject != subject

        return sorted(self.sources(subject), key=rank)

    def records(self, subject: str, crop: str) -> list[Record]:
        read = {record.source.id: record for record in self._entry_records(self.entry(subject))}
        return [read[source.id] for source in self.ranked_sources(subject, crop) if source.id in read]

    def sources(self, subject: str) -> list[Source]:
        return self._by_entry[self.entry(subject)]

    def hosts(self, subject: str) -> set[str]:
        return self._hosts[self.entry(subject)]

    @cached_property
    def crops(self) -> list[str]:
        """The crops that the graph knows, the best covered first."""
        known = [host for host in self._subjects_by_host if host in crops().broader]
        # A few pests attack nearly everything, so what is written for the crop counts first.
        written = Counter(group[0].crop for group in self.by_subject.values())
        return sorted(known, key=lambda crop: (-written[crop], -len(self._subjects_by_host[crop]), crop))

    @cached_property
    def sites(self) -> dict[str, list[str]]:
        """The parts damaged, by record id."""
        return self.graph.objects("site")

    @cached_property
    def subjects_by_pesticide(self) -> dict[str, list[Source]]:
        """By the pesticide's `name_key`."""
        found = defaultdict(list)
        for record, names in self.graph.objects("chemical_control").items():
            for name in names:
                found[name_key(name)].append(self.by_id[record])
        return dict(found)

    def commonest_first(self, subjects: list[str], crop: str) -> list[str]:
        def rank(subject: str) -> tuple[float, float, str]:
            if crop:
                return -self.closeness(subject, crop), -self.commonness[subject], subject
            # The crops that documents say most about are the ones that most people grow.
            grown = math.log1p(len(self._subjects_by_host.get(self.own_crop(subject), ())))
            return 0, -self.commonness[subject] - grown, subject

        return sorted(subjects, key=rank)

    def _commonness(self) -> dict[str, float]:
        """What an entry says of how common it is, plus how much its documents find to say of it."""
        sources = [group[0] for group in self.by_subject.values()]
        scores = {}
        for record in self.graph.section_records(sources, ["intro", "control"]):
            subject, intro = record.source.subject, record.text_of("intro")
            stated = sum(weight for pattern, weight in _STATED_COMMONNESS if pattern.search(intro))
            attention = math.log(1 + len(record.text_of("control")) / 150) + math.log(
                len(self.sources(subject))
            )
            scores[subject] = stated + attention + 0.3 * min(len(self.aliases[subject]), 3)
        return scores

    def _on_crop(self, crop: str) -> list[str]:
        """One subject for each entry that attacks the crop, the closest and commonest first."""
        subjects = {
            subject
            for host in self._hosts_covering(crop)
            for subject in self._subjects_by_host[host]
            # Another crop's disease has its own entry for this crop, or else is not advice for it.
            if crops().covers(self.own_crop(subject) or crop, crop)
        }
        ranked = self.commonest_first(list(subjects), crop)
        return list({self.entry(subject): subject for subject in reversed(ranked)}.values())[::-1]

    def _record_closeness(self, source: Source, crop: str) -> int:
        hosts = self._record_hosts.get(source.id, [])
        if source.crop and crops().covers(source.crop, crop):
            return 3
        return 2 if crop in hosts else int(not self._hosts_covering(crop).isdisjoint(hosts))

    def _covering(self, crop: str) -> frozenset[str]:
        return frozenset(host for host in self._subjects_by_host if crops().covers(host, crop))

    def _read_entry(self, entry: str) -> list[Record]:
        return self.graph.entry_records(self._by_entry[entry])
