"""Crops by their standard and local names."""

from dataclasses import dataclass
from functools import cache, cached_property

from data import LEXICON
from kg.folding import WordFinder, name_key
from kg.text_files import read_table, split_cell

# Ways of growing that are no part of a disease's name.
_SETTINGS = ("大棚", "温室", "保护地", "露地", "盆栽")
_TOO_WIDE = {"蔬菜", "果树", "林木", "花卉"}


@dataclass(frozen=True)
class Crops:
    standard_names: dict[str, str]
    broader: dict[str, list[str]]
    legal_groups: dict[str, list[str]]
    finder: WordFinder

    def standard(self, written: str) -> str:
        key = name_key(written)
        return self.standard_names.get(key) or self.standard_names.get(key.removesuffix("树"), key)

    def split(self, name: str) -> tuple[str, str]:
        """西红柿早疫病 -> (番茄, 早疫病). A name that starts with no crop has ''."""
        key = name_key(name)
        for bare in (key.removeprefix(setting) for setting in ("", *_SETTINGS) if key.startswith(setting)):
            for end in range(len(bare) - 1, 0, -1):
                if bare[:end] in self.standard_names:
                    return self.standard_names[bare[:end]], bare[end:]
        return "", key

    def identity(self, name: str) -> str:
        """The same for 西红柿早疫病 and 番茄早疫病, and for 水稻稻瘟病 and 稻瘟病."""
        crop, rest = self.split(name)
        inner_crop, inner_rest = self.split(rest)
        return crop + (inner_rest if inner_crop == crop else rest)

    def covers(self, host: str, crop: str) -> bool:
        """Whether a document's host, such as 十字花科蔬菜, takes in `crop`."""
        return host == crop or host.startswith(self._families.get(crop, ()))

    @cached_property
    def _families(self) -> dict[str, tuple[str, ...]]:
        return {crop: tuple(set(wider) - _TOO_WIDE) for crop, wider in self.broader.items()}

    def mentioned(self, text: str) -> list[str]:
        return [self.standard_names[word] for word in self.finder.words(text)]


@cache
def crops() -> Crops:
    rows = read_table(LEXICON / "crops.csv", ["name", "other_names", "kind_of", "groups"])
    names = {
        name_key(name): row["name"] for row in rows for name in [row["name"], *split_cell(row["other_names"])]
    }
    return Crops(
        names,
        {row["name"]: split_cell(row["kind_of"]) for row in rows},
        {row["name"]: split_cell(row["groups"]) for row in rows},
        WordFinder(names),
    )
