"""Takes a sentence of spraying advice apart, so that one pesticide can be left out with its dose."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from actions.replies.doses import DOSE, is_implausible
from kg.pesticides import Rule, pesticide_list

_STRENGTH = r"\d+(?:\.\d+)?\s*[%％]"
# A strength before a word marks a product even where the tagger missed its name.
_PRODUCT = re.compile(
    rf"{_STRENGTH}\s*(?=(?![以左时的至到～])[一-鿿·•]{{2,12}}?(?:剂|乳油|晶体|粉|(?<!溶)液|\s*\d+[~～\-\d]*\s*[倍克毫g]))"
)
_STRENGTH_BEFORE = re.compile(rf"(?:{_STRENGTH}\s*的?\s*)?(?:晶体)?$")
_SEPARATOR = re.compile("[，,、；;]\\s*(?:或+者?|也可以?|还可以?|亦可)?|或+者?")
_MIXED_IN = re.compile("^\\s*(?:再?加|混|[+＋])")
_INTERVAL = re.compile(
    "[，,；;](?=[^，,；;]{0,6}(?:隔|连续|连喷|连用|交替|轮换|采收前|安全间隔)|每?\\s*\\d+[~～\\-]?\\d*\\s*[天d]|共)"
)
_WATER = re.compile("[，,](?=[加对兑]水)")
_QUANTITY = re.compile(r"\d\s*(?:[%％‰倍万亿]|千?克|公斤|毫[升克]|单位|[kmμ?]?g|m[lL]|ppm)")
_RECIPE = re.compile("配[成制]|混[合匀]|拌匀|溶[于解化]|涂")
_BRACKETS = re.compile("[(（][^)）]*[)）]")
WITHHELD = "（资料里的用量有误，请按标签）"


@dataclass
class Prescription:
    # When and how, as in 发病初期喷; each product with its dose; and how often.
    lead: str = ""
    options: list[str] = field(default_factory=list)
    tail: str = ""
    barred: list[Rule] = field(default_factory=list)

    @property
    def text(self) -> str:
        return (
            f"{self.lead}{'，或'.join(self.options)}{'，' if self.tail else ''}{self.tail}。"
            if self.options
            else ""
        )


def prescription(sentence: str, names: list[str], crop: str, rejected: tuple[str, ...] = ()) -> Prescription:
    """`names` are the pesticides that the sentence is known to hold."""
    sentence = sentence.rstrip("。；;，, ")
    barred = pesticide_list().barred(sentence, crop)
    places = {match.start() for name in names for match in re.finditer(re.escape(name), sentence)}
    places |= {mention.start for mention in barred} | {match.end() for match in _PRODUCT.finditer(sentence)}
    # With no 或, what is mixed together is one recipe, and useless without its active part.
    if not places or (barred and "或" not in sentence and _RECIPE.search(sentence)):
        return Prescription(barred=[mention.rule for mention in barred])
    masked = _BRACKETS.sub(lambda match: " " * len(match[0]), sentence)
    first = min(places)
    while sentence[first] != masked[first] and first > 0:
        first -= 1
    lead_end = first - len(next(_STRENGTH_BEFORE.finditer(sentence[:first]))[0])
    clause = max((match.end() for match in _SEPARATOR.finditer(masked, 0, lead_end)), default=0)
    # In 用种子重量0.3%的…, the amount belongs to the first product and must go if it goes.
    starts = [(0, clause if _QUANTITY.search(sentence, clause, lead_end) else lead_end)]
    for earlier, place in pairwise(sorted(places)):
        breaks = list(_SEPARATOR.finditer(masked, earlier, place))
        # A new option starts at its 或, or else at the last comma before its name.
        split = next(
            (match for match in breaks if match[0].strip("，,、；; ")), breaks[-1] if breaks else None
        )
        if split and not _MIXED_IN.match(sentence[split.end() :]):
            starts.append(split.span())
    interval = _INTERVAL.search(masked, max(places))
    # Water named once, after the last product, is for them all.
    water = _WATER.search(masked, max(places))
    if (
        water
        and not _WATER.search(masked, 0, max(places))
        and not any(m.start >= starts[-1][1] for m in barred)
    ):
        interval = water if not interval or water.start() < interval.start() else interval
    ends = [*(start for start, _ in starts[1:]), interval.start() if interval else len(sentence)]
    result = Prescription(sentence[: starts[0][1]], [], sentence[interval.end() :] if interval else "")
    result.barred = [mention.rule for mention in barred]
    for (_, start), end in zip(starts, ends, strict=True):
        option = sentence[start:end].strip("，,、；; ")
        if any(start <= mention.start < end for mention in barred) or any(
            name in option for name in rejected
        ):
            if DOSE.search(option):
                _close_open_doses(result.options)
            continue
        if is_implausible(option):
            _close_open_doses(result.options)
            held = [name for name in names if name in option]
            option = "加".join(held) + WITHHELD if held else ""
        result.options += [option] if option else []
    if is_implausible(result.lead + "，" + result.tail):
        result.lead = result.tail = ""
    return result


def _close_open_doses(options: list[str]) -> None:
    """Names with no dose may have shared one that is being left out, and must not take the next."""
    for index in reversed(range(len(options))):
        if DOSE.search(options[index]):
            return
        options[index] += "（用量按标签）"
