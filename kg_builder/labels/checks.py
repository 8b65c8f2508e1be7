"""What is wrong with labelled sets, within each and between them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.schema import NAME_TYPES, PHRASE_TYPES, RELATIONS
from kg_builder.labels.rows import Label, Row
from models.config import NO_RELATION

# Fewer spans than this teach a model nothing, and are often a slip in typing.
RARE = 5
_ERRORS = ("bad offsets", "overlap")


class Fault(NamedTuple):
    place: str
    kind: str
    detail: str

    @property
    def is_error(self) -> bool:
        """Errors must stop training. The rest are warnings."""
        return self.kind in _ERRORS

    def __str__(self) -> str:
        return f"{self.place}: {self.kind}: {self.detail}"


class _Placed(NamedTuple):
    row: Row
    set_name: str
    place: str


def find_faults(sets: dict[str, list[Row]]) -> list[Fault]:
    """Errors come first."""
    rows = [
        _Placed(row, name, row.place or f"{name}, row {number}")
        for name, members in sets.items()
        for number, row in enumerate(members, 1)
    ]
    faults = [Fault(place, *fault) for row, _, place in rows for fault in _in_row(row)]
    faults += [*_leaks(rows), *_conflicts(rows), *_rare_types(rows), *_uncorrected(rows)]
    return sorted(faults, key=lambda fault: not fault.is_error)


def label_counts(rows: Iterable[Row]) -> Counter[tuple[str, str]]:
    """Keyed by ("type", name) and ("relation", name)."""
    spans = [span for row in rows for span in row.spans]
    counts = Counter(("type", span.type) for span in spans)
    return counts + Counter(("relation", span.relation) for span in spans if span.relation)


def _in_row(row: Row) -> Iterator[tuple[str, str]]:
    yield from (("doubtful markup", remark) for remark in row.remarks)
    if not row.text.strip():
        yield "empty text", "the row has nothing to learn from"
    if not row.subject and any(span.relation for span in row.spans):
        yield "no subject", "its spans have relations, but the row does not say to what"
    furthest: dict[int, Label] = {}
    for span in sorted(row.spans, key=lambda span: span.start):
        if not span.fits(row.text):
            yield "bad offsets", f"{span.type} at {span.start}-{span.end} in {len(row.text)} characters"
            continue
        before = furthest.get(span.layer)
        if before and span.start < before.end:
            yield "overlap", f"{_shown(row, before)} and {_shown(row, span)}"
        if not before or span.end > before.end:
            furthest[span.layer] = span
        if row.text[span.start].isspace() or row.text[span.end - 1].isspace():
            yield "edge white space", _shown(row, span)
        if span.relation is None or span.relation == NO_RELATION:
            continue
        if span.relation not in RELATIONS:
            yield "unknown relation", f"{span.relation}, on {_shown(row, span)}"
        elif span.type in (*NAME_TYPES, *PHRASE_TYPES) and span.type not in RELATIONS[span.relation]:
            yield "wrong type", f"{_shown(row, span)} cannot be the object of {span.relation}"


def _shown(row: Row, span: Label) -> str:
    return f"{span.type} {row.text[span.start : min(span.end, span.start + 30)]!r} at {span.start}-{span.end}"


def _leaks(rows: list[_Placed]) -> Iterator[Fault]:
    texts: dict[str, _Placed] = {}
    documents: dict[str, dict[str, str]] = {}
    for placed in rows:
        row, set_name, place = placed
        first = texts.setdefault(row.wording, placed)
        if first.set_name != set_name:
            yield Fault(place, "shared text", f"it is also at {first.place}")
        if row.document and set_name not in (places := documents.setdefault(row.document, {})):
            if places:
                yield Fault(
                    place, "shared document", f"{row.document} is also at {next(iter(places.values()))}"
                )
            places[set_name] = place


def _conflicts(rows: list[_Placed]) -> Iterator[Fault]:
    entities: dict[str, tuple[set[tuple[int, int, str]], str]] = {}
    relations: dict[tuple[object, ...], tuple[str, str]] = {}
    for row, _, place in rows:
        marked = {span[:3] for span in row.spans}
        first, first_place = entities.setdefault(row.text, (marked, place))
        if marked != first:
            yield Fault(place, "conflict", f"the same text has other spans at {first_place}")
            continue
        for span in row.spans:
            if span.relation:
                key = row.text, row.subject, row.section, span[:3]
                relation, first_place = relations.setdefault(key, (span.relation, place))
                if relation != span.relation:
                    yield Fault(place, "conflict", f"{_shown(row, span)} is {relation} at {first_place}")


def _rare_types(rows: list[_Placed]) -> Iterator[Fault]:
    places: dict[str, list[str]] = {}
    for row, _, place in rows:
        for span in row.spans:
            places.setdefault(span.type, []).append(place)
    for kind, found in places.items():
        if len(found) < RARE:
            yield Fault(found[0], "rare type", f"{kind} has only {len(found)} in all")


def _uncorrected(rows: list[_Placed]) -> Iterator[Fault]:
    suggested: dict[str, list[str]] = {}
    for row, set_name, place in rows:
        if row.is_suggested:
            suggested.setdefault(set_name, []).append(place)
    for places in suggested.values():
        yield Fault(places[0], "uncorrected", f"a model's suggestions, in {len(places):,} of the rows")
