"""A table's rows, or a record's fields, to items."""

import html
import re
from itertools import islice, pairwise, zip_longest

from kg.crops import crops
from kg.schema import SECTIONS
from kg_builder.cleaning import clean, without_markdown
from kg_builder.items import Dropped, Item, Prose, Row, Triple
from kg_builder.readers import Columns
from kg_builder.readers.columns import MAX_HEADING, is_header, relation_named, role_of
from kg_builder.subjects import only_crop

Table = list[list[str]]

# A crop that is written once is copied into many rows, so no more than this of it is.
MAX_CROP = 200
_HEADER_WITHIN = 20
_MAX_CAPTION = 40
_EMPTY = {"", "none", "null", "nan", "na", "n/a", "#n/a", "\\n", "无", "暂无", "-", "--", "—", "——", "/"}
_TAG = re.compile(
    r"</?(?:(br|p|div|li|tr|h[1-6])|a|b|i|u|em|strong|span|font|img|sub|sup|ul|ol|table|tbody|td)"
    r"(?:[\s/][^<>]{0,2000})?>",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,8};")
# Exports put this before what a spreadsheet would run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_SITE = re.compile(r"(?:https?://(?:[^/?#@]*@)?|(?=www\.))(?:www\.)?([\w.-]+)", re.IGNORECASE)
_TRIPLE_HEADER = ["subject", "relation", "object", "quote"]


def table_items(table: Table, columns: Columns, caption: str = "") -> list[Item] | None:
    """None if no header says what the table holds. `caption` may name its crop."""
    rows = [row for row in table if any(map(str.strip, row))]
    if _is_sideways(rows, columns):
        rows = [list(column) for column in zip_longest(*rows, fillvalue="")]
    elif rows and all(len(row) > 2 and relation_named(row[1]) for row in rows[:_HEADER_WITHIN]):
        rows = [_TRIPLE_HEADER, *rows] if not is_header(rows[0], columns) else rows
    start = _header_row(rows, columns)
    if start is None:
        return None
    crop = next(filter(None, map(_caption_crop, [*map("".join, reversed(rows[:start])), caption])), "")
    header, body = rows[start], rows[start + 1 :]
    repeats = [header]
    if body and _is_lower_header(body[0], columns):
        repeats.append(body[0])
        header = [lower.strip() or upper for upper, lower in zip_longest(header, body[0], fillvalue="")]
    body = _with_crops_filled([row for row in body if row not in repeats], header, columns)
    items = []
    for row in body:
        filled = [cell for cell in row if cell.strip()]
        # A row across the table, such as 水稻病害, heads the rows below it.
        if len(filled) == 1 and re.search("病害|虫害|害虫", filled[0]) and _caption_crop(filled[0]):
            crop = _caption_crop(filled[0])
        elif is_header(row, columns):
            header = row
        else:
            items.append(record_item(list(zip_longest(header[: len(row)], row, fillvalue="")), columns, crop))
    return items


def record_item(cells: list[tuple[str, str]], columns: Columns, crop: str = "") -> Item:
    filled = [
        (heading, role_of(heading, columns), text)
        for heading, cell in cells
        if (text := _plain(cell)).lower() not in _EMPTY
    ]
    value = {role: text for _, role, text in reversed(filled)}
    name = value.get("name") or value.get("title", "")
    if "object" in value or "relation" in value:
        return _triple(name, *(value.get(role, "") for role in ("relation", "object", "quote", "crop")))
    if "name" not in value and "text" in value:
        return Prose(value["text"], name)
    body = [
        (role if role in SECTIONS else None, _labelled(heading, role, text))
        for heading, role, text in filled
        # Prose under a heading that we do not know is still read; ids and addresses are not.
        if role in (*SECTIONS, "text") or (_is_unexplained(role, text) and _is_prose(text))
    ]
    if name and body:
        # The order of the columns must not decide which statement of a fact is quoted.
        body.sort(key=lambda cell: [*SECTIONS, None].index(cell[0]))
        return Row(
            name, value.get("crop", crop), body, _cited([t for _, role, t in filled if role == "source"])
        )
    return Dropped(name or "".join(value.values())[:30], "a row without a name and text")


