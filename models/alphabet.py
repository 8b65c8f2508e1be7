"""Text to token ids, one token a character, so that positions are character offsets."""

import unicodedata
from functools import cache
from pathlib import Path

from opencc import OpenCC

MAX_CONTEXT = 24
SUBJECT_MARKS, OBJECT_MARKS = ("[E1]", "[/E1]"), ("[E2]", "[/E2]")
SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[SPACE]"]


class Alphabet(dict[str, int]):
    """Maps a character or a special token to its id, folding each new character once."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        self._ids = {token: index for index, token in enumerate(tokens)}
        self.unknown = self._ids["[UNK]"]

    @classmethod
    def load(cls, folder: Path) -> "Alphabet":
        return cls((folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n"))

    def save(self, folder: Path) -> None:
        (folder / "vocab.txt").write_text("".join(f"{token}\n" for token in self.tokens), "utf-8")

    def __missing__(self, character: str) -> int:
        self[character] = self._ids.get(token_of(character), self.unknown)
        return self[character]

    def encode(self, text: str, context: str = "") -> list[int]:
        """`[CLS] text [SEP] context`. The text comes first so that character i is token i + 1."""
        lookup = self.__getitem__
        return [self["[CLS]"], *map(lookup, text), self["[SEP]"], *map(lookup, context[:MAX_CONTEXT])]


def token_of(character: str) -> str:
    if character.isspace():
        return "[SPACE]"
    if not character.isprintable():
        return "[UNK]"
    folded: str = _simplifier().convert(unicodedata.normalize("NFKC", character).lower())
    return folded if len(folded) == 1 else character


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def entry_context(subject: str, section: str) -> str:
    """Manuals name their subject once, so every window is told its subject and section."""
    section = section[: MAX_CONTEXT // 3]
    return f"{subject[: MAX_CONTEXT - len(section) - 1]}/{section}" if subject else ""
