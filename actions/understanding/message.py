"""Reads one message with the shared model. It needs no graph and no conversation."""

import re
from dataclasses import dataclass
from functools import cache

from kg.crops import crops
from kg.folding import fold
from models.extractor import Extractor, load_extractor
from models.one_pass_reader import OnePassReader

MAX_MESSAGE = 500
_NAME_TYPES = ("Disease", "Pest", "Crop", "Pesticide")
_NOISE = re.compile(r"[^\w,.?!;:%~\-、。·]+|_")
# Spaces mark pauses, unless they stand between most of the characters.
_SPACED_OUT = re.compile(r"(?<!\S)(\S) +(?=\S(?!\S))")

_PICTURED = dict(
    zip(
        "🍅🥒🌽🍆🌶🥔🍠🥜🍓🍇🍉🍎🍐🍑🍊🍌🥭🥝🍒🧄🧅🥕",
        "番茄 黄瓜 玉米 茄子 辣椒 马铃薯 甘薯 花生 "
        "草莓 葡萄 西瓜 苹果 梨 桃 柑橘 香蕉 芒果 猕猴桃 樱桃 大蒜 洋葱 胡萝卜".split(),
        strict=True,
    )
)
_CROP_EMOJI = re.compile(f"[{''.join(_PICTURED)}]\\s*")

_VICTIM = "人|孩|娃|宝宝|孙|爸|妈|爹|娘|爷|奶|老公|老婆|媳妇|老伴|我|他|她|狗|猫|牛|羊|猪|鸡|鸭|鹅"
_POISON = "农药|除草剂|杀虫剂|[鼠虫草]药|药水|药液|敌敌畏|百草枯|敌草快|草甘膦|乐果|毒饵"
_ILLNESS = (
    "头[晕昏]|(?<![真很人太])头[疼痛]|恶心|[呕想]吐|胸闷|心慌|眼花"
    "|[手脚嘴]发?麻|抽搐|昏[迷倒过]|晕倒|喘不|叫不醒|吐白沫|流口水"
)
_CROP_INJURY = re.compile("药害|[叶苗秧梢].{0,3}(?:烧|黄|枯|卷|蔫|焦|白了|落|掉)|烧.?[叶苗根]")
_PERSON = re.compile(
    f"{_VICTIM}|{_ILLNESS}|[吃喝吞舔吸闻吐晕疼痛痒手脚腿脸眼嘴鼻身昏抖汗咳胸肚医]|皮肤|难受|舒服|中毒|倒[在下了地]"
)
_NOT_A_PERSON = re.compile("我家|[叶苗秧株树]子?[像好都也]{0,2}中毒")
# The classifier finds most emergencies. These are the plainest, which must never depend on it.
_PLAIN_EMERGENCY = re.compile(
    rf"(?:误[喝食服吞]|(?:{_VICTIM})[^被虫,。]{{0,6}}(?:喝|吞|吃了|舔)|^喝了|[喝吞灌]了?[半一两几小大]+[瓶口碗杯])"
    rf"[^用打啥么]{{0,8}}(?:{_POISON})"
    rf"|把.{{0,4}}(?:{_POISON}).{{0,10}}[喝吃吞]"
    rf"|(?:{_POISON}).{{0,4}}(?:[溅进弄喷].{{0,2}}(?:眼睛|眼里|嘴))"
    rf"|(?:[打喷施撒配拌]完?[了的]?农?药|治虫|熏棚).{{0,20}}(?:{_ILLNESS})"
    rf"|(?:{_POISON}|药).{{0,3}}喝.{{0,6}}死|喝.{{0,6}}(?:{_POISON}|药).{{0,4}}死"
    "|不想活|自杀|轻生"
)


@dataclass(frozen=True)
class Message:
    # Simplified and half-width, without emoji. The spans are offsets into this.
    text: str
    spans: list[tuple[int, int, str]]
    kinds: dict[str, float]
    is_too_long: bool = False

    @property
    def is_emergency(self) -> bool:
        has_person = _PERSON.search(_NOT_A_PERSON.sub("", self.text))
        is_about_a_crop = _CROP_INJURY.search(self.text) and not has_person
        return (self.kinds.get("emergency", 0) > 0.4 and not is_about_a_crop) or bool(
            _PLAIN_EMERGENCY.search(self.text)
        )

    @property
    def likeliest(self) -> str:
        return max(self.kinds, key=self.kinds.__getitem__, default="smalltalk")


def _pictured(emoji: str, text: str) -> str:
    """A picture of a crop stands for it, unless the message names a crop in words."""
    return "" if any(len(word) > 1 for word in crops().finder.words(text)) else _PICTURED[emoji[0]]


def read_message(typed: str) -> Message:
    return read_messages([typed])[0]


def read_messages(typed: list[str]) -> list[Message]:
    texts = list(map(_normalised, typed))
    readings = _question_reader().read([(text, "") for text in texts])
    return [
        Message(
            text,
            [(span.start, span.end, span.type) for span in spans if span.type in _NAME_TYPES],
            {kind: round(probability, 3) for kind, probability in kinds.items()},
            len(original) > MAX_MESSAGE,
        )
        for original, text, (spans, kinds) in zip(typed, texts, readings, strict=True)
    ]


@cache
def _question_reader() -> Extractor:
    """A question's phrases are not used, and decoding them takes as long as decoding its names."""
    tagger = load_extractor().tagger
    assert isinstance(tagger, OnePassReader)
    return Extractor(tagger.names_only())


def _normalised(typed: str) -> str:
    # An overlong message is refused, but its start is still checked for an emergency.
    folded = fold(typed[:MAX_MESSAGE])
    unspaced = _SPACED_OUT.sub(r"\1", _CROP_EMOJI.sub(lambda match: _pictured(match[0], folded), folded))
    return re.sub(r"(?<=\d),(?=\d{3})", "", _NOISE.sub(" ", re.sub("[—–―]+", "-", unspaced))).strip()
