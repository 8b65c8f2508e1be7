"""The names that the training data labelled, kept as hashes of their tokens.

A small network forgets a name that it saw once or twice. Told where such names recur, it still decides
from the sentence whether they are meant.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models import bioes

LONGEST = 16
_FILE = "names.npz"
_FACTORS = np.array([pow(0x9E3779B97F4A7C15, k + 1, 1 << 64) for k in range(LONGEST)], dtype=np.uint64)
_SIEVE_BITS = 20
_TO_SIEVE = np.uint64(64 - _SIEVE_BITS)


def name_hash(ids: list[int]) -> int:
    return int(((np.array(ids, dtype=np.uint64) + 1) * _FACTORS[: len(ids)]).sum())


class Matches(NamedTuple):
    rows: NDArray[np.intp]
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    hashes: NDArray[np.uint64]
    # In how many examples each was labelled: (matches, types).
    counts: NDArray[np.uint8]

    def hints(self, batch: int, length: int) -> NDArray[np.uint8]:
        """The highest count that supports each B, I, E and S tag: (batch, length, 4 * types)."""
        hints = np.zeros((batch, length, 4 * self.counts.shape[1]), dtype=np.uint8)
        matches, types = np.nonzero(self.counts)
        each, offsets = np.nonzero(np.arange(LONGEST) < self.lengths[matches, None])
        matches, types = matches[each], types[each]
        is_last = offsets == self.lengths[matches] - 1
        places = np.array([[bioes.INSIDE, bioes.END], [bioes.BEGIN, bioes.SINGLE]])
        columns = 4 * types + places[(offsets == 0).astype(int), is_last.astype(int)]
        cells = self.rows[matches], self.starts[matches] + offsets, columns
        np.maximum.at(hints, cells, self.counts[matches, types])
        return hints


@dataclass(frozen=True)
class KnownNames:
    # Sorted.
    hashes: NDArray[np.uint64]
    counts: NDArray[np.uint8]

    @classmethod
    def none(cls) -> "KnownNames":
        return cls(np.zeros(0, dtype=np.uint64), np.zeros((0, 0), dtype=np.uint8))

    @classmethod
    def load(cls, folder: Path) -> "KnownNames":
        with np.load(folder / _FILE) as stored:
            return cls(stored["hashes"], stored["counts"])

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / _FILE, hashes=self.hashes, counts=self.counts)

    def find(self, ids: NDArray[np.int64]) -> Matches:
        """Every known name in a batch, overlapping ones too."""
        batch, length = ids.shape
        tokens = np.zeros((batch, length + LONGEST), dtype=np.uint64)
        tokens[:, :length] = ids + 1
        runs = (tokens[:, np.arange(length)[:, None] + np.arange(LONGEST)] * _FACTORS).cumsum(-1)
        rows, starts, lasts = np.nonzero(self._sieve[runs >> _TO_SIEVE])
        hashes = runs[rows, starts, lasts]
        names = np.searchsorted(self.hashes, hashes) % max(len(self.hashes), 1)
        known = (self.hashes[names] == hashes) & (starts + lasts < length)
        return Matches(rows[known], starts[known], lasts[known] + 1, hashes[known], self.counts[names[known]])

    @cached_property
    def _sieve(self) -> NDArray[np.bool_]:
        """Rules out nearly all runs far faster than a search would."""
        sieve = np.zeros(1 << _SIEVE_BITS, dtype=bool)
        sieve[self.hashes >> _TO_SIEVE] = True
        return sieve
