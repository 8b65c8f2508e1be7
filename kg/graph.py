"""Reads the graph, from either database."""

from collections import defaultdict
from collections.abc import Iterator

from kg import cypher
from kg.database import Rows, connect
from kg.errors import GraphUnavailable
from kg.records import Correction, Document, DocumentInfo, Fact, Passage, Record, Source

# Documents are read back in groups of about this many records, which bounds memory.
_RECORDS_AT_ONCE = 2000


class Graph:
    def __init__(self, address: str) -> None:
        self.database = connect(address)

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def check(self) -> str:
        """Refuses a graph that is missing or newer than this release. Returns its revision id."""
        self.database.revision()
        [(version, revision)] = self.database.read(cypher.FORMAT, {})
        if version > cypher.FORMAT_VERSION:
            raise GraphUnavailable(
                f"The graph at {self.database.address} has format {version}, and this cropdoc "
                f"reads up to {cypher.FORMAT_VERSION}. Upgrade cropdoc."
            )
        return str(revision)

    def documents(self) -> list[DocumentInfo]:
        return [DocumentInfo(*row) for row in self.database.read(cypher.DOCUMENTS, {})]

    def sources(self) -> list[Source]:
        return [Source(*row) for row in self.database.read(cypher.SOURCES, {})]

    def corrections(self) -> list[Correction]:
        return [Correction(*row) for row in self.database.read(cypher.CORRECTIONS, {})]

    def objects(self, relation: str) -> dict[str, list[str]]:
        """The standard names that each record, by id, has in this relation."""
        rows = self.database.read(cypher.OBJECTS[relation], {})
        return {record: sorted(set(names)) for record, names in rows}

    def term_names(self, relation: str) -> list[str]:
        """The standard names of all of this relation's objects."""
        return [
            name for [names] in self.database.read(cypher.TERM_NAMES[relation], {}) for name in names or []
        ]

    def term_records(self, kind: str, name: str) -> dict[str, list[str]]:
        """The ids of the records that have a term as an object, by relation."""
        rows = self.database.read(cypher.TERM_FACTS[kind], {"id": cypher.term_id(kind, name)})
        return {relation: sorted(records) for relation, records in rows}

    def entry_records(self, sources: list[Source]) -> list[Record]:
        """The contents of records that all belong to one entry."""
        parameters = {"entry": sources[0].entry}
        passages = self.database.read(cypher.ENTRY_PASSAGES, parameters)
        return _assemble(sources, passages, self.database.read(cypher.ENTRY_FACTS, parameters))

    def section_records(self, sources: list[Source], sections: list[str]) -> list[Record]:
        """Records of any entries, with only these sections' passages and no facts."""
        parameters = {"ids": [source.id for source in sources], "sections": sections}
        return _assemble(sources, self.database.read(cypher.SECTION_TEXTS, parameters) if sources else [], [])

    def read_documents(self, wanted: list[DocumentInfo]) -> Iterator[Document]:
        """All from one revision, though a build may change Neo4j between two of the queries."""
        if not wanted:
            return
        revision = self.database.read(cypher.FORMAT, {})
        by_document = defaultdict(list)
        for source in self.sources():
            by_document[document_id(source.id)].append(source)
        group: list[DocumentInfo] = []
        sources: list[Source] = []
        for info in wanted:
            group.append(info)
            sources += by_document[info.id]
            if len(sources) >= _RECORDS_AT_ONCE or info is wanted[-1]:
                ids = {"ids": [member.id for member in group]}
                passages = self.database.read(cypher.DOCUMENT_PASSAGES, ids)
                scope = {**ids, "entries": sorted({source.entry for source in sources})}
                queries = cypher.DOCUMENT_FACTS if sources else []
                facts = [row for query in queries for row in self.database.read(query, scope)]
                records = _assemble(sources, passages, facts)
                if self.database.read(cypher.FORMAT, {}) != revision:
                    raise GraphUnavailable(f"A build changed {self.database.address} meanwhile. Try again.")
                by_id = {record.source.id: record for record in records}
                for member in group:
                    yield Document(member, [by_id[source.id] for source in by_document[member.id]])
                group, sources = [], []


def record_id(document: DocumentInfo, position: int) -> str:
    return f"{document.id}/{position:06}"


def document_id(record: str) -> str:
    return record.partition("/")[0]


def _assemble(sources: list[Source], passages: Rows, facts: Rows) -> list[Record]:
    records = {source.id: Record(source) for source in sources}
    for record, _, section, text in sorted(map(tuple, passages)):
        if record in records:
            records[record].passages.append(Passage(section, text))
    for record, *fields in facts:
        if record in records:
            records[record].facts.append(Fact(*fields))
    for assembled in records.values():
        assembled.facts.sort(key=lambda fact: (fact.passage, fact.offset, fact.relation, fact.object))
    return list(records.values())
