import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.errors import CropdocError
from kg_builder.labels import Label, Row, formats, read_labels, write_labels
from kg_builder.labels.checks import find_faults
from kg_builder.labels.splitting import split_rows

FORMATS = ["jsonl", "label-studio", "doccano", "yedda", "bioes"]
TEXT = "稻瘟病为害叶"
PLAIN = [Row(TEXT, [Label(0, 3, "Disease"), Label(5, 6, "Part")])]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "labels.txt"


@pytest.fixture(scope="module")
def read(path):
    def read(content, encoding="utf-8"):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        path.write_bytes(text.encode(encoding))
        return read_labels(path)

    return read


def tagged(tags, line="{} {}\n", tokens=TEXT):
    return "".join(map(line.format, tokens, tags.split()))


BIO = "B-Disease I-Disease I-Disease O O B-Part"


@pytest.mark.parametrize(
    "line", ["{} {}\n", "{}\t{}\n", " {}   {} \t\r\n", "{} n B-NP {}\n", "7\t{}\t{}\tn\n"]
)
@pytest.mark.parametrize(
    "tags",
    [
        BIO,
        "I-Disease I-Disease I-Disease O O I-Part",
        "B-Disease I-Disease E-Disease O O S-Part",
        "B_Disease M_Disease E_Disease O O S_Part",
        "B-Disease I-Disease L-Disease O O U-Part",
    ],
)
def test_column_schemes_and_layouts(read, tags, line):
    assert read(tagged(tags, line)) == PLAIN


@pytest.mark.parametrize("space", [" \tO", "  O", " O", "\tO", "O"])
def test_a_space_as_the_token(read, space):
    assert read(f"# O\n{space}\n\u3000 O\n稻 S-Crop") == [Row("# \u3000稻", [Label(3, 4, "Crop")])]


def test_words_as_tokens(read):
    [row] = read(tagged("O B-Pathogen I-Pathogen O O O", tokens=["病原", "Fulvia", "fulva", "喜", "p", "H"]))
    assert row == Row("病原Fulvia fulva喜pH", [Label(2, 14, "Pathogen")])


def test_documents_in_columns(read):
    start, sentence = "-DOCSTART- -X- O\n", f"# sent_id = 1\n{tagged(BIO, '{} -X- _ {}' + chr(10))}\n\n"
    first, second, third = read(start + sentence * 2 + start + sentence)
    assert first.document == second.document != third.document
    assert read(start + sentence * 2) == PLAIN * 2


