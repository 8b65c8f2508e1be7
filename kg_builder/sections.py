"""Finds an entry's sections by their headings, on a line of their own or run into the prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADINGS = {
    "alias": "别名|别称|俗名|俗称|又名",
    "intro": "简介|概述|概况|寄主(?:植物|作物|范围)?|分布(?:[与及和]?(?:[为危]害|寄主)|范围|区域|地区)?"
    "|小编(?:结语|总结)|结语",
    "symptoms": "(?:[为危]害|发病|发生|主要|典型|田间|病害|被害|受害)?(?:症状|病状|病症)"
    "(?:特[点征]|表现|识别|诊断)?|特征[与和及]症状"
    "|(?:主要)?[为危]害(?:特[点征]|状|表现|情况|部位|方式)?|识别(?:要点|方法|特征)|诊断要点|被害状",
    "pathogen": "病原[菌物]?(?:特征|形态|介绍)?",
    "morphology": "(?:形态|外形)(?:特[征点]|识别)?",
    "compare": "鉴别(?:要点|诊断)?|比较|易混(?:病虫害|病害|害虫)|相似(?:病害|害虫)",
    "cycle": "侵染(?:循环|途径|规律)?|病害循环|传播(?:途径|方式)|(?:生活)?习性"
    "|生活(?:史|规律)(?:[及与和]习性)?",
    "conditions": "(?:发[生病]|流行|发展)(?:规律|条件|原因|特点|因素|时期|时间)|病因|(?:形成|产生|主要)原因"
    "|传播途径[与和及]发病条件|原因分析",
    "control": "(?:综合|无公害|绿色|主要)?(?:防[治控止除]|预防|治疗|解决|补救)"
    "(?:方法|措施|技术|要点|办法|对策|策略|方案|建议)?"
    "(?:措施|要点|工作)?|(?:应?该|要)?(?:如何|怎么|怎样)(?:防治|治疗|消灭)[？?]",
    # These head parts of the control section, and stay in its text.
    "measures": "(?:农业|物理|生物|药剂|化学|药物|人工|生态)(?:防治|防控|措施)(?:方法|措施)?",
}
_WORD = "|".join(f"(?P<{section}>{words})" for section, words in _HEADINGS.items())
_JOINED = rf"(?:{_WORD})(?:[与和及、](?:{'|'.join(_HEADINGS.values())}))?"
_OWNER = r"(?:(?:(?![将好了是绍])[一-鿿]){0,14}?[病虫蛾螟蚜螨虱蝇蚧甲蝉蝽蝶马蛛牛虎蛆症]的?)??"
_MAJOR_NUMBER = r"[一二三四五六七八九十]{1,3}[、.．]|[（(][一二三四五六七八九十]{1,3}[）)]|[●■◆★]"
_MINOR_NUMBER = r"\d{1,2}(?:\.\d{1,2})*[、.．)）]?|[（(]\d{1,2}[）)]|[①-⑳]"
NUMBER = f"(?:{_MAJOR_NUMBER}|{_MINOR_NUMBER})"
_SENTENCE_START = rf"(?:^|(?<=[。！？：:；;】\s]))(?:{NUMBER}\s*)?"
# What follows when the word is the start of a sentence and not a heading.
_NOT_PROSE = (
    r"(?![的是为有如上时也与和较比就还都，,。、；？?]|[及中对](?![时早耕于])"
    "|介绍|简述|工作|方法|措施|技术|防治)"
)

_STRONG = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"[\[【]\s*{_OWNER}{_JOINED}\s*[\]】][：:]?",
        rf"^[#*\t 　]*(?:{NUMBER}[\t 　]*)?{_OWNER}{_JOINED}[*：:\t 　\r]*$",
        rf"(?:{_MAJOR_NUMBER})\s*{_OWNER}{_JOINED}(?:[：:。]|{_NOT_PROSE})",
        rf"^[*\t 　]*{_JOINED}\**[：:]\**",
    )
]
_WEAK = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"{_SENTENCE_START}{_OWNER}{_JOINED}[：:\t 　]",
        rf"{_SENTENCE_START}{_OWNER}(?=[一-鿿]{{4}})(?!防治[^方措技要办]){_JOINED}"
        rf"(?<=特点|特征|规律|条件|原因|方法|措施|技术|要点|症状|习性|途径|循环|表现|防治){_NOT_PROSE}。?",
        rf"{_SENTENCE_START}{_OWNER}{_JOINED}(?<=[？?])(?!下面|现将|一起|今天|接下来)",
        rf"^(?:{_MINOR_NUMBER})\s*{_JOINED}。",
    )
]
_WHOLE = re.compile(_JOINED)


class Section(NamedTuple):
    name: str
    start: int
    end: int


class _Heading(NamedTuple):
    start: int
    end: int
    section: str


def section_named(heading: str) -> str | None:
    """The section that a bare heading, such as a column's name, stands for."""
    match = _WHOLE.fullmatch(heading)
    return _section(match) if match else None


def is_heading(line: str) -> bool:
    return any(pattern.match(line) for pattern in _STRONG)


def split_sections(text: str, known: str | None = None) -> list[Section]:
    """Offsets into `text`, without the headings. `known` is the section that its column names."""
    headings = _headings(text, _STRONG[:1] if known else _STRONG)
    # Where headings are marked clearly, a lesser one such as (1)形态： is a point within a section.
    if not known and len({heading.section for heading in headings} - {"intro", "alias"}) < 3:
        headings = _headings(text, _STRONG + _WEAK)
    sections: list[Section] = []
    name, start = known or "intro", 0
    for heading in headings:
        if heading.section == name and heading.start == heading.end:
            continue
        sections += _close(text, name, start, heading.start)
        name, start = heading.section, heading.end
    return [*sections, *_close(text, name, start, len(text))]


def _section(match: re.Match[str]) -> str:
    return "control" if match["measures"] else str(match.lastgroup)


def _headings(text: str, patterns: list[re.Pattern[str]]) -> list[_Heading]:
    matches = [match for pattern in patterns for match in pattern.finditer(text)]
    headings, covered = [], 0
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if match.start() >= covered:
            covered = match.end()
            end = match.start() if match["measures"] else match.end()
            headings.append(_Heading(match.start(), end, _section(match)))
    return headings


def _close(text: str, name: str, start: int, end: int) -> Iterator[Section]:
    body = text[start:end]
    start, end = end - len(body.lstrip()), start + len(body.rstrip())
    # Other names fill one line; what follows them under no heading is the introduction.
    if name == "alias" and (stop := re.search("[。\n]", text[start:end])):
        yield Section(name, start, start + stop.start())
        yield from _close(text, "intro", start + stop.end(), end)
    elif re.search(r"\w", text[start:end]):
        yield Section(name, start, end)
