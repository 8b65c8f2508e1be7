"""A manual's passages as sentences that read well on a phone."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kg.folding import name_key
from kg.records import REJECTED, Fact, Record

_SENTENCE = re.compile(r"[^。！？\n]+[。！？]?")
_LIST_NUMBER = re.compile(
    r"^[\s'\"\-*]*(?:[(（]\s*[\dl一二三四五六七八九]{1,2}\s*[)）]|[①-⑳]|\d{1,2}[、)）]|\d{1,2}[.．](?!\d)|[一二三四五六七八九]、)?\s*"
)
_CONTROL_HEADING = re.compile(
    r"^(?:农业|物理|生物|药剂|化学|药物|人工|生态)(?:防治|措施)(?:方法)?(?:[：:。\s]+|$)"
)
_CAPTION_OR_CREDIT = re.compile(r"^图[：:]|小编|第一农经|介绍如下|希望(?:能够?|对)|[？?]$")
_SPLIT_NUMBER = re.compile(r"(?<=\d) (?=\d{3})")
_COMMON = re.compile(
    "[的了是在有和与及么吗呢啥咋什怎如何哪些请问为般要会能]|防治|发生|方法|主要|措施|技术|症状|原因|规律|条件"
)
_LONGEST_HEADING = 9
_CACHED_PASSAGES = 1024


class Sentence(NamedTuple):
    # Tidied for reading; `facts` are those that the original holds.
    text: str
    facts: list[Fact]


def tidy(text: str) -> str:
    text = _LIST_NUMBER.sub("", _CONTROL_HEADING.sub("", _LIST_NUMBER.sub("", text)))
    return mended(_SPLIT_NUMBER.sub("", re.sub(r"\s+", " ", text))).strip()


def mended(text: str) -> str:
    """Old web pages have ? where their encoding lacked μ or the dot in a mixture's name."""
    if "?" not in text:
        return text
    return re.sub(r"(?<=[^\W\d])\?(?=[^\W\d])", "·", re.sub(r"(?<=[\d)])\?m", "μm", text))


def sentences(record: Record, *sections: str) -> Iterator[Sentence]:
    """In the order of `sections`, without page furniture or what an agronomist rejected."""
    for section in sections:
        for index, passage in enumerate(record.passages):
            if passage.section == section:
                yield from _split(passage.text, tuple(f for f in record.facts if f.passage == index))


@lru_cache(_CACHED_PASSAGES)
def _split(text: str, facts: tuple[Fact, ...]) -> tuple[Sentence, ...]:
    found = []
    heading, carried = "", list[Fact]()
    for match in _SENTENCE.finditer(text):
        held = [fact for fact in facts if match.start() <= fact.offset < match.end()]
        sentence = tidy(match[0])
        # A rejected pesticide is taken out of its sentence later, which keeps the other options.
        is_rejected = any(f.review == REJECTED and f.relation != "chemical_control" for f in held)
        if not name_key(sentence) or is_rejected or (_CAPTION_OR_CREDIT.search(sentence) and len(held) < 3):
            continue
        is_numbered = sentence != match[0].strip() and len(sentence) <= _LONGEST_HEADING
        if is_numbered and not heading and all(fact.relation in ("site", "period") for fact in held):
            # (1)叶片。 heads the next sentence.
            heading, carried = sentence.rstrip("。：:") + "：", held
            continue
        found.append(Sentence(heading + sentence, carried + held))
        heading, carried = "", []
    if heading:
        found.append(Sentence(heading.rstrip("："), carried))
    return tuple(found)


def clipped(text: str, limit: int) -> str:
    """At most about `limit` characters, ending with a clause."""
    if len(text) <= limit:
        return text
    cut = max(text.rfind(mark, limit // 3, limit) for mark in "，；。、,;")
    return (text[:cut] if cut > 0 else text[:limit]) + "…"


def within(found: list[Sentence], limit: int) -> list[Sentence]:
    """The first sentences that fit, and always at least one."""
    kept: list[Sentence] = []
    for sentence in found:
        if kept and len(sentence.text) > limit:
            break
        kept.append(sentence._replace(text=clipped(sentence.text, max(limit, 60))))
        limit -= len(sentence.text)
    return kept


def most_relevant(found: list[Sentence], words: str) -> list[Sentence]:
    """The sentences that share the question's own words first, and otherwise the same order."""
    pieces = _COMMON.sub(" ", words.replace("几代", "代 世代")).split()
    grams = {piece[i : i + 2] for piece in pieces for i in range(max(len(piece) - 1, 1))}
    holders = {gram: sum(gram in sentence.text for sentence in found) for gram in grams}
    return sorted(found, key=lambda s: -sum(1 / count for gram, count in holders.items() if gram in s.text))
