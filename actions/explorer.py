"""The graph as the explorer page walks it: search, a node's links, and the quotes behind a link."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import LCSseq

from actions.catalogue import Catalogue
from actions.explorer_evidence import usable_facts
from actions.replies.citing import source_block
from actions.replies.safety import warning_block
from kg.crops import crops
from kg.folding import name_key
from kg.pesticides import Rule, pesticide_list
from kg.records import Fact, Source
from kg.schema import RELATIONS, SUBJECT_TYPES

MOST_RESULTS = 20
# The relations whose objects are nodes in their own right, and not names of entries.
_TERM_RELATIONS = [relation for relation, types in RELATIONS.items() if types != SUBJECT_TYPES]
_SEARCH_ORDER = ["Crop", "Disease", "Pest", "Pesticide", "Part", "Pathogen", "Feature"]
# Manuals seldom word one symptom in the same way twice, so near wordings are offered too.
_ALIKE_SCORE = 70
_MOST_ALIKE = 12
# A loose match has this share of the typed characters, in order: 灰色霉层 finds 灰紫色绒状霉层.
_LOOSE_SHARE = 0.75


class Node(NamedTuple):
    # An entity type, or `Name` for a name that leads nowhere.
    type: str
    name: str


@dataclass(frozen=True)
class Link:
    node: Node
    # The facts behind the link: those of this entry, in this relation, with this standard name.
    entry: str
    relation: str
    term: str
    # The part on which a symptom shows.
    part: str = ""
    # The entry's symptom only resembles the one that was opened.
    alike: bool = False


@dataclass
class Neighbourhood:
    links: list[Link]
    warnings: list[str]
    source: str


class Explorer:
    """Nobody's crop is known here, so a restricted pesticide is withheld just as a banned one is."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        # An entry is read through any one of its subjects.
        self.subjects = {
            source.entry: source.subject for group in catalogue.by_subject.values() for source in group
        }

    def search(self, text: str) -> list[Node]:
        words = [word for word in map(name_key, text.split()) if word]
        if not words:
            return []
        whole = "".join(words)
        exact = {whole, crops().standard(whole), crops().identity(whole)}
        first = words[0]
        likely = (self._names[at] for at, key in enumerate(self._keys) if first in key or key in exact)
        hits = [(key, node) for key, node in likely if key in exact or all(w in key for w in words)]
        hits.sort(key=lambda hit: (hit[0] not in exact, _search_rank(hit[1]), len(hit[0]), hit[1]))
        if len(hits) < MOST_RESULTS:
            least = math.ceil(_LOOSE_SHARE * len(whole))
            near = process.extract(
                whole, self._keys, scorer=LCSseq.similarity, score_cutoff=least, limit=None
            )
            ranked = sorted((-score, len(key), self._names[at]) for key, score, at in near)
            hits += [name for _, _, name in ranked]
        listed = [Node("Pesticide", rule.name) for rule in _barred(text)]
        # Answers link here by subject, which must outrank another entry's alias.
        named = [self._entry_node(text)] if text in self._catalogue.by_subject else []
        nodes = (node for _, node in hits if node.type in SUBJECT_TYPES or not _barred(node.name))
        found = dict.fromkeys([*named, *listed][:MOST_RESULTS])
        while len(found) < MOST_RESULTS and (node := next(nodes, None)):
            found[node] = None
        return list(found)

    def neighbourhood(self, node: Node) -> Neighbourhood | None:
        if node.type in SUBJECT_TYPES:
            return self._around_entry(node.name) if node.name in self.subjects else None
        if rules := _barred(node.name):
            return Neighbourhood([], warning_block(rules, "").lines, "图谱不显示禁限用农药的用法。")
        stated = self._statements(node)
        if not stated:
            return None
        links, sources = self._links_to(node, stated), {source for source, _ in stated}
        for other in self._symptoms_like(node):
            linked, stated = {link.entry for link in links}, self._statements(other)
            if alike := [link for link in self._links_to(other, stated, True) if link.entry not in linked]:
                links += alike
                sources.update(source for source, _ in stated)
        return Neighbourhood(links, [], source_block(sorted(sources)).text)

    def _statements(self, node: Node) -> list[tuple[Source, str]]:
        """The records, each with its relation, that lead to a term."""
        if not any(RELATIONS[relation] == [node.type] for relation in _TERM_RELATIONS):
            return []
        sources, found = self._catalogue.by_id, self._catalogue.graph.term_records(*node)
        written_for = (
            [(s, "host") for s in sources.values() if s.crop == node.name] if node.type == "Crop" else []
        )
        return written_for + [(sources[record], relation) for relation in found for record in found[relation]]

    def _around_entry(self, entry: str) -> Neighbourhood:
        records = self._catalogue.records(self.subjects[entry], "")
        links = [
            Link(Node("Crop", r.source.crop), entry, "host", r.source.crop) for r in records if r.source.crop
        ]
        links += [
            Link(self._object_node(fact), entry, fact.relation, fact.standard, _part(fact))
            for record in records
            for fact in usable_facts(record)
        ]
        rules = [
            rule for record in records for f in record.facts_of(*RELATIONS) for rule in _barred(f.object)
        ]
        warnings = warning_block(list(dict.fromkeys(rules)), "资料里的这些药已去掉：").lines if rules else []
        cited = source_block([record.source for record in records]).text
        return Neighbourhood(list(dict.fromkeys(links)), warnings, cited)

    def _object_node(self, fact: Fact) -> Node:
        if fact.relation in _TERM_RELATIONS:
            return Node(RELATIONS[fact.relation][0], fact.standard)
        if fact.relation == "similar" and fact.standard in self._catalogue.by_subject:
            return self._entry_node(fact.standard)
        return Node("Name", fact.object)

    def _entry_node(self, subject: str) -> Node:
        source = self._catalogue.by_subject[subject][0]
        return Node(source.type, source.entry)

    def _links_to(self, node: Node, stated: list[tuple[Source, str]], alike: bool = False) -> list[Link]:
        commonness = self._catalogue.commonness
        distinct = {(source.entry, relation) for source, relation in stated}
        return [
            Link(self._entry_node(self.subjects[entry]), entry, relation, node.name, alike=alike)
            for entry, relation in sorted(distinct, key=lambda s: (-commonness[self.subjects[s[0]]], s))
        ]

    def _symptoms_like(self, node: Node) -> list[Node]:
        if node.type != "Feature" or node.name not in self._symptoms:
            return []
        found = process.extract(
            node.name, self._symptoms, scorer=fuzz.ratio, score_cutoff=_ALIKE_SCORE, limit=_MOST_ALIKE
        )
        return [Node("Feature", name) for name, _, _ in found if name != node.name and not _barred(name)]

    @cached_property
    def _symptoms(self) -> list[str]:
        return sorted(self._catalogue.graph.term_names("symptom"))

    @cached_property
    def _names(self) -> list[tuple[str, Node]]:
        catalogue = self._catalogue
        terms = {Node("Crop", source.crop) for source in catalogue.by_id.values() if source.crop}
        for relation in _TERM_RELATIONS:
            terms.update(Node(RELATIONS[relation][0], name) for name in catalogue.graph.term_names(relation))
        names = [(name_key(node.name), node) for node in terms]
        for subject, aliases in catalogue.aliases.items():
            keys = {crops().identity(subject), *map(name_key, [subject, *aliases])}
            names += [(key, self._entry_node(subject)) for key in keys]
        return names

    @cached_property
    def _keys(self) -> list[str]:
        return [key for key, _ in self._names]


def _barred(text: str) -> list[Rule]:
    return list(dict.fromkeys(mention.rule for mention in pesticide_list().barred(text, "")))


def _part(fact: Fact) -> str:
    return fact.part if fact.relation == "symptom" else ""


def _search_rank(node: Node) -> int:
    return _SEARCH_ORDER.index(node.type) if node.type in _SEARCH_ORDER else len(_SEARCH_ORDER)
