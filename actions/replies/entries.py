"""Puts an answer about entries together: topics, pages, sources and what to ask next."""

import re
from collections.abc import Callable
from dataclasses import replace

from actions.answer import Answer, Block, Choice, say
from actions.catalogue import Catalogue
from actions.query import Query
from actions.replies import biology, control
from actions.replies.citing import shown_fact, source_block
from actions.replies.comparison import side_by_side
from actions.replies.fixed import referral
from actions.replies.safety import cautions
from actions.replies.sentences import sentences
from actions.replies.topic import Asked, Topic, quoted
from kg.crops import crops
from kg.pesticides import Rule
from kg.records import REJECTED, Record, Source

ROOM = 240
_PAGE = 320
# For each kind: what answers it, what it is called, and how a user would ask for it.
_KINDS: dict[str, tuple[Callable[[Asked], Topic | None], str, str]] = {
    "overview": (biology.overview, "简介", "是什么"),
    "symptoms": (biology.symptoms, "症状", "有什么症状"),
    "sites": (biology.sites, "为害部位", "危害哪些部位"),
    "pathogen": (biology.pathogen, "病原", "的病原是什么"),
    "conditions": (biology.conditions, "发生条件", "为什么会发生"),
    "cycle": (biology.cycle, "越冬和传播", "怎么越冬和传播"),
    "period": (biology.period, "发生时期", "什么时候发生"),
    "region": (biology.region, "分布地区", "分布在哪些地区"),
    "hosts": (biology.hosts, "寄主", "危害哪些作物"),
    "alias": (biology.alias, "别名", "有什么别名"),
    "morphology": (biology.morphology, "形态", "长什么样"),
    "control": (control.control, "防治方法", "怎么防治"),
    "chemical": (control.chemical, "用药", "用什么药"),
    "nonchemical": (control.nonchemical, "不用药的办法", "不打药怎么防治"),
    "compare": (biology.look_alikes, "易混淆的病虫", "容易和什么混淆"),
}
_CONTROL_KINDS = {"control", "chemical", "nonchemical"}


def ask_about(subject: str, kind: str, crop: str, label: str = "") -> Choice:
    _, name, question = _KINDS[kind]
    where = f"{crop}上的" if crop and crop not in subject and not crops().split(subject)[0] else ""
    return Choice(label or name, where + subject + question, Query([kind], [subject], crop=crop))


