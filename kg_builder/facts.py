"""Stage 3: the models' spans to facts, each with its quote and standard name."""

import re
from collections import Counter
from collections.abc import Iterator

from kg.crops import crops
from kg.folding import name_key
from kg.parts import parts_in, standard_part
from kg.pesticides import pesticide_list
from kg.records import Fact, Passage
from kg.schema import RELATIONS
from kg_builder.items import Entry
from kg_builder.objections import objection
from models.spans import Span

_QUOTE_REACH = 120
_SENTENCE_END = "。！？\n"
_CLAUSE_END = re.compile(r"[，；;、]|(?<!\d),|(?=或)")
# A phrase with none of these has lost what it describes to the phrase before it.
_HAS_HEAD = re.compile("[斑霉虫体翅头胸腹足角株苗秧粒穗]")
_POINT = re.compile(r"[(（]\d{1,2}[)）]|[①-⑳]|(?<=[。\n])(?=[一-鿿]{2,4}[：。])")
_NEGATION = re.compile("(?:避免|防止|不[要能宜可得]|切[忌勿]|严禁|禁止)[^，。；、]{0,6}$")
# Where a relation has its own section, what looks like it in these others is something else:
# how the pest gets in and feeds, or a practice that causes the problem.
_MISPLACED = [
    ("symptoms", ("symptom", "site"), ("cycle",)),
    ("control", ("agricultural_control",), ("conditions", "cycle", "symptoms")),
]
_LONGEST_JOINED = 28
_STAGE = re.compile(
    "(?:^|[。；)）\n①-⑳])\\s*[雌雄老熟末龄初孵有无翅]{0,3}(成[虫螨蚜蛾]|[幼若][虫螨蚜]|卵(?![圆形])|蛹)"
)
_ALIAS_LEAD = re.compile("^(?:幼虫|成虫)?(?:俗名|俗称|又名|又称|别名|也叫|也称|简称|亦称|又叫)为?")


def standard_name(relation: str, written: str) -> str:
    match relation:
        case "host":
            return crops().standard(written)
        case "site":
            return standard_part(written)
        case "chemical_control":
            return pesticide_list().standard(written)
        case _:
            return " ".join(written.split())


def entry_facts(entry: Entry, spans: list[list[Span]], dropped: Counter[str]) -> list[Fact]:
    """`spans` has a list for each passage. What is left out is counted by reason in `dropped`."""
    found: list[Fact] = []
    sections = {passage.section for passage in entry.passages}
    for index, (passage, passage_spans) in enumerate(zip(entry.passages, spans, strict=True)):
        kept = []
        for span in _listed_aliases(passage, passage_spans):
            # A user's model may also know relations that the graph does not.
            if span.relation not in RELATIONS:
                continue
            if reason := objection(entry.subject, passage, span):
                dropped[reason] += 1
            else:
                kept.append(_with_negation(passage.text, span))
        misplaced = [
            r for home, rs, away in _MISPLACED if home in sections and passage.section in away for r in rs
        ]
        kept = [span for span in kept if span.relation not in misplaced]
        found += _passage_facts(passage.text, index, _joined(passage.text, kept))
    for _, relation, written, quote, _ in entry.triples:
        quote = quote or f"{entry.heading} {relation} {written}"
        found.append(Fact(relation, written, standard_name(relation, written), quote, 1.0))
    return _once_each([*found, *_heading_facts(entry)])


def _listed_aliases(passage: Passage, spans: list[Span]) -> list[Span]:
    """Local names follow no pattern, so under the heading 别名 the list's own commas count too."""
    if passage.section != "alias":
        return spans
    listed = []
    for item in re.finditer(r"[^、，,；;。：:\s/或]+", passage.text):
        lead = _ALIAS_LEAD.match(item[0])
        start, end = item.start() + (lead.end() if lead else 0), item.end() - item[0].endswith("等")
        is_name = re.fullmatch("[一-鿿]{2,10}", passage.text[start:end])
        if is_name and not any(s.relation == "alias" and s.start < end and s.end > start for s in spans):
            listed.append(Span(start, end, "Disease", relation="alias", confidence=0.8))
    return sorted(spans + listed)