def test_broken_tag_sequences_are_read_and_remarked_on(read):
    [row] = read(tagged("B-Crop I-Disease E-Disease O O S-Part"))
    assert row.spans == [Label(0, 1, "Crop"), Label(1, 3, "Disease"), Label(5, 6, "Part")]
    assert row.remarks == ["the Crop on line 1 has no end tag", "the Disease on line 2 has no B tag"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("form", FORMATS)
def test_as_windows_saves_them(read, path, form, encoding):
    write_labels(PLAIN, path, form)
    assert read(path.read_text("utf-8").replace("\n", "\r\n"), encoding) == PLAIN


def test_yedda_marks(read):
    plain, nested = read("[@稻瘟病#Disease*]为害[$叶#Part*] \n \n见[@[@叶#Part*]上1#斑#Feature*]\n")
    assert [plain] == PLAIN and "recommendations" in plain.remarks[0]
    assert nested == Row("见叶上1#斑", [Label(1, 2, "Part"), Label(1, 6, "Feature")])
    assert nested.place.endswith("line 3")


def test_yedda_recommends_labels_in_our_headings_too(read):
    rows = read('#cropdoc {"subject": "[$稻瘟病#Disease*]"}\n[@叶#Part→site*]\n枯\n')
    assert rows == [Row("叶\n枯", [Label(0, 1, "Part", "site")], "稻瘟病")]


def test_yedda_cannot_hold_crossing_spans_or_its_own_marks(path):
    row = Row("叶片[@甲#乙*]", [Label(0, 2, "Part"), Label(1, 4, "Feature")])
    assert write_labels([row], path, "yedda") == 1
    assert read_labels(path) == [Row("叶片［@甲#乙*］", row.spans[:1])]


def region(name, start, end, label, text=TEXT):
    value = {"start": start, "end": end, "text": text[start:end], "labels": [label]}
    return {"id": name, "type": "labels", "value": value, "score": 0.5}


def arrow(head, tail, label, direction="right"):
    return {"type": "relation", "from_id": head, "to_id": tail, "direction": direction, "labels": [label]}


REGIONS = [region("a", 0, 3, "Disease"), region("b", 5, 6, "Part")]


def task(*annotations, text=TEXT, **more):
    return {"id": 1, "data": {"text": text}, "annotations": list(annotations), **more}


def test_label_studio_gives_only_what_a_person_submitted(read):
    tasks = [
        task({"result": [], "was_cancelled": True}, {"result": REGIONS}),
        task(predictions=[{"result": REGIONS}]),
        task({"result": []}, {"result": REGIONS, "ground_truth": True}, predictions=[4]),
        {"data": {"content": TEXT}, "completions": [{"result": REGIONS}]},
    ]
    assert read(tasks) == PLAIN * 3


def test_label_studio_minimal(read):
    done = {
        "text": TEXT,
        "ner": [each["value"] for each in REGIONS],
        "annotation_id": 1,
        "created_at": "2020",
    }
    rows = read([done, {"text": "未标", "annotation_id": None}, {"text": "没有", "annotation_id": 2}])
    assert rows == [*PLAIN, Row("没有", [])]


@pytest.mark.parametrize("start", [2, 4])
def test_label_studio_offsets_in_characters_or_utf16(read, start):
    result = region("a", start, start + 3, "Feature")
    result["value"]["text"] = "叶\\n枯"
    assert read([task({"result": [result]}, text="🌾𧉅叶\n枯了了")])[0].spans == [Label(2, 5, "Feature")]


def test_each_head_is_the_subject_of_a_row(read):
    text = "蚜虫和飞虱害稻，蚜虫害叶"
    spans = [(0, 2, "Pest"), (3, 5, "Pest"), (6, 7, "Crop"), (8, 10, "Pest"), (11, 12, "Part")]
    links = [(0, 2, "host"), (1, 2, "host"), (3, 4, "site")]
    results = [region(str(index), *span, text) for index, span in enumerate(spans)]
    results += [arrow("0", "2", "host"), arrow("2", "1", "host", "left"), arrow("3", "4", "site")]
    keys = "id", "start_offset", "end_offset", "label"
    record = {
        "text": text,
        "entities": [dict(zip(keys, (index, *span), strict=True)) for index, span in enumerate(spans)],
        "relations": [dict(zip(("from_id", "to_id", "type"), link, strict=True)) for link in links],
    }
    for content in [task({"result": results}, text=text)], record:
        assert {row.subject: [span.relation for span in row.spans] for row in read(content)} == {
            "蚜虫": ["none", "none", "host", "none", "site"],
            "飞虱": ["none", "none", "host", "none", "none"],
        }


def test_doccano_old_and_new(read):
    spans = [[5.0, 6.0, "Part"], [0, 3, "Disease"]]
    assert read({"id": 1, "text": TEXT, "label": spans, "Comments": [], "subject": None}) == PLAIN
    assert read({"id": 1, "data": TEXT, "label": spans}) == PLAIN
    assert read({"text": TEXT, "labels": spans, "meta": {"subject": "稻瘟病"}})[0].subject == "稻瘟病"
    numbered = {"text": "🌾稻", "annotations": [{"label": 4, "start_offset": 2, "end_offset": 3, "user": 1}]}
    assert read(numbered)[0].spans == [Label(1, 2, "4")]


def test_our_rows_keep_their_form(read):
    spans = [[0, 1, "Crop"], [1, 2, "Part", "none"], [2, 3, "Part", None, 0.5]]
    record = {"text": TEXT, "spans": spans, "subject": "甲", "section": "症状", "document": "a.txt"}
    assert read(record)[0].as_json() == record
    assert read(json.dumps([record, record], indent=2))[1].as_json() == record


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no labelled text"),
        ("PK\x03\x04", "zip archive"),
        ("稻 O\n瘟 O\n病 0", "line 3"),
        ("稻 O\n瘟 O\n病", "line 3"),
        ("[@叶#Part*]上 S-Feature", "Use the .ann file"),
        ("[@叶#Part*]\n上#Feature*]", "line 2: #Feature"),
        ("#cropdoc {}\n叶\n[@上", "line 3"),
        ('{"text": "叶", "spans": []}\n\n{"text": ', "line 3: not valid JSON"),
        ('[{"text": "叶", "spans": []},', "cut short"),
        ('{"a":' + "[" * 100_000, "not valid JSON"),
        ({"text": "叶"}, 'line 1: a row needs "text" and "spans"'),
        ({"text": "叶", "spans": [["0", 1, "Part"]]}, "line 1: a span must be"),
        ({"text": "叶", "spans": [[0, 1, ""]]}, "name of a label"),
        ({"text": "叶", "label": ["positive"]}, "a span must be"),
        ([task(), task({"result": REGIONS}, text="别的句子")], "record 2: '稻瘟病' is not at 0-3"),
        ([task({"result": [arrow("a", "b", "site")]})], "one is no span"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_named_with_the_cause(read, content, message):
    with pytest.raises(CropdocError, match=rf"labels\.txt.*{message}"):
        read(content)


def test_missing_and_huge_files(read, tmp_path, monkeypatch):
    with pytest.raises(CropdocError, match="no such file"):
        read_labels(tmp_path / "missing")
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 9)
    with pytest.raises(CropdocError, match="larger than"):
        read(tagged(BIO))


@st.composite
def rows(draw):
    """Text in pieces, each of which may be a phrase and may begin with a name."""
    text, spans = "稻", []
    for piece in draw(
        st.lists(st.text('叶斑O🌾𧉅 \u3000\n\u2028#*@"\\<{', min_size=1, max_size=5), max_size=5)
    ):
        for kind, length in ("Feature", len(piece)), ("自定 义", draw(st.integers(1, len(piece)))):
            if draw(st.booleans()):
                relation = draw(st.sampled_from([None, "none", "symptom"]))
                spans.append(Label(len(text), len(text) + length, kind, relation))
        text += piece
    return Row(text + "。", spans, *draw(st.sampled_from([(), ("稻瘟病", "症状", 'a/"b".md#1')])))


@pytest.mark.parametrize("form", FORMATS[:4])
@given(written=st.lists(rows(), min_size=1, max_size=3))
def test_round_trip(path, form, written):
    assert write_labels(written, path, form) == 0
    assert read_labels(path) == written


@given(row=rows())
def test_columns_keep_one_layer(path, row):
    left_out = write_labels([row], path, "bioes")
    [back] = read_labels(path)
    assert back.text == row.text.replace("\n", " ")
    assert {span[:3] for span in back.spans} <= {span[:3] for span in row.spans}
    assert len(back.spans) + left_out == len(row.spans) and not back.remarks


def use_in_every_way(path, content):
    """Anything but a CropdocError fails the test."""
    path.write_bytes(content)
    with contextlib.suppress(CropdocError):
        found = read_labels(path)
        assert all(str(path) in str(fault) for fault in find_faults({"set": found}))
        assert split_rows(found, [1], 0) == [found]
        for form in FORMATS:
            write_labels(found, path, form)


PIECES = [
    "[@",
    "[$",
    "#Part*]",
    "#→*]",
    "#cropdoc ",
    "{}",
    '{"',
    "\n",
    "\t",
    " ",
    "叶",
    "O",
    "B-x",
    "1",
    "E-x",
]


@settings(max_examples=200)
@given(st.binary(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=14).map("".join).map(str.encode))
def test_any_bytes_give_rows_or_a_clear_error(path, content):
    use_in_every_way(path, content)


def damaged(value):
    """The value with each of its parts, in turn, missing or of another kind."""
    yield from [None, True, -1, 10**30, 0.5, "", "\ud83d", [], [[]], {}]
    if isinstance(value, dict):
        for key, part in value.items():
            yield {other: value[other] for other in value if other != key}
            yield from (value | {key: bad} for bad in damaged(part))
    elif isinstance(value, list):
        for index, part in enumerate(value):
            yield from ([*value[:index], bad, *value[index + 1 :]] for bad in damaged(part))


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": [[0, 3, "Disease", "none", 0.5]], "subject": "甲"},
        task({"result": [REGIONS[0], arrow("a", "a", "alias")]}),
        {"data": {"text": TEXT}, "predictions": [{"result": REGIONS[:1]}]},
        {"text": TEXT, "label": [REGIONS[0]["value"]], "annotation_id": 1},
        {
            "text": TEXT,
            "entities": [{"id": 1, "start_offset": 0, "end_offset": 3, "label": "Disease"}],
            "relations": [{"from_id": 1, "to_id": 1, "type": "alias"}],
            "meta": {},
        },
    ],
)
def test_damaged_records_give_rows_or_a_clear_error(path, record):
    for bad in damaged(record):
        use_in_every_way(path, json.dumps([bad]).encode())