def about_entries(query: Query, catalogue: Catalogue) -> tuple[Answer, list[Rule]]:
    """The answer, and the pesticides that were left out of it."""
    kinds = query.kinds
    if "control" in kinds:
        kinds = [kind for kind in kinds if kind not in ("chemical", "nonchemical")]
    topics: list[tuple[Record, Topic]] = []
    blocks: list[Block] = []
    is_silent = False
    if len(query.subjects) > 1 and "compare" in kinds:
        table, topics = side_by_side(query, catalogue)
        blocks.append(table)
        kinds = [kind for kind in kinds if kind in _CONTROL_KINDS]
    room = max(ROOM // max(len(kinds) * len(query.subjects), 1), 110)
    for subject in query.subjects:
        for kind in kinds:
            found = _topic(kind, subject, query, room, catalogue)
            silent = f"资料里没有写{subject}的{_KINDS[kind][1]}，{referral()}"
            blocks += found[1].summary if found else [say(silent)]
            topics += [found] if found else []
            is_silent |= not found
    pages = _pages([block for _, topic in topics for block in topic.details])
    if query.page:
        blocks = (
            [say(f"{'、'.join(query.subjects)}（续）："), *pages[query.page - 1]]
            if query.page <= len(pages)
            else [say("资料里就这些了。")]
        )
    has_advice = any(block.kind == "advice" for block in blocks)
    sources = [record.source for record, _ in topics] or [
        catalogue.records(s, query.crop)[0].source for s in query.subjects
    ]
    blocks += [*(cautions(query.words) if has_advice else []), source_block(sources)]
    facts = [
        shown_fact(record, fact, query.crop_in_law)
        for record, topic in topics
        for fact in dict.fromkeys(topic.facts)
        if fact.review != REJECTED and not query.page
    ]
    choices = [Choice("更多", "更多", replace(query, page=query.page + 1))] if query.page < len(pages) else []
    choices += [*_referred_to(query, blocks, catalogue), *_next_questions(query, catalogue)]
    answer = Answer(
        "answered", blocks, query.kinds, query.subjects, facts=facts, choices=choices[:3], memory=query
    )
    answer.silent = is_silent
    return answer, [rule for _, topic in topics for rule in topic.withheld if has_advice or not query.page]


def _topic(
    kind: str, subject: str, query: Query, room: int, catalogue: Catalogue
) -> tuple[Record, Topic] | None:
    """From the most fitting record that has anything to say."""
    records = catalogue.records(subject, query.crop)
    if kind == "hosts":
        # A record written for one crop may name only that one.
        records.sort(key=lambda record: (record.source.starter, -len(record.facts_of("host"))))
    asked = [Asked(record, subject, query.crop_in_law, query.words, room) for record in records]
    topics = ((each.record, topic) for each in asked if (topic := _KINDS[kind][0](each)))
    found = next(topics, None)
    if found and kind in ("control", "chemical") and found[1].withheld and not _has_advice(found[1]):
        # Every pesticide in the best record is barred; another may have one that is not.
        other = next((pair for pair in topics if _has_advice(pair[1])), None)
        if other:
            other[1].withheld += found[1].withheld
            found = other
    if not found and kind == "chemical":
        text = quoted(f"资料里没有给{subject}开药，写的是：", list(sentences(records[0], "control")), room)
        found = (records[0], text) if text else None
    if found and catalogue.is_pest(subject) and kind in (*_CONTROL_KINDS, "overview", "symptoms", "sites"):
        found[1].summary[:0] = _whose_advice(found[0].source, query.crop, catalogue)
    return found


def _has_advice(topic: Topic) -> bool:
    return any(block.kind == "advice" for block in topic.summary)


def _whose_advice(source: Source, crop: str, catalogue: Catalogue) -> list[Block]:
    if crop and not catalogue.closeness(source.subject, crop):
        return [
            say(
                f"资料没说{source.subject}为害{crop}。"
                f"下面写的是{source.crop or '别的作物'}上的情况，不能照搬。"
            )
        ]
    if crop and source.crop and not crops().covers(source.crop, crop):
        return [say(f"资料里没有专门写{crop}的。下面是{source.crop}上的情况，仅供参考。")]
    if (
        not crop
        and source.crop
        and len({other.crop for other in catalogue.sources(source.subject)} - {""}) > 1
    ):
        return [say(f"下面是{source.crop}上的情况。您种的是别的作物，请告诉我。")]
    return []


def _pages(blocks: list[Block]) -> list[list[Block]]:
    pages: list[list[Block]] = []
    size = _PAGE
    for block in blocks:
        length = len(block.text)
        if size + length > _PAGE:
            pages.append([])
            size = 0
        pages[-1].append(block)
        size += length
    return pages


def _referred_to(query: Query, blocks: list[Block], catalogue: Catalogue) -> list[Choice]:
    """Manuals often say only 参见 another entry."""
    names = re.findall(
        "参[见照考]([一-鿿]+?)(?=[。，、和及的]|$)", "\n".join(block.text for block in blocks), re.MULTILINE
    )
    return [
        ask_about(name, "control", query.crop, f"{name}的防治")
        for name in names
        if name in catalogue.by_subject
    ]


def _next_questions(query: Query, catalogue: Catalogue) -> list[Choice]:
    if len(query.subjects) > 1:
        kind = "symptoms" if _CONTROL_KINDS & set(query.kinds) else "control"
        return [ask_about(s, kind, query.crop, f"{s}的{_KINDS[kind][1]}") for s in query.subjects]
    [subject] = query.subjects
    looks = "morphology" if catalogue.is_pest(subject) else "conditions"
    wanted = ["control", "symptoms", looks, "cycle"]
    if _CONTROL_KINDS & set(query.kinds):
        wanted = [*(["nonchemical"] if query.kinds == ["chemical"] else []), *wanted[1:]]
    return [ask_about(subject, kind, query.crop) for kind in wanted if kind not in query.kinds]
