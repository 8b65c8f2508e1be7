"""Lets Neo4j hold two revisions at once, since one transaction would need 8 KB of heap for each fact.

What a change writes carries the number of the next generation, which hides it. One write to the
graph's own node then makes that generation current, and hides the older rows of what it replaces.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from kg import cypher

_OWNED_NODES = [label for label in cypher.NODES if label not in (*cypher.SHARED_NODES, "CropdocGraph")]
_OWNED_EDGES = [name for name, (_, _, fields) in cypher.EDGES.items() if fields]
# A node or an edge that has a variable, up to its closing bracket.
_PATTERN = re.compile(rf"[(\[](\w+):(?:{'|'.join(_OWNED_NODES + _OWNED_EDGES)})\b[^)\]]*")
_WITH_STATE = (
    "OPTIONAL MATCH (g:CropdocGraph) "
    "WITH coalesce(g.generation, 0) AS generation, coalesce(g.outdated, []) AS outdated "
)

# Never committed. The constraint makes a second writer wait until the first one's connection ends.
LOCK = "CREATE (:CropdocGraph {id: 'lock'})"
# `outdated` is set for as long as there may be hidden rows.
HAS_HIDDEN = "MATCH (g:CropdocGraph) WHERE g.outdated IS NOT NULL RETURN g.id"
BEGIN = "MERGE (g:CropdocGraph {id: 'graph'}) SET g.outdated = [] RETURN coalesce(g.generation, 0) + 1"
PUBLISH = """
OPTIONAL MATCH (c:CropdocCorrection) WHERE coalesce(c.generation, 0) < $generation
WITH collect(c.id) AS corrections MATCH (g:CropdocGraph {id: 'graph'})
SET g.format = $format, g.revision = $revision, g.generation = $generation, g.outdated = $ids + corrections"""


@lru_cache(maxsize=256)
def current_only(query: str) -> str:
    """The query, blind to hidden rows."""
    narrowed, count = _PATTERN.subn(lambda match: f"{match[0]} WHERE {_is_current(match[1])}", query)
    return _WITH_STATE + narrowed if count else query


def _is_current(variable: str) -> str:
    own = f"coalesce({variable}.generation, 0)"
    owner = f"coalesce({variable}.document_id, {variable}.id)"
    # A row that is being deleted can lose its properties while a query looks at it.
    is_kept = f"{owner} IS NOT NULL AND NOT {owner} IN outdated"
    return f"({variable}.generation = generation OR {own} <= generation AND {is_kept})"


def sweep() -> Iterator[str]:
    """Deletes the hidden rows, `$step` to a transaction, and then the nodes that only they used."""
    patterns = [
        f"(:CropdocEntry|CropdocTerm)-[n:{'|'.join(_OWNED_EDGES)}]->(:CropdocTerm)",
        f"(n:{'|'.join(_OWNED_NODES)})",
    ]
    hidden = [f"{_WITH_STATE}MATCH {p} WHERE NOT coalesce({_is_current('n')}, false)" for p in patterns]
    for match in *hidden, *cypher.UNUSED:
        yield f"{match} CALL {{ WITH n DETACH DELETE n }} IN TRANSACTIONS OF $step ROWS"
    yield "MATCH (g:CropdocGraph) REMOVE g.outdated"


def indexes() -> Iterator[str]:
    for label in cypher.NODES:
        key = f"n.{cypher.key_of(label)}"
        if label in _OWNED_NODES:
            # Two generations share a key, which a graph from before generations forbids.
            yield f"DROP CONSTRAINT {label}Key IF EXISTS"
            yield f"CREATE INDEX {label}Index IF NOT EXISTS FOR (n:{label}) ON ({key})"
            yield f"CALL db.awaitIndex('{label}Index', 3600)"
        else:
            yield f"CREATE CONSTRAINT {label}Key IF NOT EXISTS FOR (n:{label}) REQUIRE {key} IS UNIQUE"


def insertion(table: str) -> str:
    """Adds `$rows` to a table, in `$generation`."""
    if table in cypher.SHARED_NODES:
        node = f"(n:{table} {{{cypher.key_of(table)}: row[0]}})"
        action = f"MERGE {node} ON CREATE SET n = {{{_fields(cypher.NODES[table])}}}"
    elif table in cypher.NODES:
        action = f"CREATE (:{table} {{{_fields(cypher.NODES[table])}, generation: $generation}})"
    else:
        tail, head, fields = cypher.EDGES[table]
        properties = f"{{{_fields(fields, 2)}, generation: $generation}}" if fields else ""
        action = f"{_end('a', tail, 0)} {_end('b', head, 1)} CREATE (a)-[:{table} {properties}]->(b)"
    return f"UNWIND $rows AS row {action}"


def _fields(fields: dict[str, type], first: int = 0) -> str:
    return ", ".join(f"{name}: row[{place}]" for place, name in enumerate(fields, first))


def _end(variable: str, label: str, place: int) -> str:
    key = cypher.key_of(label)
    generation = ", generation: $generation" if label in _OWNED_NODES else ""
    # Statistics lag behind a growing graph, and would have Neo4j scan it for each row.
    hint = f"USING INDEX SEEK {variable}:{label}({key})"
    return f"MATCH ({variable}:{label} {{{key}: row[{place}]{generation}}}) {hint}"
