"""BM25 over one text for each candidate, on characters and pairs of them."""

import numpy as np
from numpy.typing import NDArray

_FIRST, _LAST = ord("一"), ord("鿿")
# A token takes 32 bits of a signed 64-bit number, and its text these.
_OWNER_BITS = 31


class Field:
    def __init__(self, texts: list[str]) -> None:
        self._size = len(texts)
        codes, owners = _token_codes(texts)
        lengths = np.bincount(owners, minlength=self._size)
        damping = 1.2 * (0.3 + 0.7 * lengths * max(np.count_nonzero(lengths), 1) / max(lengths.sum(), 1))
        # One posting for each token in each text, in the order of the tokens.
        postings, counts = np.unique(codes << _OWNER_BITS | owners, return_counts=True)
        self._codes = (postings >> _OWNER_BITS).astype(np.uint32)
        self._owners = (postings % (1 << _OWNER_BITS)).astype(np.int32)
        holders = np.diff(np.flatnonzero(np.diff(self._codes, prepend=-1)), append=len(self._codes))
        rarity = np.repeat(np.log((self._size + 8) / (holders + 0.5)), holders)
        self._weights = (rarity * counts / (counts + damping[self._owners])).astype(np.float32)

    def weights(self, tokens: list[str]) -> NDArray[np.float64]:
        """(tokens, texts), for tokens as `vocabulary.tokens` gives them."""
        codes = np.array([int.from_bytes(token.encode("utf-16-be"), "big") for token in tokens], np.uint32)
        starts, ends = (self._codes.searchsorted(codes, side).tolist() for side in ("left", "right"))
        weights = np.zeros((len(tokens), self._size))
        for row, start, end in zip(weights, starts, ends, strict=True):
            if start < end:
                row[self._owners[start:end]] = self._weights[start:end]
        return weights


def _token_codes(texts: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every token of the texts as a number, and the text that it is in."""
    joined = "".join(text + " " for text in texts)
    characters = np.frombuffer(joined.encode("utf-32-le", "replace"), "<u4").astype(np.int64)
    owners = np.repeat(np.arange(len(texts), dtype=np.int64), [len(text) + 1 for text in texts])
    is_chinese = (characters >= _FIRST) & (characters <= _LAST)
    singles, pairs = np.flatnonzero(is_chinese), np.flatnonzero(is_chinese[:-1] & is_chinese[1:])
    codes = np.concatenate([characters[singles], characters[pairs] << 16 | characters[pairs + 1]])
    return codes, np.concatenate([owners[singles], owners[pairs]])
