"""The schema and every query that reads it, in Cypher that both databases accept. Values are parameters."""

from kg.records import Correction, DocumentInfo, Fact, Source
from kg.schema import RELATIONS

FORMAT_VERSION = 1

# Labels carry a prefix so that a Neo4j database can hold other data too. The first field is the key.
NODES: dict[str, dict[str, type]] = {
    "CropdocGraph": {"id": str, "format": int, "revision": str},
    "CropdocDocument": DocumentInfo.__annotations__,
    "CropdocEntry": {"name": str},
    "CropdocRecord": {**Source.__annotations__, "document_id": str},
    "CropdocPassage": {"id": str, "section": str, "text": str, "position": int, "document_id": str},
    "CropdocTerm": {"id": str, "type": str, "name": str},
    "CropdocCorrection": {"id": str, **Correction.__annotations__},
}
# These belong to no one document, and last as long as any uses them.
SHARED_NODES = ("CropdocEntry", "CropdocTerm")
FACT_EDGES = [*(relation.upper() for relation in RELATIONS), "REJECTED"]
_FACT_FIELDS = {**Fact.__annotations__, "record": str, "document_id": str}
EDGES: dict[str, tuple[str, str, dict[str, type]]] = {
    **dict.fromkeys(FACT_EDGES, ("CropdocEntry", "CropdocTerm", _FACT_FIELDS)),
    "SHOWS": ("CropdocTerm", "CropdocTerm", {"entry": str, "document_id": str}),
    "HAS_RECORD": ("CropdocEntry", "CropdocRecord", {}),
    "HAS_PASSAGE": ("CropdocRecord", "CropdocPassage", {}),
}


def key_of(label: str) -> str:
    return next(iter(NODES[label]))


def term_id(kind: str, name: str) -> str:
    return f"{kind}:{name}"


def _fields(variable: str, names: tuple[str, ...]) -> str:
    return ", ".join(f"{variable}.{name}" for name in names)


_ANY_FACT = "|".join(FACT_EDGES)

FORMAT = "MATCH (g:CropdocGraph) WHERE g.revision IS NOT NULL RETURN g.format, g.revision"
DOCUMENTS = f"MATCH (d:CropdocDocument) RETURN {_fields('d', DocumentInfo._fields)} ORDER BY d.name, d.id"
SOURCES = f"MATCH (r:CropdocRecord) RETURN {_fields('r', Source._fields)} ORDER BY r.document, r.id"
CORRECTIONS = f"MATCH (c:CropdocCorrection) RETURN {_fields('c', Correction._fields)} ORDER BY c.id"

ENTRY_PASSAGES = """
MATCH (:CropdocEntry {name: $entry})-[:HAS_RECORD]->(r:CropdocRecord)-[:HAS_PASSAGE]->(p:CropdocPassage)
RETURN r.id, p.position, p.section, p.text"""
ENTRY_FACTS = f"""
MATCH (:CropdocEntry {{name: $entry}})-[f:{_ANY_FACT}]->(:CropdocTerm)
RETURN f.record, {_fields("f", Fact._fields)}"""
DOCUMENT_PASSAGES = """
MATCH (r:CropdocRecord)-[:HAS_PASSAGE]->(p:CropdocPassage) WHERE r.document_id IN $ids
RETURN r.id, p.position, p.section, p.text"""
# Ladybug needs memory for each fact that a query looks at, so each gets a quarter of the relations.
DOCUMENT_FACTS = [
    f"MATCH (e:CropdocEntry)-[f:{'|'.join(FACT_EDGES[first::4])}]->(:CropdocTerm) "
    f"WHERE e.name IN $entries AND f.document_id IN $ids RETURN f.record, {_fields('f', Fact._fields)}"
    for first in range(4)
]
SECTION_TEXTS = """
UNWIND $ids AS id MATCH (r:CropdocRecord {id: id})-[:HAS_PASSAGE]->(p:CropdocPassage)
WHERE p.section IN $sections
RETURN r.id, p.position, p.section, p.text"""
# A row costs the drivers more than a list's item does, so these collect what they can.
OBJECTS = {
    relation: f"MATCH (:CropdocEntry)-[f:{relation.upper()}]->(:CropdocTerm) "
    "RETURN f.record, collect(f.standard)"
    for relation in RELATIONS
}
TERM_NAMES = {
    relation: f"MATCH (:CropdocEntry)-[f:{relation.upper()}]->(t:CropdocTerm) RETURN collect(DISTINCT t.name)"
    for relation in RELATIONS
}
# By the term's type.
TERM_FACTS = {
    kind: f"MATCH (:CropdocEntry)-[f:{'|'.join(r.upper() for r in RELATIONS if kind in RELATIONS[r])}]->"
    "(:CropdocTerm {id: $id}) RETURN f.relation, collect(DISTINCT f.record)"
    for types in RELATIONS.values()
    for kind in types
}

UNUSED = [
    "MATCH (n:CropdocEntry) WHERE NOT EXISTS { MATCH (n)-[:HAS_RECORD]->(:CropdocRecord) }",
    f"MATCH (n:CropdocTerm) WHERE NOT EXISTS {{ MATCH (:CropdocEntry)-[:{_ANY_FACT}]->(n) }} "
    "AND NOT EXISTS { MATCH (n)-[:SHOWS]->(:CropdocTerm) }",
]
