"""Splits rows into sets by whole documents, so that each set gets its share of every label."""

import math
import random
from collections import Counter

from kg.errors import CropdocError
from kg_builder.labels.checks import label_counts
from kg_builder.labels.rows import Row

_ROWS = ("rows", "")
# The sets' sizes count for as much as this many labels.
_SIZE_WEIGHT = 4


def split_rows(rows: list[Row], shares: list[float], seed: int) -> list[list[Row]]:
    """A set for each share, with its rows in their old order. Only a share of 0 leaves one empty."""
    groups = _groups(rows)
    wanted = {index: share / sum(shares) for index, share in enumerate(shares) if share}
    if len(groups) < len(wanted):
        raise CropdocError(
            f"{len(wanted)} sets need as many documents, and these rows have {len(groups)}. "
            'Rows count as one if they share a text, a "document" or, without one, a "subject".'
        )
    totals = label_counts(rows) + Counter({_ROWS: len(rows)})
    # The part of all the rows, and of each label's spans, that each group holds.
    parts = [
        {_ROWS: len(group) / len(rows)}
        | {label: count / totals[label] for label, count in label_counts(rows[i] for i in group).items()}
        for group in groups
    ]
    order = random.Random(seed).sample(range(len(groups)), len(groups))
    # Big documents and rare labels go first, while the rest can still even things out.
    order.sort(key=lambda group: -round(math.log2(max(parts[group].values()))))
    held = {index: dict.fromkeys(totals, 0.0) for index in wanted}
    members: dict[int, list[int]] = {index: [] for index in wanted}
    for done, group in enumerate(order):
        empty = [index for index in wanted if not members[index]]
        choices = empty if len(empty) == len(order) - done else wanted
        _, best = min((_fullness(held[index], parts[group]) / wanted[index], index) for index in choices)
        members[best] += groups[group]
        for label, part in parts[group].items():
            held[best][label] += part
    return [[rows[i] for i in sorted(members.get(index, []))] for index in range(len(shares))]


def _fullness(held: dict[tuple[str, str], float], added: dict[tuple[str, str], float]) -> float:
    """How full a set is of what a group would add, half-way through adding it (Sainte-Laguë)."""
    return sum(
        part * (held[label] + part / 2) * (_SIZE_WEIGHT if label == _ROWS else 1)
        for label, part in added.items()
    )


def _groups(rows: list[Row]) -> list[list[int]]:
    """The numbers of the rows that must stay together."""
    parents = list(range(len(rows)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    first: dict[tuple[str, str], int] = {}
    for index, row in enumerate(rows):
        origin = ("document", row.document) if row.document else ("subject", row.subject)
        for key in origin, ("text", row.wording):
            if key[1]:
                parents[root(index)] = root(first.setdefault(key, index))
    groups: dict[int, list[int]] = {}
    for index in range(len(rows)):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())
