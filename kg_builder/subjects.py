"""Which disease or pest a heading, a title or a name column stands for."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from kg.crops import crops
from kg.folding import name_key
from kg.schema import SUBJECT_TYPES
from models.extractor import Extractor
from models.spans import Span

_PEST_ENDING = (
    "[虫蛾螟蚜螨虱蝇蚧甲蝉蝽蝶蚊蜂蝗蠖蠹蛄蛛蝓螬蛆蛉螺蚁蜢蟥]|蓟马|天牛|蜗牛|金龟子?|地老虎|守瓜|吉丁|芫菁|象"
)
_PEST = re.compile(f"(?=..).*(?:{_PEST_ENDING})类?")
_DISEASE = re.compile(".+[病症]")
# Headings of whole groups, and words that end as names do.
_GENERAL = re.compile(
    "病虫|病害|虫害|害虫|^(?:[成幼若昆益]虫|[成幼若]螨|[发防治抗染该本此疾生]病|[杀除防治捕诱驱]虫|对症|病症|现象|对象|气象)$"
)
_DESCRIBES = re.compile("[防治用喷施的是有在及与和或]|发病|发生|选|清除|注意")
_NOT_IN_A_NAME = re.compile(
    "防[治控止]|预防|[的是了么吗啥]|[病虫蛾螟蚜][和与及]|如何|怎|得|染上|技术|方法|措施|出现|原因|识别|图|大全|介绍|[为危]害."
)
# What comes first in a title such as 翠云草主要病害有哪些 is its plant.
_PLANT_FIRST = re.compile(
    "(?:如何防治|[春夏秋冬]季)?([一-鿿]{2,6}?)(?:患上)?(?:种植.{0,3}?|[的被受]|染上|有哪些)?(?:主要|常见)*的?(?:病虫害|病害|虫害|病有)"
)
_BRACKETED = re.compile("[(（][^)）]*[)）]")


def is_general(name: str) -> bool:
    return bool(_GENERAL.search(name))


def has_name_shape(text: str) -> bool:
    return (
        len(text) <= 16
        and bool(_DISEASE.fullmatch(text) or _PEST.fullmatch(text))
        and not is_general(text)
        and not _DESCRIBES.search(text)
        and text.isalnum()
    )


def is_bare_name(text: str) -> bool:
    """Whether a heading could be a name and nothing more. A disorder's name can end in anything."""
    plain = name_key(text)
    return (
        1 < len(plain) <= 16
        and not is_general(plain)
        and not _NOT_IN_A_NAME.search(plain)
        and crops().standard(plain) not in crops().broader
    )


def with_crop(name: str, crop: str) -> str:
    """A disease is named with its crop, since one crop's 白粉病 is not another's. A pest is not."""
    has_crop = crop in name or crops().split(name)[0] or crop in crops().mentioned(name)
    return name if has_crop or _PEST.fullmatch(name) else crop + name


def only_crop(text: str) -> str:
    """The crop that a title or a file's name is about, if it names just one."""
    words = crops().finder.words(name_key(text))
    # 李 or 梅 on its own is as likely to be a surname.
    words = [w for w in words if len(w) > 1 or re.search(f"{w}[树园田病虫主常的]|^{w}$", text)]
    found = {crops().standard(word) for word in words}
    return found.pop() if len(found) == 1 else ""


def crop_in_title(title: str) -> str:
    """The lexicon's crop, or else any plant that the title is plainly about."""
    first = _PLANT_FIRST.match(title)
    plant = first[1] if first and not re.search("[的有常主我防]|作物|植物|蔬菜|果树|地下", first[1]) else ""
    return only_crop(title) or plant


@dataclass
class SubjectFinder:
    extractor: Extractor

    def names(self, texts: list[str]) -> list[list[Span]]:
        return [
            _name_spans(text, reading.spans)
            for text, reading in zip(texts, self.extractor.read([(text, "") for text in texts]), strict=True)
        ]

    def type_of(self, name: str, described_as_animal: bool) -> str:
        if _DISEASE.fullmatch(name):
            return "Disease"
        if _PEST.fullmatch(name) or described_as_animal:
            return "Pest"
        return next((span.type for span in self.names([name])[0]), "Disease")

    def in_title(self, title: str, body: str) -> str:
        """The one problem that a title is about, with its crop; '' if it has none or several."""
        title = _BRACKETED.sub("", title)
        [reading] = self.extractor.read([(title, "")])
        spans = _name_spans(title, reading.spans)
        names = [title[span.start : span.end] for span in spans]
        between = (title[a.end : b.start] for a, b in pairwise(spans))
        if (
            not names
            or "还是" in title
            or any(re.fullmatch("(?:[成幼若]虫)?(?:[和与及、跟]|以及)", gap) for gap in between)
        ):
            return ""
        # Titles repeat their subject in a long and a short form; the text shows which is meant.
        ending = max(
            (crops().split(name)[1] for name in names), key=lambda rest: body.count(rest) * len(rest)
        )
        name = max((name for name in names if name_key(name).endswith(ending)), key=len)
        tagged = [title[span.start : span.end] for span in reading.spans if span.type == "Crop"]
        if not tagged or tagged[0] in name:
            return name
        return with_crop(name, only_crop(title) or tagged[0])

    def in_body(self, text: str) -> str:
        """The problem that an untitled text keeps coming back to, if there is one."""
        names = [text[span.start : span.end] for span in self.names([text])[0]]
        endings = Counter(crops().split(name)[1] for name in names)
        for ending, count in endings.most_common(1):
            if count >= 0.7 * len(names) and (count >= 3 or text.startswith(names[0])):
                return max((name for name in names if name_key(name).endswith(ending)), key=len)
        return ""


def _name_spans(text: str, spans: list[Span]) -> list[Span]:
    return [span for span in spans if span.type in SUBJECT_TYPES and _is_name(text[span.start : span.end])]


def _is_name(text: str) -> bool:
    return len(text) > 1 and not is_general(text) and crops().standard(text) not in crops().broader
