"""Doses that a source has garbled."""

import re
from functools import lru_cache

_NUMBER = r"\d+(?:\.\d+)?"
_UNIT = "倍|千克|公斤|克|毫升|升|[kK]?g|m[lL]"
_RANGE = re.compile(rf"({_NUMBER})\s*(?:{_UNIT})?\s*[~～\-—―－一至到]+\s*({_NUMBER})\s*({_UNIT})")
_DILUTION = re.compile(rf"({_NUMBER})\s*倍")
_STRENGTH = re.compile(rf"({_NUMBER})\s*[%％]")
# Scanning turns 1 into l and 0 into O, and spaces break numbers apart.
_BROKEN_NUMBER = re.compile(
    rf"(?<![A-Za-z])(?:[lIO]\s?\d|\d\s?[lIOo]+\d*|\d \d|\d\.\d+\.\d)[\d.~～\s]*(?:{_UNIT}|[%％])"
    r"|(?<![\d.])0\d+\s*倍"
)
_LIQUID_PER_MU = re.compile(
    rf"亩[^，。；]{{0,20}}(?:乳油|悬浮剂|可湿性粉剂|水分散粒剂)\s*(?:{_NUMBER}[~～\-])?({_NUMBER})\s*(?:千克|公斤|升|kg)"
)
_WIDEST_RANGE = 6
WEAKEST_DILUTION = 30_000
_MOST_KG_PER_MU = 5


DOSE = re.compile(r"\d\s*(?:倍|千?克|公斤|毫?升|[kK]?g|m[lL])|按标签")


# A sentence is the quote of each pesticide in it.
@lru_cache(1024)
def is_implausible(text: str) -> bool:
    for low, high, unit in _RANGE.findall(text):
        # Dilutions are sometimes written from the weaker to the stronger.
        slack = 1.5 if unit == "倍" else 1
        if float(low) > float(high) * slack or float(high) > _WIDEST_RANGE * float(low):
            return True
    return (
        bool(_BROKEN_NUMBER.search(text))
        or any(float(fold) > WEAKEST_DILUTION for fold in _DILUTION.findall(text))
        or any(float(strength) > 100 for strength in _STRENGTH.findall(text))
        or any(float(amount) > _MOST_KG_PER_MU for amount in _LIQUID_PER_MU.findall(text))
    )
