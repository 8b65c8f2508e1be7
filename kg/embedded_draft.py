"""Changes a copy of the embedded database, loading each table in bulk from a file of its rows."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

import ladybug

from kg import cypher
from kg.database import TableRow

_COLUMN_TYPES = {str: "STRING", int: "INT64", float: "DOUBLE", bool: "BOOLEAN"}
# Only the serial reader takes line breaks within a cell.
_CSV = "(header = false, parallel = false, auto_detect = false)"
_SET_REVISION = "MERGE (g:CropdocGraph {id: 'graph'}) SET g.format = $format, g.revision = $revision"


def spool(rows: Iterable[TableRow], folder: Path) -> dict[str, Path]:
    """A CSV file for each table. Loading costs as much as the table is large, so each is loaded once."""
    files: dict[str, TextIO] = {}
    with ExitStack() as stack:
        for table, values in rows:
            if table not in files:
                files[table] = stack.enter_context(
                    (folder / f"{table}.csv").open("w", 1 << 16, "utf-8", newline="")
                )
            # Python 3.10's csv module cannot write a NUL.
            files[table].write('"' + '","'.join([str(value).replace('"', '""') for value in values]) + '"\n')
    return {table: Path(file.name) for table, file in files.items()}


def create_tables(draft: ladybug.Connection) -> None:
    for label, fields in cypher.NODES.items():
        draft.execute(f"CREATE NODE TABLE {label}({_columns(fields)}, PRIMARY KEY({cypher.key_of(label)}))")
    for name, (tail, head, fields) in cypher.EDGES.items():
        draft.execute(
            f"CREATE REL TABLE {name}(FROM {tail} TO {head}{', ' if fields else ''}{_columns(fields)})"
        )


def change(draft: ladybug.Connection, remove: list[str], files: dict[str, Path], revision: str) -> None:
    for query in _deletions() if remove else []:
        draft.execute(query, {"ids": remove})
    draft.execute("MATCH (c:CropdocCorrection) DELETE c")
    for table in *cypher.NODES, *cypher.EDGES:
        if table in files:
            draft.execute(_load(table, files[table]))
            files[table].unlink()
    for match in cypher.UNUSED if remove else []:
        draft.execute(f"{match} DETACH DELETE n")
    draft.execute(_SET_REVISION, {"format": cypher.FORMAT_VERSION, "revision": revision})
    draft.execute("CHECKPOINT")


def _deletions() -> Iterator[str]:
    for name, (tail, head, fields) in cypher.EDGES.items():
        if fields:
            yield f"MATCH (:{tail})-[f:{name}]->(:{head}) WHERE f.document_id IN $ids DELETE f"
    for label, field in (
        ("CropdocPassage", "document_id"),
        ("CropdocRecord", "document_id"),
        ("CropdocDocument", "id"),
    ):
        yield f"MATCH (n:{label}) WHERE n.{field} IN $ids DETACH DELETE n"


def _load(table: str, file: Path) -> str:
    # A file's name cannot be a parameter, and is taken as a pattern.
    source = "'" + glob.escape(str(file)).replace("\\", "\\\\").replace("'", "\\'") + f"' {_CSV}"
    if table not in cypher.SHARED_NODES:
        return f"COPY {table} FROM {source}"
    key = cypher.key_of(table)
    return (
        f"COPY {table} FROM (LOAD WITH HEADERS ({_columns(cypher.NODES[table])}) FROM {source} "
        f"WHERE NOT EXISTS {{ MATCH (n:{table}) WHERE n.{key} = {key} }} RETURN *)"
    )


def _columns(fields: dict[str, type]) -> str:
    return ", ".join(f"{name} {_COLUMN_TYPES[kind]}" for name, kind in fields.items())
