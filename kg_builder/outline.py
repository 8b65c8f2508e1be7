"""Splits prose into entries: at headings on their own lines, or run into an article's text."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from kg.crops import crops
from kg_builder.cleaning import clean, content_lines
from kg_builder.items import Prose
from kg_builder.sections import NUMBER, is_heading, split_sections
from kg_builder.subjects import (
    SubjectFinder,
    crop_in_title,
    has_name_shape,
    is_bare_name,
    is_general,
    only_crop,
    with_crop,
)

_CHAPTER = r"第[一二三四五六七八九十百\d]+[篇章节]|第[一二三四五六七八九十\d]+部分"
_HEADING = re.compile(rf"(?P<marks>#*\s*(?:{_CHAPTER}|{NUMBER})?)\s*(?:名称[：:])?(?P<text>[^。；;]{{1,80}})")
# What may follow the name in a heading: other names, or what the entry covers.
_AFTER_NAME = re.compile(
    r"\s*(?:[(（][^)）]*[)）][^一-鿿]*|[A-Za-z][A-Za-z .()&,]{4,}|[：:]"
    "|的?(?:发生|识别|症状|诊断)?[与及和]?其?(?:综合)?防[治控](?:技术|方法|措施|要点)?){1,2}$"
)
_RUN_IN = re.compile(rf"(?<![\d.~～\-])(?:{NUMBER})(?<!\d)\s*(?=[一-鿿]{{2}})")
# Such articles name a natural enemy or a product where others name their subject.
_ABOUT_A_REMEDY = re.compile("益虫|捕[捉食]哪|利用.{1,6}防治害虫|[自做]制?的.{0,4}药|混配")
_RUN_IN_PREVIEW = 18
_SHORTEST_ENTRY = 4
_MAX_TITLE = 80
_MAX_HEADING = 200
_PLAIN = 7


@dataclass
class Chapter:
    subject: str
    heading: str
    crop: str
    lines: list[str] = field(default_factory=list)
    # Markdown's level, or _PLAIN; and the look of its number, which its siblings share.
    level: int = _PLAIN
    numbering: str = ""
    _is_complete: bool = False
    _lines_searched: int = 0

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def is_complete(self) -> bool:
        """Whether it has come to its control section. No line is searched twice."""
        unread, self._lines_searched = "\n".join(self.lines[self._lines_searched :]), len(self.lines)
        self._is_complete |= any(section.name == "control" for section in split_sections(unread))
        return self._is_complete


def split_prose(prose: Prose, file_crop: str, finder: SubjectFinder) -> tuple[str, list[Chapter]]:
    """The title, and a chapter for each disease or pest."""
    lines = content_lines(prose.text)
    title = clean(prose.title).strip()
    if title:
        lines.insert(0, title)
    elif lines and len(lines[0]) <= _MAX_TITLE and "。" not in lines[0].rstrip("。"):
        is_section = is_heading(lines[0]) and not finder.names(lines[:1])[0]
        title = "" if is_section else lines[0].lstrip("# ")
    if _ABOUT_A_REMEDY.search(title):
        return title, []
    crop = crop_in_title(title) or file_crop
    if chapters := _headed(lines, bool(title), crop, finder):
        return title, chapters
    body = "\n".join(lines[bool(title) :])
    headed = {section.name for section in split_sections(body)}
    if is_bare_name(title) and headed & {"symptoms", "morphology", "control"}:
        subject = title
    elif chapters := _run_in(body, crop, finder):
        return title, chapters
    else:
        subject = "" if is_general(title) else finder.in_body(body)
    return title, [Chapter(with_crop(subject, crop), subject, crop, [body])] if subject else []


def _headed(lines: list[str], titled: bool, crop: str, finder: SubjectFinder) -> list[Chapter]:
    chapters: list[Chapter] = []
    current: Chapter | None = None
    for number, line in enumerate(lines):
        is_title = titled and number == 0
        match = len(line) <= _MAX_HEADING and _HEADING.fullmatch(line.rstrip("。") if is_title else line)
        if match and (is_title or not _is_section_of(line, match["text"], current)):
            level = len(line) - len(line.lstrip("#")) or _PLAIN
            numbering = re.sub(r"\d+", "1", re.sub("[一二三四五六七八九十百]+", "一", match["marks"]))
            following = lines[number + 1 : number + 30]
            name = _name(match["text"], following, is_title or level < _PLAIN, finder)
            # A title such as 水稻病害 or 栽培技术 closes the entry before it, and may set the crop.
            closes = not name and (
                (is_general(match["text"]) and bool(only_crop(match["text"])) and len(line) < 25)
                or bool(re.match(_CHAPTER, line.lstrip("# ")))
                or (level < _PLAIN and (current is None or level <= current.level < _PLAIN))
            )
            if closes:
                current, crop = None, only_crop(match["text"]) or crop
                continue
            if name and _starts_entry(current, with_crop(name, crop), level, numbering, following):
                current = Chapter(with_crop(name, crop), match["text"], crop, [], level, numbering)
                chapters.append(current)
                continue
        if current:
            current.lines.append(line)
    return [chapter for chapter in chapters if chapter.lines]


def _is_section_of(line: str, text: str, current: Chapter | None) -> bool:
    """番茄早疫病的防治 heads a section of that entry, but is a new entry anywhere else."""
    name = _AFTER_NAME.sub("", text)
    names_another = has_name_shape(name) and not (current and crops().split(name)[1] in current.subject)
    return is_heading(line) and not names_another


def _name(text: str, following: list[str], is_marked: bool, finder: SubjectFinder) -> str:
    bare = re.sub(r"\s", "", _AFTER_NAME.sub("", text))
    if has_name_shape(bare) and not re.search("[了得啥么]|染上", bare):
        return bare
    if is_marked and (name := finder.in_title(text, "".join(following))):
        # The tagger may take in only part of a disorder's name, such as 番茄高温障碍.
        return bare if is_bare_name(bare) and len(bare) <= len(name) + 7 else name
    # A disorder can have any name, so what shows that it is one is the sections under it.
    is_candidate = is_bare_name(bare) and (is_marked or bool(crops().split(bare)[0]))
    return bare if is_candidate and _describes_symptoms(following) else ""


def _opens_section(following: list[str]) -> bool:
    return any(map(is_heading, following[:2]))


def _describes_symptoms(following: list[str]) -> bool:
    sections = split_sections("\n".join(following[:8])) if following and is_heading(following[0]) else []
    return any(section.name == "symptoms" for section in sections)


def _starts_entry(
    current: Chapter | None, name: str, level: int, numbering: str, following: list[str]
) -> bool:
    """False for a repeated heading, and for a sub-form such as 叶瘟 under 稻瘟病's symptoms."""
    if current is None or not current.lines:
        return True
    if crops().identity(name) == crops().identity(current.subject):
        return False
    if current.level < _PLAIN:
        return level <= current.level
    is_sibling = numbering == current.numbering and (bool(numbering) or _opens_section(following))
    return is_sibling or (current.is_complete() and (not numbering or _opens_section(following)))