def _with_negation(text: str, span: Span) -> Span:
    """A measure cut off from its 避免 would say the opposite."""
    negation = _NEGATION.search(text, max(span.start - 9, 0), span.start)
    return (
        span._replace(start=negation.start())
        if negation and span.relation == "agricultural_control"
        else span
    )


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Joins 边缘褐色 or 像被烫过 to the sign that it goes on from, so that each fact stands alone."""
    joined: list[Span] = []
    latest: dict[str, int] = {}
    for span in spans:
        written, at = text[span.start : span.end], latest.get(span.relation)
        if at is not None and not (_HAS_HEAD.search(written) or parts_in(written)):
            first = joined[at]
            if (
                re.fullmatch("[，,][^。；\\d]{0,3}", text[first.end : span.start])
                and span.end - first.start <= _LONGEST_JOINED
            ):
                joined[at] = first._replace(end=span.end, confidence=min(first.confidence, span.confidence))
                continue
        if span.relation in ("symptom", "morphology"):
            latest[span.relation] = len(joined)
        joined.append(span)
    return joined


def _passage_facts(text: str, index: int, spans: list[Span]) -> Iterator[Fact]:
    sites = [span for span in spans if span.relation == "site"]
    for span in spans:
        written = text[span.start : span.end]
        yield Fact(
            span.relation,
            written,
            standard_name(span.relation, written),
            _quote(text, span),
            round(span.confidence, 2),
            _part(text, span, sites) if span.relation == "symptom" else _stage(text, span),
            index,
            span.start,
        )


def _part(text: str, symptom: Span, sites: list[Span]) -> str:
    """The part in the phrase itself, else the one that opens the latest sentence to name any."""
    inside = [site for site in sites if symptom.start <= site.start < symptom.end]
    earlier = [site for site in sites if site.end <= symptom.start]
    # 叶面, or a heading such as (2)叶瘟, is no site itself but says which of the sites is meant.
    headings = [
        match.end() for match in _POINT.finditer(text, earlier[-1].end if earlier else 0, symptom.start)
    ]
    for start in [] if inside else [symptom.start, *reversed(headings)]:
        for part in parts_in(text[start : start + 3])[:1]:
            if any(part == standard_part(text[site.start : site.end]) for site in sites):
                return part
    if earlier and not inside:
        sentence = max(text.rfind(mark, 0, earlier[-1].start) for mark in _SENTENCE_END + "；")
        inside = [site for site in earlier if site.start > sentence]
    return standard_part(text[inside[0].start : inside[0].end]) if inside else ""


def _stage(text: str, span: Span) -> str:
    """The stage of a pest's life that a trait belongs to."""
    stages = _STAGE.findall(text, max(span.start - 600, 0), span.end) if span.relation == "morphology" else []
    return stages[-1] if stages else ""


def _quote(text: str, span: Span) -> str:
    """Its sentence or, of a long one, whole clauses: half a dose or a name would read as another."""
    floor, ceiling = max(span.start - _QUOTE_REACH, 0), span.end + _QUOTE_REACH
    start = max(text.rfind(mark, floor, span.start) + 1 for mark in _SENTENCE_END)
    if floor and not start:
        first = _CLAUSE_END.search(text, floor, span.start)
        start = first.end() if first else floor
    end = min(filter(None, (text.find(mark, span.end, ceiling) + 1 for mark in _SENTENCE_END)), default=0)
    if not end and ceiling < len(text):
        end = max((mark.start() for mark in _CLAUSE_END.finditer(text, span.end, ceiling)), default=ceiling)
    return text[start : end or None].strip()


def _heading_facts(entry: Entry) -> Iterator[Fact]:
    """An entry named for a crop, or filed under one, says by that alone that it attacks it."""
    named, rest = crops().split(entry.subject)
    written = name_key(entry.subject).removesuffix(rest)
    # In a pest's name one character may be a colour, as in 茶翅蝽.
    if named and (len(written) > 1 or rest.endswith(("病", "症"))):
        yield Fact("host", written, named, entry.subject, 0.99)
    elif entry.crop:
        yield Fact("host", entry.crop, entry.crop, entry.heading, 0.9)
    for alias in re.findall("[(（](?:又名|又称|俗称)?([一-鿿]{1,9}[病虫蛾螟])[)）]", entry.heading):
        yield Fact("alias", alias, alias, entry.heading, 0.9)


def _once_each(facts: list[Fact]) -> list[Fact]:
    """The first statement of each fact, with the best confidence of any."""
    first: dict[tuple[str, str, str], Fact] = {}
    for fact in facts:
        key = fact.relation, fact.standard if fact.relation == "host" else name_key(fact.object), fact.part
        kept = first.setdefault(key, fact)
        if fact.confidence > kept.confidence:
            first[key] = kept._replace(confidence=fact.confidence)
    return list(first.values())
