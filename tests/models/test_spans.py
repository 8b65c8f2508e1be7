"""The shipped tagger, through the library and `cropdoc tag`."""

import json
import shutil
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.schema import NAME_TYPES, PHRASE_TYPES, QUESTION_KINDS, RELATIONS
from models.alphabet import entry_context
from models.errors import ModelError
from models.extractor import SHIPPED, load_extractor
from models.spans import flatten
from models.windows import windows
from tests.support.processes import cropdoc, json_lines

PIECES = [
    "稻瘟病",
    "二化螟",
    "番茄",
    "。",
    "，",
    " ",
    "\n",
    "2.5%",
    "Fulvia fulva",
    "𠮷",
    "İ",
    "ﬁ",
    "㎏",
    "葉",
    "\x00",
    "😀",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=120).map("".join)


def found(text, context=""):
    [reading] = load_extractor().read([(text, context)])
    return [(text[span.start : span.end], span.relation if context else span.type) for span in reading.spans]


def test_the_model_has_the_whole_schema():
    config = load_extractor().tagger.config
    assert (config.layers, config.relations, config.kinds) == (
        [NAME_TYPES, PHRASE_TYPES],
        RELATIONS,
        QUESTION_KINDS,
    )
    assert len(config.types) == 11
    assert len(config.relation_labels) == 15
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 32e6


@given(texts, st.integers(64, 128))
def test_windows_fit_and_cover_the_text(text, size):
    cut = list(windows(text, size))
    assert all(0 < window.end - window.start <= size for window in cut)
    assert {i for window in cut for i in range(window.start, window.handover)} == set(range(len(text)))


@given(texts)
def test_spans_lie_in_the_text_and_do_not_overlap(text):
    [reading] = load_extractor().read([(text, "")])
    assert all(0 <= span.start < span.end <= len(text) for span in reading.spans)
    assert all(a.end <= b.start for a, b in pairwise(flatten(reading.spans)))


@pytest.mark.parametrize("lead", ["", "  \t", "𠮷𠮷😀，", "İﬁ㎏ 2.5% Fulvia fulva，", "\r\n\r\n"])
def test_offsets_count_the_characters_as_given(lead):
    assert {("稻瘟病", "Disease"), ("二化螟", "Pest")} <= set(found(f"{lead}今年稻瘟病和二化螟发生较重。"))


def test_traditional_characters_are_read_and_left_as_they_are():
    assert ("小麥赤黴病", "Disease") in found("今年小麥赤黴病發生較重。")


def test_names_survive_ten_thousand_characters_without_a_stop():
    names = [name for name, kind in found("田间调查发现稻纵卷叶螟发生较重" * 667) if kind == "Pest"]
    assert set(names) == {"稻纵卷叶螟"}
    assert len(names) == 667


def test_spans_do_not_depend_on_the_batch():
    passages = [
        ("大豆灰斑病主要为害叶片，病斑圆形。" * n, entry_context("大豆灰斑病", "症状")) for n in range(1, 40)
    ]
    together, alone = (
        load_extractor().read(passages)[::9],
        [load_extractor().read([p])[0] for p in passages[::9]],
    )
    assert [[span[:5] for span in r.spans] for r in together] == [
        [span[:5] for span in r.spans] for r in alone
    ]


def test_relations_tell_a_host_from_a_rotation_crop():
    context = entry_context("番茄青枯病", "防治")
    assert ("水稻", "none") in found("与水稻轮作3年以上。", context)
    assert ("辣椒", "host") in found("除番茄外，还为害辣椒和茄子。", entry_context("番茄青枯病", "简介"))


def test_tag_writes_a_line_for_each_line():
    sent = ["", "稻瘟病\u2028怎么治", "\ud800", "叶片上出现褐色圆形病斑。"]
    done = cropdoc("tag", stdin="".join(json.dumps({"text": text}) + "\n" for text in sent))
    rows = json_lines(done.stdout)
    assert [row["text"] for row in rows] == sent
    assert rows[1]["spans"] == [[0, 3, "Disease"]]


@pytest.mark.parametrize("line", ["稻瘟病", '{"text": 3}', "[]"])
def test_tag_names_a_bad_line_and_answers_those_before_it(line):
    done = cropdoc("tag", stdin=f'{{"text": "蚜虫"}}\n{line}\n')
    assert (done.returncode, len(json_lines(done.stdout))) == (1, 1)
    assert done.stderr.startswith("cropdoc: Line 2")
    assert "Traceback" not in done.stderr


def test_a_damaged_or_newer_model_says_what_to_do(tmp_path):
    with pytest.raises(ModelError, match="cropdoc train"):
        load_extractor(tmp_path)
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / "tagger.onnx").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        load_extractor(folder)
    (folder / "config.json").write_text('{"format_version": 99}')
    with pytest.raises(ModelError, match="Upgrade"):
        load_extractor(folder)
