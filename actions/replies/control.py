"""Answers on control: measures without pesticides first, then pesticides as the source gives them."""

import re
from dataclasses import replace
from functools import lru_cache

from actions.answer import Block, say
from actions.replies.doses import DOSE
from actions.replies.prescriptions import Prescription, prescription
from actions.replies.safety import FAILED
from actions.replies.sentences import Sentence, mended, most_relevant, sentences
from actions.replies.topic import Asked, Topic, details_of, distinct, quoted
from kg.pesticides import PesticideList, pesticide_list
from kg.records import ADDED, REJECTED, Fact

_TIMING = re.compile("适期|指标|盛期|高峰|初期|始期|[时前后期].{0,6}(?:[喷施用打]药|防治)")
_ASKS_WHEN = re.compile("时[候间期机]|适期|指标|几月|多久|多少天|啥时")
# Every answer that advises a pesticide ends with the same reminder.
_LABEL_REMINDER = re.compile("[^，；：]*(?:用量|剂量|浓度|间隔期)[^，；：]*标签为准。?")
_MOST_OPTIONS = 4
_CACHED_SENTENCES = 4096


def control(asked: Asked) -> Topic | None:
    measures, sprays = (
        nonchemical(replace(asked, room=asked.room // 3)),
        chemical(replace(asked, room=asked.room * 2 // 3)),
    )
    found = _control_sentences(asked)
    if not (measures or sprays):
        return quoted(
            f"{asked.subject}的防治：", list(sentences(asked.record, "control")) or found, asked.room
        )
    topic = Topic([say(f"{asked.subject}的防治：")], [])
    if _ASKS_WHEN.search(asked.words):
        timing = [
            s
            for s in most_relevant(found, asked.words)
            if _TIMING.search(s.text) and not _advice(s, asked).options
        ]
        topic.summary += [say(sentence.text) for sentence in timing[:2]]
    for part in filter(None, (measures, sprays)):
        part.summary[0].title = part.summary[0].title.removeprefix(asked.subject)
        topic.summary += part.summary
        topic.facts += part.facts
        topic.details += part.details
        topic.withheld += part.withheld
    return topic


def nonchemical(asked: Asked) -> Topic | None:
    facts = asked.record.facts_of("agricultural_control")
    facts = [fact for fact in facts if not pesticide_list().barred(fact.object, asked.crop)]
    ranked = most_relevant([Sentence(fact.object, [fact]) for fact in facts], asked.words)
    shown = distinct(sorted((s.facts[0] for s in ranked), key=lambda fact: fact.review != ADDED), asked.room)
    if not shown:
        return None
    found = [
        s
        for s in _control_sentences(asked)
        if (advice := _advice(s, asked))
        and not (advice.options or advice.barred or (DOSE.search(s.text) and re.search("[药液剂]", s.text)))
    ]
    lines = [fact.object for fact in shown]
    block = Block(
        "list", f"{asked.subject}不用药的办法：", lines if asked.room > 150 else ["；".join(lines) + "。"]
    )
    return Topic([block], shown, details_of(found))


def chemical(asked: Asked) -> Topic | None:
    found = _control_sentences(asked)
    advice = [(sentence, _advice(sentence, asked)) for sentence in most_relevant(found, asked.words)]
    withheld = [rule for _, parsed in advice for rule in parsed.barred]
    usable = [(sentence, parsed) for sentence, parsed in advice if parsed.options]
    unplaced = [f for f in asked.record.facts_of("chemical_control") if f.passage < 0]
    withheld += [m.rule for fact in unplaced for m in pesticide_list().barred(fact.object, asked.crop)]
    unplaced = [fact for fact in unplaced if not pesticide_list().barred(fact.object, asked.crop)]
    if not (usable or unplaced):
        if not withheld:
            return None
        return Topic(
            [say(f"资料给{asked.subject}开的药现在都不能用，请问当地植保站换药。")], [], [], withheld
        )
    if not re.search("种子|[拌浸]种|土壤|苗床", asked.words):
        # Someone who asks what to use usually has the problem in the field already.
        usable.sort(key=lambda pair: _is_preparation(pair[0]) or not _pesticides(pair[0]))
    topic = Topic([], list(unplaced), [], withheld)
    if unplaced:
        topic.summary.append(Block("advice", lines=[fact.object for fact in unplaced]))
    room = asked.room
    for sentence, parsed in usable:
        if all(map(DOSE.search, parsed.options)):
            # The product that the user names comes first or, if it has failed them, last.
            named = [fact.object for fact in _pesticides(sentence) if fact.object in asked.words]
            has_failed = bool(FAILED.search(asked.words))
            options = sorted(parsed.options, key=lambda option: any(n in option for n in named) == has_failed)
            parsed = replace(parsed, options=options)
        block = _block(parsed, _MOST_OPTIONS, room)
        is_aside = (
            not DOSE.search(block.text) and DOSE.search(topic.summary[0].text) if topic.summary else False
        )
        if topic.summary and (is_aside or len(block.text) > room or len(topic.summary) > 1):
            topic.details.append(_block(parsed))
            continue
        if 1 < len(block.lines) < len(parsed.options):
            topic.details.append(_block(replace(parsed, options=parsed.options[len(block.lines) :])))
        room -= len(block.text)
        topic.facts += [fact for fact in _pesticides(sentence) if mended(fact.object) in block.text]
        topic.summary.append(_with_context(block, parsed, sentence, found, asked))
    topic.summary[0].title = f"{asked.subject}用药：{topic.summary[0].title}"
    return topic


def _control_sentences(asked: Asked) -> list[Sentence]:
    record = asked.record
    # An article without headings still has its advice, wherever the models found it.
    found = list(sentences(record, "control")) or [
        sentence
        for sentence in sentences(record, *dict.fromkeys(passage.section for passage in record.passages))
        if any(fact.relation.endswith("_control") for fact in sentence.facts)
    ]
    return [s for s in found if _pesticides(s) or not _LABEL_REMINDER.fullmatch(s.text)]


def _is_preparation(sentence: Sentence) -> bool:
    return bool(re.search("[拌浸]种|种子|包衣|播种|播前|苗床|土壤(?:处理|消毒)|追肥|尿素", sentence.text))


def _pesticides(sentence: Sentence) -> list[Fact]:
    return [f for f in sentence.facts if f.relation == "chemical_control" and f.review != REJECTED]


def _advice(sentence: Sentence, asked: Asked) -> Prescription:
    return _parse(sentence.text, *asked.pesticides, asked.crop, pesticide_list())


@lru_cache(_CACHED_SENTENCES)
def _parse(
    text: str, written: tuple[str, ...], rejected: tuple[str, ...], crop: str, _in_force: PesticideList
) -> Prescription:
    """The list is part of the cache's key, so that a new ban applies at once."""
    return prescription(text, [name for name in map(mended, written) if name in text], crop, rejected)


def _block(parsed: Prescription, most: int = 100, room: int = 10_000) -> Block:
    """Options with their own doses go one to a line. Bare names share a sentence, and any dose."""
    if len(parsed.options) == 1 or not all(DOSE.search(option) for option in parsed.options):
        whole = f"{parsed.lead}{'、'.join(parsed.options)}{'，' if parsed.tail else ''}{parsed.tail}。"
        return Block("advice", lines=[whole])
    lines = parsed.options[:2]
    for option in parsed.options[2:most]:
        if len(parsed.lead + parsed.tail + option + "".join(lines)) > room:
            break
        lines.append(option)
    return Block("advice", parsed.lead.rstrip("，,：:"), lines, footer=parsed.tail and parsed.tail + "。")


def _with_context(
    block: Block, parsed: Prescription, sentence: Sentence, found: list[Sentence], asked: Asked
) -> Block:
    """Adds the timing from the sentence before, and the interval or caution from the one after."""
    at = found.index(sentence)

    def is_plain(other: Sentence) -> bool:
        advice = _advice(other, asked)
        return len(other.text) < 70 and not (advice.options or advice.barred or DOSE.search(other.text))

    if (
        at > 0
        and _TIMING.search(found[at - 1].text)
        and not _TIMING.search(parsed.lead)
        and is_plain(found[at - 1])
    ):
        block.title = found[at - 1].text + block.title
    for following in found[at + 1 : at + 2]:
        if re.search("隔|连[续喷用]|间隔期|停止用药|药害|敏感|禁|慎", following.text) and is_plain(following):
            block.footer += following.text
    return block
