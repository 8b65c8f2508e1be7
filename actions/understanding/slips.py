"""Tells a slip of typing from a different name."""

import re
from collections.abc import Container
from functools import cache
from itertools import count

from pypinyin import Style, pinyin
from rapidfuzz.distance import OSA

from kg.folding import WordFinder

# Characters that set real names apart: 黑斑病 is not a slip for 褐斑病.
_TELLING = frozenset(
    "黑褐白灰黄红紫青绿赤棕金银茶叶茎根果穗花枝干荚粒苗芽心皮蔓鞘基顶斑枯腐萎霉锈疫瘟粉疮缩卷条圆角轮纹点软湿"
    "裂化畸落烂死僵病大小长短早晚一二三四五六七八九十东南西北细真毒蛾螟蚜螨虱蝇蚧甲蝉蝽蝶蚊蜂蝗象夜潜氮磷钾钙镁硫铁锰锌硼钼铜"
)
# Sounds that many dialects do not tell apart.
_MERGED = [
    (re.compile(pattern), plain)
    for pattern, plain in [("^([zcs])h", r"\1"), ("^n", "l"), ("(?<=[ie])ng$", "n")]
]


# Private characters, one for each syllable met so far.
_STAND_INS: dict[str, str] = {}
_UNUSED_CODES = count(0xF0000)
_SYLLABLE = re.compile(
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])?(?:(?:[iu]a|io|[aeio])ng(?![aeiou])|[iu]an|iao|uai|[aeiu]n|a[io]|ei|ou|i[aeu]|u[aeio]|er|[aeiouv])"
)


def _stand_in(syllable: str) -> str:
    for pattern, plain in _MERGED:
        syllable = pattern.sub(plain, syllable)
    # Written so that two threads never give two syllables one character, nor one syllable two.
    return _STAND_INS.get(syllable) or _STAND_INS.setdefault(syllable, chr(next(_UNUSED_CODES)))


@cache
def _sound(character: str) -> str:
    return _stand_in(pinyin(character, style=Style.NORMAL)[0][0])


def respelled(text: str, finder: WordFinder, by_sound: dict[str, list[str]]) -> str:
    """黄瓜ku萎病 -> 黄瓜枯萎病: pinyin that was never converted, where it completes a known word."""
    pieces = re.findall(f"{_SYLLABLE.pattern}|.", re.sub("(?<=[a-z]) (?=[a-z])", "", text), re.DOTALL)
    heard = "".join(_stand_in(piece) if _SYLLABLE.fullmatch(piece) else sounds(piece) for piece in pieces)
    for start, end in reversed(list(finder.find(heard))):
        if any(piece.isascii() for piece in pieces[start:end]):
            pieces[start:end] = [max(by_sound[heard[start:end]], key=lambda word: len(set(word) & set(text)))]
    respelt = "".join(pieces)
    return text if respelt.replace(" ", "") == text.replace(" ", "") else respelt


def sounds(text: str) -> str:
    """A string as long as `text` in which characters that sound alike are the same."""
    return "".join(_sound(c) if "一" <= c <= "鿿" else c for c in text)


def is_slip(typed: str, name: str, in_names: Container[str]) -> bool:
    """One character dropped, doubled, swapped or mistyped, in a way that makes no other name.

    `in_names` holds the characters that real names use.
    """
    if min(len(typed), len(name)) < 3 or OSA.distance(typed, name, score_cutoff=1) != 1:
        return False
    at = next(
        (i for i, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), min(len(typed), len(name))
    )
    if len(typed) > len(name):
        return at > 0 and typed[at] == typed[at - 1]
    if len(typed) < len(name):
        return at > 0
    if sorted(typed) == sorted(name) or {typed[at], name[at]} <= set("虫螟蛾"):
        return True
    # Names often differ only in their first character, as 松褐天牛 and 橘褐天牛 do.
    return at > 0 and typed[at] not in _TELLING and typed[at] not in in_names
