import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models import bioes
from models.known_names import KnownNames, name_hash

TOKENS = st.integers(1, 3)


@given(
    st.dictionaries(st.lists(TOKENS, min_size=1, max_size=4).map(tuple), st.integers(1, 255), min_size=1),
    st.lists(st.lists(TOKENS, min_size=9, max_size=9), min_size=1, max_size=3),
)
def test_hints_are_those_of_a_plain_search(names, rows):
    hashed = sorted((name_hash(list(name)), count) for name, count in names.items())
    known = KnownNames(np.array([h for h, _ in hashed], np.uint64), np.uint8([[0, c] for _, c in hashed]))
    expected = np.zeros((len(rows), 9, 8), dtype=np.uint8)
    for row, ids in enumerate(rows):
        for start in range(9):
            for name, count in names.items():
                if tuple(ids[start : start + len(name)]) == name:
                    for position, tag in enumerate(bioes.span_tags(1, len(name)), start):
                        expected[row, position, tag - 1] = max(expected[row, position, tag - 1], count)
    assert (known.find(np.array(rows)).hints(len(rows), 9) == expected).all()
