from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import CropdocError
from kg_builder.labels import Label, Row, read_labels
from kg_builder.labels.checks import RARE, find_faults, label_counts
from kg_builder.labels.splitting import split_rows
from tests.support.processes import ROOT

TEXT = "叶片有斑 "


def kinds(**sets):
    return [(fault.kind, fault.is_error) for fault in find_faults(sets) if fault.kind != "rare type"]


@pytest.mark.parametrize(
    ("spans", "expected"),
    [
        ([(0, 2, "Part", "site"), (0, 4, "Feature"), (2, 4, "Own")], []),
        ([(-1, 2, "Part"), (2, 2, "Part"), (3, 1, "Part"), (4, 6, "Part")], [("bad offsets", True)] * 4),
        ([(0, 4, "Own"), (1, 2, "Part"), (3, 4, "Crop")], [("overlap", True)] * 2),
        ([(0, 3, "Feature"), (2, 4, "Factor")], [("overlap", True)]),
        ([(3, 5, "Feature")], [("edge white space", False)]),
        ([(0, 2, "Part", "reside_in")], [("unknown relation", False)]),
        ([(0, 2, "Part", "host")], [("wrong type", False)]),
        ([(0, 2, "Part", "site", 0.9)], [("uncorrected", False)]),
    ],
)
def test_faults_in_a_row(spans, expected):
    assert kinds(train=[Row(TEXT, [Label(*span) for span in spans], "稻瘟病")]) == expected


def test_leaks_are_between_sets_only():
    row = Row("用药50%", [], document="a.md")
    assert kinds(train=[row, row]) == []
    assert kinds(train=[row], test=[Row("用药 ５０％", [])]) == [("shared text", False)]
    others = [replace(row, text=text) for text in "甲乙"]
    [fault] = find_faults({"train": [row], "test": others})
    assert str(fault) == "test, row 1: shared document: a.md is also at train, row 1"


def test_one_text_may_relate_differently_to_another_subject():
    row = Row(TEXT, [Label(0, 2, "Part", "site")], "稻瘟病")
    unrelated = replace(row, spans=[Label(0, 2, "Part", "none")])
    assert kinds(train=[row, replace(unrelated, subject="纹枯病")]) == []
    assert kinds(train=[row, unrelated]) == kinds(train=[row, Row(TEXT, [])]) == [("conflict", False)]


def test_rare_types():
    rows = [Row(f"叶{number}", [Label(0, 1, "Part")]) for number in range(RARE)]
    assert find_faults({"train": rows}) == []
    assert [fault.kind for fault in find_faults({"train": rows[1:]})] == ["rare type"]


def test_each_set_gets_its_share_of_every_label():
    rows = read_labels(ROOT / "data/labels/handbook.jsonl")
    parts = split_rows(rows, [7, 1, 2], 0)
    for part, share in zip(parts, [0.7, 0.1, 0.2], strict=True):
        assert len(part) / len(rows) == pytest.approx(share, abs=0.03)
        counts = label_counts(part)
        assert all(abs(counts[label] / total - share) < 0.07 for label, total in label_counts(rows).items())
    assert parts == split_rows(rows, [7, 1, 2], 0) != split_rows(rows, [7, 1, 2], 1)


def test_a_rare_type_reaches_every_set():
    rows = [Row(f"叶{number}", [Label(0, 1, "Part" if number % 50 else "Own")]) for number in range(500)]
    for seed in range(5):
        assert [label_counts(part)["type", "Own"] for part in split_rows(rows, [7, 1, 2], seed)] == [7, 1, 2]


@given(
    st.lists(st.tuples(st.text("甲乙丙", min_size=1), st.text("ab", max_size=2), st.text("cd", max_size=3)))
)
def test_nothing_is_lost_or_leaks(values):
    rows = [Row(text, [], subject, document=document) for text, subject, document in values]
    rows += [Row(text, []) for text in "子丑寅"]
    parts = split_rows(rows, [98, 1, 1], 0)
    assert all(parts) and sorted(id(row) for part in parts for row in part) == sorted(map(id, rows))
    assert kinds(train=parts[0], dev=parts[1], test=parts[2]) == []
    subjects = [name for part in parts for name in {row.subject for row in part if not row.document} if name]
    assert len(subjects) == len(set(subjects))


def test_too_few_documents():
    rows = [Row("甲", [], document="a"), Row("乙", [], document="b")]
    assert [len(part) for part in split_rows(rows, [4, 0, 1], 0)] == [1, 0, 1]
    with pytest.raises(CropdocError, match="these rows have 2"):
        split_rows(rows, [7, 1, 2], 0)