def _is_unexplained(role: str | None, text: str) -> bool:
    """A sentence under 来源 may say where an infection comes from."""
    return role is None or (role == "source" and "。" in text)


def _cited(sources: list[str]) -> str:
    """The name of a book or an institution, or else the site of an address."""
    names = [text for text in sources if re.search("[一-鿿]", text) and not re.search("。|://", text)]
    sites = [site[1].lower() for site in map(_SITE.match, sources) if site]
    return " ".join(re.sub("[《》]", " ", [*names, *sites, ""][0]).split())


def _plain(cell: str) -> str:
    """Without the markup that a site's database or a spreadsheet leaves in its text."""
    text = _TAG.sub(lambda tag: "\n" if tag[1] else "", _FORMULA_GUARD.sub("", cell).replace("_x000D_", ""))
    return without_markdown(clean(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text))).strip()


def _triple(subject: str, relation: str, written: str, quote: str, crop: str) -> Triple | Dropped:
    if not subject or not written:
        return Dropped(f"{subject} {relation} {written}".strip()[:30], "a triple without a subject or object")
    if known := relation_named(relation):
        return Triple(subject, known, written, quote, crop)
    return Dropped(relation[:30], "a triple whose relation is not known")


def _header_row(rows: Table, columns: Columns) -> int | None:
    top = list(enumerate(rows[:_HEADER_WITHIN]))
    named = (index for index, row in top if is_header(row, columns))
    # Articles need no column of names.
    untitled = (index for index, row in top if any(role_of(cell, columns) == "text" for cell in row))
    return next(named, next(untitled, None))


def _is_sideways(rows: Table, columns: Columns) -> bool:
    """Headings down the first column, and an entry in each of the others."""
    return (
        len(rows) <= 2 * _HEADER_WITHIN
        and is_header((row[0] for row in rows), columns)
        and not any(is_header(row, columns) for row in rows)
    )


def _is_lower_header(row: list[str], columns: Columns) -> bool:
    """The second line of a header, as 农业防治 and 药剂防治 are under 防治方法."""
    return all(role_of(cell, columns) or cell.strip() == "序号" for cell in row if cell.strip())


def _with_crops_filled(body: Table, header: list[str], columns: Columns) -> Table:
    """A crop is often written once for all its rows. Where it is repeated, a blank means no crop."""
    column = next((i for i, heading in enumerate(header) if role_of(heading, columns) == "crop"), None)
    if column is None:
        return body
    written = ["".join(islice(row, column, column + 1)).strip() for row in body]
    if any(above and above == below for above, below in pairwise(written)):
        return body
    filled, crop = [], ""
    for row, own in zip(body, written, strict=True):
        crop = own or crop[:MAX_CROP]
        filled.append([*row[:column], crop, *row[column + 1 :]] if len(row) > column else row)
    return filled


def _caption_crop(caption: str) -> str:
    """The crop of 水稻 or 水稻病虫害一览表, but not of 水稻研究所."""
    caption = caption.strip()
    is_about_crop = re.search("[病虫]", caption) or crops().standard(caption) in crops().broader
    return only_crop(caption) if is_about_crop and len(caption) <= _MAX_CAPTION else ""


def _is_prose(text: str) -> bool:
    return bool(re.search("[一-鿿]", text) and re.search("[。；，]", text))


def _labelled(heading: str, role: str | None, text: str) -> str:
    """A bare list, such as 叶片、茎, means something only under its heading."""
    is_list = (
        role != "alias" and len(heading) <= MAX_HEADING and re.search("寄主|作物|部位|分布|时期", heading)
    )
    return f"{heading.strip()}：{text}" if is_list else text
