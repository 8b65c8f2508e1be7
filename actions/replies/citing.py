"""How answers name their sources and quote them."""

from typing import Any

from actions.answer import Block
from actions.replies.doses import is_implausible
from actions.replies.prescriptions import prescription
from kg.pesticides import pesticide_list
from kg.records import REJECTED, Fact, Record, Source

_STARTER = "入门手册（模型编写，未经农艺师审核）"
_MOST_CITED = 3


def citation(source: Source) -> str:
    return _STARTER if source.starter else f"《{source.title[:30] or source.document.rpartition('/')[2]}》"


def source_block(sources: list[Source]) -> Block:
    names = list(dict.fromkeys(map(citation, sources)))
    # The handbook's mark is never the one that is cut.
    shown = [name for place, name in enumerate(names) if place < _MOST_CITED or name == _STARTER]
    return Block("source", lines=[f"来源：{'、'.join(shown)}{'等' if len(names) > len(shown) else ''}"])


def shown_fact(record: Record, fact: Fact, crop: str) -> dict[str, Any]:
    exported = record.exported(fact._replace(quote=safe_quote(record, fact, crop)))
    exported["source"]["citation"] = citation(record.source)
    return exported


def safe_quote(record: Record, fact: Fact, crop: str) -> str:
    """The same sentence may also hold a barred pesticide, a garbled dose or something rejected."""
    quote = fact.quote
    rejected = [f for f in record.facts if f.review == REJECTED and f.object in quote]
    pesticides = tuple(f.object for f in rejected if f.relation == "chemical_control")
    is_garbled = is_implausible(quote) and _pesticides_in(quote, record)
    is_unsafe = pesticide_list().barred(quote, crop) or pesticides or is_garbled
    if not (is_unsafe or rejected):
        return quote
    if is_unsafe:
        quote = prescription(quote, _pesticides_in(quote, record), crop, pesticides).text
    for other in rejected:
        if other.quote == fact.quote and other.object not in fact.object:
            quote = quote.replace(other.object, "……")
    return quote if fact.object in quote and not pesticide_list().barred(quote, crop) else fact.object


def _pesticides_in(quote: str, record: Record) -> list[str]:
    return [f.object for f in record.facts if f.relation == "chemical_control" and f.object in quote]
