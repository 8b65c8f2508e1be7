"""The BIOES scheme. Tag 0 is O; type t has tags 4t + 1 to 4t + 4, in the order B, I, E, S."""

import numpy as np
from numpy.typing import NDArray

BEGIN, INSIDE, END, SINGLE = range(4)
FORBIDDEN = -1e4


def tag_count(type_count: int) -> int:
    return 4 * type_count + 1


def tags_of(type_index: int) -> slice:
    return slice(4 * type_index + 1, 4 * type_index + 5)


def span_tags(type_index: int, length: int) -> list[int]:
    places = [SINGLE] if length == 1 else [BEGIN, *[INSIDE] * (length - 2), END]
    return [4 * type_index + 1 + place for place in places]


def legal_moves(type_count: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """Which tags may start (tags,), follow each other (from, to) and end (tags,) a sequence."""
    types, places = np.divmod(np.arange(tag_count(type_count)) - 1, 4)
    opens = (types < 0) | np.isin(places, [BEGIN, SINGLE])
    closes = (types < 0) | np.isin(places, [END, SINGLE])
    continues = ~closes[:, None] & ~opens & (types[:, None] == types)
    return opens, (closes[:, None] & opens) | continues, closes


def decode(paths: NDArray[np.intp]) -> NDArray[np.intp]:
    """The row, start, end and type index of each span in legal paths: (batch, length) -> (4, spans)."""
    types, places = np.divmod(paths - 1, 4)
    rows, starts = np.nonzero((paths > 0) & ((places == BEGIN) | (places == SINGLE)))
    _, lasts = np.nonzero((paths > 0) & (places >= END))
    return np.array([rows, starts, lasts + 1, types[rows, starts]])
