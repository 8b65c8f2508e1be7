"""The dated list of banned and restricted pesticides, and where a text names one."""

import os
import re
import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from data import LEXICON
from kg.crops import crops
from kg.errors import CropdocError, UnreadableFile
from kg.folding import WordFinder, fold
from kg.text_files import read_table, split_cell

EVERY_CROP = "所有农作物"
_COLUMNS = ["name", "other_names", "status", "restricted_on", "as_of"]
# A code such as 1605 names a pesticide unless it is a quantity, or part of a longer code.
_QUANTITY = re.compile(r"[\d~\-a-z]|,\d|倍|克|毫|千|公|米|平|亩|株|年|个|头|元|斤|升|号")
_CODE_CUE = re.compile(r"%|乳|粉|剂|药|打|喷|拌|用|禁")
# Characters that sources and phones swap in pesticide names.
_SAME = str.maketrans("脂氨砷—–－•?，、.", "酯胺胂---··,,,")
_GAP = re.compile(r"[\s·]")
_CACHED_TEXTS = 4096


@dataclass(frozen=True)
class Rule:
    name: str
    status: str
    restricted_on: tuple[str, ...]
    note: str

    def bars(self, crop: str) -> bool:
        """A crop that is unknown, or of unknown kind, might be a restricted one."""
        groups = crops().legal_groups.get(crop)
        return (
            self.status == "banned"
            or groups is None
            or not {EVERY_CROP, crop, *groups}.isdisjoint(self.restricted_on)
        )


class Mention(NamedTuple):
    start: int
    end: int
    rule: Rule


class PesticideList:
    def __init__(self, path: Path) -> None:
        try:
            rows = read_table(path, _COLUMNS)
        except (OSError, UnreadableFile) as error:
            raise CropdocError(f"Cannot use the pesticide list {path}: {error}.") from error
        self.date = max((row["as_of"] for row in rows), default="")
        if not self.date:
            raise CropdocError(f"The pesticide list {path} needs rows, and its date under as_of.")
        harmless = (LEXICON / "pesticide_lookalikes.txt").read_text("utf-8").split()
        # A harmless look-alike has no rule.
        self.names: dict[str, Rule | None] = dict.fromkeys(map(_spelling, harmless))
        for row in rows:
            rule = _rule(row, path)
            for name in [row["name"], *split_cell(row["other_names"])]:
                self.names[_GAP.sub("", _spelling(name))] = rule
        self._finder = WordFinder(self.names)
        # One answer checks the same sentence as a fact's quote, as advice and as the text shown.
        self.find = lru_cache(_CACHED_TEXTS)(self._find)

    def _find(self, text: str) -> tuple[Mention, ...]:
        spelled = _spelling(text)
        # Scans and old web pages put spaces inside names, and a mixture may or may not have its dot.
        compact = _GAP.sub("", spelled)
        found = list(self._finder.find(compact))
        places = [i for i, character in enumerate(spelled) if not _GAP.match(character)] if found else []
        return tuple(
            Mention(places[start], places[end - 1] + 1, rule)
            for start, end in found
            if (rule := self.names[compact[start:end]]) and _is_meant(compact, start, end)
        )

    def barred(self, text: str, crop: str) -> list[Mention]:
        return [mention for mention in self.find(text) if mention.rule.bars(crop)]

    def standard(self, written: str) -> str:
        """A listed pesticide's name on the list, or else the name as written."""
        found = self.find(written)
        return found[0].rule.name if len(found) == 1 and found[0][:2] == (0, len(written)) else written


def pesticide_list() -> PesticideList:
    """The operator's list if CROPDOC_PESTICIDES names one. An edited file is read again."""
    return _current(os.environ.get("CROPDOC_PESTICIDES"), int(time.monotonic()))


@lru_cache(maxsize=1)
def _current(setting: str | None, _second: int) -> PesticideList:
    path = Path(setting or LEXICON / "pesticides.csv")
    return _load(path, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> PesticideList:
    return PesticideList(path)


def _rule(row: dict[str, str], path: Path) -> Rule:
    status, restricted_on = row["status"].lower(), tuple(split_cell(row["restricted_on"]))
    if not (status == "banned" or (status == "restricted" and restricted_on)):
        raise CropdocError(
            f"In {path}, {row['name']} has the status {row['status']!r}. "
            "Write banned, or restricted with its crops under restricted_on."
        )
    return Rule(row["name"], status, restricted_on, row.get("note", ""))


def _spelling(text: str) -> str:
    return fold(text).translate(_SAME)


def _is_meant(text: str, start: int, end: int) -> bool:
    name = text[start:end]
    if not name.isascii():
        return True
    if re.fullmatch(r"[\d~\-a-z]", text[start - 1 : start] if start else "") or _QUANTITY.match(text, end):
        return False
    return name.isalpha() or name == text or bool(_CODE_CUE.search(text, max(start - 8, 0), end + 8))
