"""Every way in which the graph's entries can be named, and what a typed name comes to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import OSA

from actions.catalogue import Catalogue
from actions.remembering import remembered
from actions.understanding.crop_words import read_crop
from actions.understanding.slips import is_slip, respelled, sounds
from data import LEXICON
from kg.crops import crops
from kg.folding import WordFinder, name_key
from kg.text_files import read_table, split_cell

# Words that a name can lose and still be the same thing.
_QUALIFIER = re.compile("^(?:细菌性?|真菌性?|生理性|普通|亚洲|东方|中华)")
_ENDING = re.compile("(?<=..)(?:病害|虫害|症状|[为危]害|障碍|病|症|虫|类)$")
_PEST_GROUP = re.compile("[蛾螟蚜螨虱蝇蚧甲蝉蝽蝶蝗蠖蛄]$|虫$|蓟马|天牛|金龟|地老虎|蜘蛛|守瓜")


_CACHED_LINKS = 4096


@dataclass(frozen=True)
class Link:
    """sure: it is `subjects[0]`. several: ask which. unknown: `subjects` are only near it."""

    outcome: Literal["sure", "several", "unknown"]
    subjects: list[str] = field(default_factory=list)
    # The user should be told which name was taken.
    is_corrected: bool = False


@cache
def local_names() -> dict[str, list[str]]:
    rows = read_table(LEXICON / "local_names.csv", ["local", "standard"])
    return {row["local"]: split_cell(row["standard"]) for row in rows}


def stem(key: str) -> str:
    """灰霉病 -> 灰霉, 二化螟虫 -> 二化螟, 蚜虫 -> 蚜"""
    return "蚜" if key == "蚜虫" else _ENDING.sub("", key)


class Names:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        # Keys are whole names, and diseases' names without their crop.
        self._own: dict[str, set[str]] = defaultdict(set)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        for subject in catalogue.by_subject:
            for spelling in {subject, re.sub("[(（].*?[)）]", "", subject), subject.rpartition("、")[2]}:
                self._index(self._own, spelling, subject)
            for alias in catalogue.aliases[subject]:
                self._index(self._aliases, alias, subject)
        self._endings = {subject: crops().split(subject)[1] for subject in catalogue.by_subject}
        self._keys = {subject: name_key(subject).removesuffix("子") for subject in catalogue.by_subject}
        self._by_last: dict[str, list[str]] = defaultdict(list)
        for subject, key in self._keys.items():
            self._by_last[key[-1:]].append(subject)
        self._stems: dict[str, set[str]] = defaultdict(set)
        for key, subjects in self._own.items():
            self._stems[stem(key)] |= subjects
            self._stems[stem(_QUALIFIER.sub("", key))] |= subjects
            self._stems[stem(key.replace("性", ""))] |= subjects
        self.keys = sorted(key for key in {*self._own, *self._aliases, *local_names()} if len(key) > 1)
        self._by_opening: dict[str, list[str]] = defaultdict(list)
        for key in self.keys:
            for character in set(key[:2]):
                self._by_opening[character].append(key)
        self._characters = frozenset("".join(self._own))
        self.link = remembered(self._link, _CACHED_LINKS)
        self.finder = WordFinder(self.keys)
        self.stem_finder = WordFinder(key for key in self._stems if len(key) > 1)
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for key in [*sorted(self.keys, key=lambda key: key not in self._own), *crops().standard_names]:
            self._by_sound[sounds(key)].append(key)
        self._pinyin_finder = WordFinder(sound for sound in self._by_sound if len(sound) > 1)
        self.sound_finder = WordFinder(sounds(key) for key in self.keys if len(key) > 2)

    def without_pinyin(self, text: str) -> str:
        return respelled(text, self._pinyin_finder, self._by_sound) if re.search("[a-z]{2}", text) else text

    def is_own(self, key: str) -> bool:
        return key in self._own

    def crop_in(self, typed: str) -> str:
        """The crop in a pest's own name, as in 棉铃虫, says nothing about what the user grows."""
        key = name_key(typed)
        subjects = self._own.get(key) or self._aliases.get(key, set())
        return "" if any(map(self._catalogue.is_pest, subjects)) else crops().split(key)[0]

    def _link(self, typed: str, crop: str) -> Link:
        """`crop` is the one that the user grows, if known. A crop within the name outranks it."""
        key = name_key(typed)
        if found := self._exact(key, crop):
            return self._decide(found, key, crop)
        named, rest = crops().split(key)
        crop, grown = named or crop, crop
        members = self._members(rest, crop)
        # A real name that this crop lacks is no slip for one that it has.
        if not members and not (named and (rest in self._own or rest in self._aliases)):
            for corrected in self._corrections(key, named, rest):
                found = [subject for spelling in corrected for subject in self._exact(spelling, crop)]
                if found := [s for s in found if not named or self._catalogue.closeness(s, crop)]:
                    return replace(self._decide(found, key, crop), is_corrected=True)
        if members:
            # 蚜虫 on a crop with one aphid is that aphid, but 疫病 is not 晚疫病, nor 番茄潜叶蛾 烟草潜叶蛾.
            is_only = len(members) == 1 and crops().split(members[0])[0] in ("", crop)
            if is_only and _PEST_GROUP.search(rest):
                return Link("sure", members)
            closest = min(self._catalogue.closeness(members[0], crop), 2) if crop else 0
            return Link(
                "several", [s for s in members if not crop or self._catalogue.closeness(s, crop) >= closest]
            )
        # In 水稻的胡麻叶斑病, 胡麻 is part of the name and no crop.
        on_own_crop = self._near(key, key, grown)[:1] if grown not in ("", crop) else []
        return Link("unknown", list(dict.fromkeys(on_own_crop + self._near(key, rest, crop)))[:3])

    def _index(self, table: dict[str, set[str]], spelling: str, subject: str) -> None:
        key = name_key(spelling)
        crop, rest = crops().split(key)
        own_crop = self._catalogue.own_crop(subject)
        for variant in (key, crops().identity(key), rest if own_crop and crop == own_crop else key):
            table[variant].add(subject)
        if own_crop and not crop:
            table[own_crop + key].add(subject)
        if own_crop and key.startswith(own_crop):
            table[key.removeprefix(own_crop)].add(subject)

    def _exact(self, key: str, crop: str, is_local: bool = False) -> list[str]:
        """The entries of the first rank that has any: own names, then aliases, then local names."""
        named, rest = crops().split(key)
        # 甜菜夜蛾 is a whole name on any crop; 番茄棉铃虫 is a crop and a name.
        readings = [(crops().identity(crop + key), crop)] if crop and not named else []
        readings += [(key, crop), (crops().identity(key), crop)]
        if named:
            readings += [(rest, named), (named + rest.removeprefix("树"), named)]
        elsewhere: list[str] = []
        for spelling, grown in readings:
            forms = spelling, spelling + "病", spelling.removesuffix("虫")
            if found := next(filter(None, (self._fitting(self._own, form, grown) for form in forms)), []):
                # 红蜘蛛 is one entry's name, but on another crop it is that crop's mite.
                is_on_crop = not grown or any(self._catalogue.closeness(s, grown) for s in found)
                if is_on_crop or spelling not in local_names():
                    return found
                elsewhere = found
        # A local name covers more than the few entries that list it as an alias.
        others = (
            self._fitting(self._aliases, spelling, grown) + self._local(spelling, grown, is_local)
            if not grown or spelling in local_names()
            else self._fitting(self._aliases, spelling, grown)
            for spelling, grown in readings
        )
        local = (self._local(spelling, grown, is_local) for spelling, grown in readings)
        shortened = (self._fitting(self._stems, stem(spelling), grown) for spelling, grown in readings)
        return next(filter(None, chain(others, local, [elsewhere], shortened)), [])

    def _fitting(self, table: dict[str, set[str]], spelling: str, crop: str) -> list[str]:
        return sorted(subject for subject in table.get(spelling, ()) if self._fits(subject, crop, spelling))

    def _local(self, key: str, crop: str, is_local: bool) -> list[str]:
        standards = [] if is_local else local_names().get(key) or local_names().get(stem(key), [])
        found = []
        for standard in standards:
            named = self._exact(standard, crop, is_local=True)
            # 棉蚜 is the 蚜虫 of cotton by name. Wheat has no such entry, and so several.
            is_group = _PEST_GROUP.search(standard) and not any(
                crops().identity(subject) in (crop + stem(standard), crops().identity(standard))
                for subject in named
            )
            found += named + (self._members(standard, crop) if is_group else [])
        return [subject for subject in found if not crop or self._catalogue.closeness(subject, crop)]

    def _fits(self, subject: str, crop: str, spelling: str) -> bool:
        if not crop:
            return True
        if own_crop := self._catalogue.own_crop(subject):
            # A whole name, crop and all, means itself whatever else the message mentions.
            return crops().covers(own_crop, crop) or crops().split(spelling)[0] == own_crop
        return subject in self._own.get(spelling, ()) or self._catalogue.closeness(subject, crop) > 0

    def _members(self, key: str, crop: str) -> list[str]:
        """The crop's entries whose names end as `key` does: 飞虱 takes in 褐飞虱."""
        ending = stem(key) if _PEST_GROUP.search(stem(key)) else key
        endings = ending, ending + "虫", key
        anywhere = (s for last in {end[-1:] for end in endings} for s in self._by_last.get(last, []))
        pool = self._catalogue.on_crop(crop) if crop else list(anywhere)
        members = [subject for subject in pool if self._keys[subject].endswith(endings)]
        if key == "病毒病" and crop:
            members += [s for s in pool if s not in members and self._catalogue.is_viral(s)]
        return self._catalogue.commonest_first(members, crop) if len(key) > 1 else []

    def _corrections(self, key: str, named: str, rest: str) -> list[list[str]]:
        """Names that sound the same, then names one slip away."""
        spellings = {key, named + rest}
        alike = [name for spelling in spellings for name in self._by_sound.get(sounds(spelling), [])]
        alike += [named + name for name in self._by_sound.get(sounds(rest), []) if named]
        alike += [crop + key[end:] for end in range(2, len(key) - 1) if (crop := read_crop(key[:end]))]
        slips = [
            prefix + name
            for prefix, typed in [*(("", spelling) for spelling in spellings), (named, rest)]
            for name in self._one_edit_from(typed)
            # A slip must lie in the name proper: one crop is never a slip for another.
            if is_slip(typed, name, self._characters)
            and (prefix or not named or crops().split(name)[0] == named)
            if named or name.endswith(stem(typed)[-1:]) or name[:2] == typed[:2]
            if named or not crops().split(name)[0] or not self.is_own(typed[len(crops().split(name)[0]) :])
        ]
        return [[name for name in alike if name != key], slips]

    def _one_edit_from(self, typed: str) -> list[str]:
        # One edit leaves at least one of the first two characters among the first two.
        alike = [key for character in set(typed[:2]) for key in self._by_opening.get(character, [])]
        found = process.extract(typed, alike, scorer=OSA.distance, score_cutoff=1, limit=None)
        return sorted({name for name, _, _ in found})

    def _decide(self, subjects: list[str], key: str, crop: str) -> Link:
        catalogue, crop = self._catalogue, crop or crops().split(key)[0]
        subjects = list(dict.fromkeys(subjects))
        if len(subjects) > 1:
            subjects = catalogue.commonest_first(subjects, crop)
            subjects.sort(key=lambda subject: name_key(subject) != key)
            if name_key(subjects[0]) == key:
                return Link("sure", subjects[:1])
            if crop:
                closest = catalogue.closeness(subjects[0], crop)
                subjects = [s for s in subjects if catalogue.closeness(s, crop) >= min(closest, 2)]
                # Of a group, the member named for this crop is meant if it is the only one.
                namesakes = [s for s in subjects if crop in crops().mentioned(s)]
                subjects = namesakes if len(namesakes) == 1 else subjects
            subjects = list({catalogue.entry(s): s for s in reversed(subjects)}.values())[::-1]
        return Link("sure", subjects) if len(subjects) == 1 else Link("several", subjects)

    def _near(self, key: str, rest: str, crop: str) -> list[str]:
        """What to offer instead: similar names on the crop, then the name on other crops."""
        pool = self._catalogue.on_crop(crop) if crop else list(self._catalogue.by_subject)
        endings = {subject: self._endings[subject] for subject in pool}
        similar = process.extract(rest, endings, scorer=OSA.normalized_similarity, score_cutoff=0.5, limit=3)
        tails = [key[start:] for start in range(len(key) - 2)]
        elsewhere = [s for tail in tails for s in self._own.get(tail) or self._aliases.get(tail, set())]
        offered = [subject for _, _, subject in similar][: 2 if elsewhere else 3]
        return list(dict.fromkeys(offered + self._catalogue.commonest_first(elsewhere, crop)))[:3]