def _without_repeat(name: str) -> str:
    """Run-in text often starts with the name again, in full or in part, straight after its heading."""
    if whole := re.fullmatch(r"(.{2,})\1", name):
        return whole[1]
    doubled = re.match(r"(.{2,}?)(?:.{0,4}?\1|(?<=病)(?![毒病]).+)", name)
    return doubled[1] if doubled and (name[doubled.end(1) - 1] == "病" or name.endswith(doubled[1])) else name


def _run_in(body: str, crop: str, finder: SubjectFinder) -> list[Chapter]:
    """An article that takes several problems in turn, as in 1.炭疽病：… 2.蚜虫：…"""
    numbers = list(_RUN_IN.finditer(body))
    previews = [re.split("[：:。，、\\s(（]", body[n.end() : n.end() + _RUN_IN_PREVIEW])[0] for n in numbers]
    starts: list[tuple[int, int, str]] = []
    for number, preview, spans in zip(numbers, previews, finder.names(previews), strict=True):
        name = preview[: spans[0].end] if spans and spans[0].start == 0 else ""
        name = _without_repeat(name)
        if name and not (starts and crops().split(name)[1] == crops().split(starts[-1][2])[1]):
            starts.append((number.start(), number.end() + len(name), name))
    if len(starts) < 2:
        return []
    chapters = []
    for (_, start, name), (end, _, _) in pairwise([*starts, (len(body), 0, "")]):
        # What follows a heading for the whole article, or its sign-off, is about none of them.
        text = re.split(
            "[一二三四五六七八九]、[^。：]{0,12}(?:病虫害|病害|虫害|害虫)|【小编", body[start:end]
        )[0]
        # A heading such as 二、白粉病类 has only more headings under it.
        if len(text := text.lstrip("：:。的 ")) > _SHORTEST_ENTRY:
            chapters.append(Chapter(with_crop(name, crop), name, crop, [text]))
    return chapters
