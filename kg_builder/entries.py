"""Stage 2: items to entries, each with its subject and sections."""

import re
from collections.abc import Iterable, Iterator

from kg.crops import crops
from kg.records import Passage
from kg_builder.cleaning import clean
from kg_builder.items import Dropped, Entry, Item, Prose, Row, Triple
from kg_builder.outline import split_prose
from kg_builder.sections import split_sections
from kg_builder.subjects import SubjectFinder, only_crop, with_crop

MAX_NAME = 40
NO_SUBJECT = "it names no disease or pest that it is about"


def find_entries(items: Iterable[Item], file_name: str, finder: SubjectFinder) -> Iterator[Entry | Dropped]:
    file_crop = only_crop(file_name)
    imported: dict[tuple[str, str], Entry] = {}
    for item in items:
        match item:
            case Dropped():
                yield item
            case Triple():
                name = clean(item.subject).strip()
                crop = crops().standard(item.crop)
                imported.setdefault((name, crop), Entry(name, name, [], crop)).triples.append(item)
            case Row():
                yield _row_entry(item, file_crop)
            case Prose():
                yield from _prose_entries(item, file_name, file_crop, finder)
    yield from imported.values()


def _row_entry(row: Row, file_crop: str) -> Entry | Dropped:
    name = re.sub(r"\s", "", clean(row.name))
    if len(name) > MAX_NAME:
        return Dropped(name[:MAX_NAME], f"a name of more than {MAX_NAME} characters")
    crop = only_crop(row.crop) or (row.crop if row.crop.isalpha() and len(row.crop) < 7 else file_crop)
    passages = [passage for section, text in row.cells for passage in _passages(clean(text), section)]
    return Entry(with_crop(name, crop), name, passages, crops().standard(crop), row.source)


def _prose_entries(
    prose: Prose, file_name: str, file_crop: str, finder: SubjectFinder
) -> Iterator[Entry | Dropped]:
    title, chapters = split_prose(prose, file_crop, finder)
    if not title or not chapters:
        # A file with no title of its own is often named for its subject.
        _, named = (
            split_prose(Prose(prose.text, file_name), file_crop, finder) if not prose.title else ("", [])
        )
        chapters = named if len(named) >= len(chapters) else chapters
    for chapter in chapters:
        yield Entry(chapter.subject, chapter.heading, _passages(chapter.text, None), chapter.crop, title)
    if not chapters:
        yield Dropped(title or prose.text.strip()[:30], NO_SUBJECT)


def _passages(text: str, known: str | None) -> list[Passage]:
    return [
        Passage(name, re.sub("^#+ *", "", text[start:end], flags=re.MULTILINE))
        for name, start, end in split_sections(text, known)
    ]
