"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from kg.errors import UnreadableFile
from kg.schema import SECTIONS
from kg.text_files import decode
from kg_builder.cleaning import clean
from kg_builder.items import Dropped, Item
from kg_builder.readers import Columns
from kg_builder.readers.columns import NO_HEADER, is_header, role_of
from kg_builder.readers.tables import MAX_CROP, record_item, table_items
from kg_builder.subjects import only_crop

MAX_NESTING = 20
_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"
_GAP = re.compile(r"[\s,\ufeff]*")


def read_json(content: bytes, columns: Columns) -> list[Item]:
    values = list(_values(decode(content)))
    items = _with_unread(values, [_items(value, columns, "", "") for value in values])
    if not items:
        raise UnreadableFile(NO_HEADER)
    return items


def _values(text: str) -> Iterator[object]:
    """One value or many in a row, so that either format reads under either name."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except ValueError as error:
            raise UnreadableFile(f"it is not valid JSON ({error})") from error
        except RecursionError as error:
            raise UnreadableFile(_TOO_DEEP) from error
        _check_nesting(value)
        yield value


def _check_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not (level := [member for parent in level for member in _members(parent)]):
            return
    raise UnreadableFile(_TOO_DEEP)


def _members(value: object) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def _items(value: object, columns: Columns, key: str, crop: str) -> list[Item]:
    """`key` is what the value is filed under, and `crop` is what the records around it give."""
    if isinstance(value, dict):
        return _object_items(value, columns, key, crop)
    members = _members(value)
    is_table = members and all(isinstance(row, list) and all(map(_is_plain, row)) for row in members)
    if is_table:
        return table_items([list(map(_text, row)) for row in members], columns, key) or []
    crop = only_crop(key) or crop
    return _with_unread(members, [_items(member, columns, "", crop) for member in members])


def _with_unread(values: list[Any], found: list[list[Item]]) -> list[Item]:
    """Among records, a value that gave nothing is reported. Elsewhere it is not a record at all."""
    if not any(found):
        return []
    return [
        item
        for value, items in zip(values, found, strict=True)
        for item in items or [Dropped(clean(_text(value)[:30]), "a record without a name and text")]
    ]


def _object_items(record: dict[str, Any], columns: Columns, key: str, crop: str) -> list[Item]:
    fields = {role: value for name, value in record.items() if (role := role_of(name, columns))}
    if is_header(record, columns) and _is_by_column(record, fields.get("name")):
        cells = zip_longest(*map(_members, record.values()))
        return table_items([list(record), *(list(map(_text, row)) for row in cells)], columns) or []
    if "relation" in fields and isinstance(source := record.get("source"), dict):
        record = record | {"quote": source.get("quote")}
    crop = _text(fields.get("crop"))[:MAX_CROP] or crop
    inner = only_crop(key) or crop
    # A wrapper may have a name and a description of its own, but no other sections.
    if fields.keys().isdisjoint({*SECTIONS, "object"} - {"intro"}) and not _has_article(fields):
        wrapped = [(name, value) for name, value in record.items() if not _is_plain(value)]
        if nested := [item for name, value in wrapped for item in _items(value, columns, name, inner)]:
            return nested
    # Objects under a key that we do not know are pictures, links and the like.
    pairs = [
        (name, _text(value))
        for name, value in record.items()
        if role_of(name, columns) or all(map(_is_plain, _members(value)))
    ]
    if is_header(record, columns) or _has_article(fields):
        return [record_item(pairs, columns, crop)]
    if re.search("[一-鿿]", key) and not role_of(key, columns) and not fields.keys().isdisjoint(SECTIONS):
        return [record_item([("name", key), *pairs], columns, crop)]
    return []


def _has_article(fields: dict[str, Any]) -> bool:
    return isinstance(text := fields.get("text"), str) and bool(text)


def _is_by_column(record: dict[str, Any], names: object) -> bool:
    """As pandas writes a table: each heading holds all of its cells."""
    return bool(_members(names)) and all(len(_members(v)) == len(_members(names)) for v in record.values())


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list)


def _text(cell: object) -> str:
    if isinstance(cell, list):
        return "\n".join(filter(None, map(_text, cell)))
    if isinstance(cell, dict):
        return "\n".join(f"{key}：{text}" for key, member in cell.items() if (text := _text(member)))
    return "" if cell is None else str(cell)
