"""Text, tables, JSON and workbooks, as people save them."""

import csv
import io
import json
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import UnreadableFile
from kg_builder.items import Dropped, Prose, Row, Triple
from kg_builder.readers import archives, file_content, read_items
from kg_builder.readers.formats import SUFFIXES
from tests.support.processes import SAMPLES, cropdoc, json_lines

CLEAN = (SAMPLES / "field_crops.csv").read_bytes()
TABLE = list(csv.reader(io.StringIO(CLEAN.decode())))
HEADER, *BODY = TABLE
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in BODY]


def delimited(rows, mark=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=mark).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(rows, change=lambda sheet: None):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(content)
    return content.getvalue()


def old_workbook(rows, change=lambda sheet: None):
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sheet1")
    for row, cells in enumerate(rows, 2):
        for column, cell in enumerate(cells, 1):
            sheet.write(row, column, cell)
    change(sheet)
    book.save(content)
    return content.getvalue()


def open_document(empty_rows, empty_columns):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr(
            "content.xml",
            f'<table:table><table:table-row table:number-rows-repeated="{empty_rows}"/><table:table-row>'
            f'<table:table-cell table:number-columns-repeated="{empty_columns}"/>'
            '<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>',
        )
    return content.getvalue()


def dumped(*values):
    return "\n".join(json.dumps(value, ensure_ascii=False) for value in values).encode()


def read(content, suffix):
    return read_items(content, suffix, {})


def format_far_cell(sheet):
    sheet["XFD1048576"].number_format = "0.0"


def fill_far_cell(sheet):
    sheet["XFD1048576"] = "x"


VARIANTS = {
    "semicolons.csv": delimited(TABLE, ";", "gb18030"),
    "unicode text.txt": delimited(TABLE, "\t", "utf-16"),
    "tabs.xls": delimited(TABLE, "\t", "gb18030"),
    "title and gaps.csv": delimited([["一览表"], [], HEADER, *BODY[:2], [""] * 6, HEADER, *BODY[2:]]),
    "reversed.csv": delimited([row[::-1] for row in TABLE]),
    "sideways.csv": delimited(zip(*TABLE, strict=True)),
    "english.csv": delimited([["Name", "Aliases", "Intro", "Symptoms", "Conditions", "Control"], *BODY]),
    "two header rows.csv": delimited([[*HEADER[:3], "说明", "", ""], ["", "", "", *HEADER[3:]], *BODY]),
    "markup.csv": delimited([HEADER, *([f"<p><b>{cell}</b>&nbsp;</p>" for cell in row] for row in BODY)]),
    "table.md": "\n".join(f"| {' | '.join(row)} |" for row in [HEADER, ["---"] * 6, *BODY]).encode(),
    "plain.xlsx": workbook(TABLE),
    "misnamed.xls": workbook(TABLE),
    "misnamed.csv": workbook(TABLE),
    "formatted to the end.xlsx": workbook(TABLE, format_far_cell),
    "list.jsonl": dumped(RECORDS),
    "lines.json": dumped(*RECORDS),
    "wrapped.json": dumped({"name": "病虫库", "description": "导出的记录。", "data": RECORDS}),
    "rows.json": dumped(TABLE),
    "columns.json": dumped({h: {i: row[h] for i, row in enumerate(RECORDS)} for h in HEADER}),
    "pictures.json": dumped([r | {"imgs": [{"desc": "病叶，正面"}]} for r in RECORDS]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_rows(name):
    clean = read(CLEAN, ".csv")
    assert [row.name for row in clean] == [row[0] for row in BODY]
    assert read(VARIANTS[name], name[name.index(".") :]) == clean


def test_unknown_columns_can_be_mapped():
    content = delimited([["对象", "样子"], ["稻瘟病", "叶片有斑"]])
    with pytest.raises(UnreadableFile, match="--column"):
        read(content, ".csv")
    items = read_items(content, ".csv", {"对象": "name", "样子": "symptoms"})
    assert items == [Row("稻瘟病", "", [("symptoms", "叶片有斑")])]


@pytest.mark.parametrize(
    ("lines", "crops"),
    [
        ("作物,名称,症状 水稻,甲病,斑 ,乙病,斑 小麦,丙病,斑", ["水稻", "水稻", "小麦"]),
        ("作物,名称,症状 水稻,甲病,斑 水稻,乙病,斑 ,蛴螬,斑", ["水稻", "水稻", ""]),
        ("水稻病害一览表 名称,症状 甲病,斑 二、小麦病害, 乙病,斑", ["水稻", "小麦"]),
        ("水稻研究所 名称,症状 甲病,斑", [""]),
    ],
)
def test_a_crop_reaches_the_rows_that_it_heads(lines, crops):
    assert [row.crop for row in read(lines.replace(" ", "\n").encode(), ".csv")] == crops


def test_an_old_workbook_has_merged_cells_and_may_have_far_empty_ones():
    def change(sheet):
        sheet.write_merge(3, 4, 2, 2, "轮作")
        sheet.write(65535, 255, "", xlwt.easyxf("font: bold on"))

    content = old_workbook([["名称", "防治"], ["立枯病"], ["猝倒病"]], change)
    assert [row.cells for row in read(content, ".xls")] == [[("control", "轮作")]] * 2


def test_an_old_workbook_is_measured_by_its_cells_and_not_by_its_claim():
    content = old_workbook(TABLE)
    claim = content.index(b"\x00\x02\x0e\x00") + 8
    assert read(content[:claim] + b"\xff" * 4 + content[claim + 4 :], ".xls") == read(CLEAN, ".csv")
    with pytest.raises(UnreadableFile, match="delete the stray cells"):
        read(old_workbook(TABLE, lambda sheet: sheet.write(65535, 255, "x")), ".xls")


def test_a_sheet_name_and_merged_cells_belong_to_each_row():
    def change(sheet):
        sheet.title = "水稻"
        sheet.merge_cells("C3:C4")

    content = workbook([[], ["", "名称", "防治"], ["", "甲病", "轮作"], ["", "乙病"]], change)
    assert read(content, ".xlsx") == [Row(name, "水稻", [("control", "轮作")]) for name in ("甲病", "乙病")]


@pytest.mark.parametrize(
    "value",
    [
        {"水稻": {"恶苗病": {"症状": "徒长"}}},
        {"作物": "水稻", "病害": [{"名称": "恶苗病", "症状": ["徒长"]}]},
    ],
)
def test_nested_records_keep_their_name_and_crop(value):
    assert read(dumped(value), ".json") == [Row("恶苗病", "水稻", [("symptoms", "徒长")])]


@pytest.mark.parametrize(
    ("fields", "source"),
    [
        ({"出处": "《水稻病害图谱》"}, "水稻病害图谱"),
        ({"url": "https://user:secret@www.Example.org:8080/病害?id=3"}, "example.org"),
        ({"网址": "www.example.org/3", "来源": "县植保站"}, "县植保站"),
        ({"url": "/pages/3.html", "来源": "无", "source": 7}, ""),
    ],
)
def test_a_row_keeps_its_source(fields, source):
    expected = Row("稻瘟病", "", [("symptoms", "有斑")], source)
    assert read(dumped({"名称": "稻瘟病", "症状": "有斑", **fields}), ".json") == [expected]


def test_a_sentence_under_a_heading_for_sources_is_still_read():
    [row] = read("名称,症状,来源\n稻瘟病,有斑,病菌在稻草上越冬。".encode(), ".csv")
    assert (row.cells[-1], row.source) == ((None, "病菌在稻草上越冬。"), "")


def test_a_record_that_gives_nothing_is_reported():
    items = read(dumped({"title": "稻瘟病", "text": "叶片有斑。"}, {"id": 2}), ".jsonl")
    assert items == [Prose("叶片有斑。", "稻瘟病"), Dropped("id：2", "a record without a name and text")]


def test_markdown_front_matter_and_underlines():
    assert read("---\ntitle: 稻瘟病\n---\n有斑。".encode(), ".md") == [Prose("# 稻瘟病\n有斑。")]
    assert read("稻瘟病\n===\n症状\n---\n有斑。".encode(), ".md") == [Prose("# 稻瘟病\n## 症状\n有斑。")]


def test_triples():
    rows = [["稻瘟病", "寄主", "水稻"], ["稻瘟病", "environmental_factor", "'-5℃"]]
    expected = [Triple("稻瘟病", "host", "水稻"), Triple("稻瘟病", "environmental_factor", "-5℃")]
    assert read(delimited(rows), ".csv") == expected
    *triples, unknown = read(delimited([["主语", "关系", "宾语"], *rows, ["稻瘟病", "价格", "高"]]), ".csv")
    assert (triples, unknown.what) == (expected, "价格")


@pytest.mark.parametrize("name", ["jsonl", "csv"])
def test_an_export_builds_into_the_same_facts(name, sample_graph, tmp_path):
    def facts(graph):
        lines = json_lines(cropdoc("export", "--graph", graph).stdout)
        return {(f["subject"], f["relation"], f["standard"], f["source"]["quote"]) for f in lines}

    exported = cropdoc("export", "--graph", sample_graph, *(["--format", "csv"] if name == "csv" else []))
    (tmp_path / f"facts.{name}").write_text(exported.stdout, "utf-8")
    assert cropdoc("build", tmp_path / f"facts.{name}", "--graph", tmp_path / "graph").returncode == 0
    before, after = facts(sample_graph), facts(tmp_path / "graph")
    # A subject named for its crop gains a host from the name, which is then the quote.
    assert all(relation == "host" and quote == subject for subject, relation, _, quote in after - before)
    assert {fact[:3] for fact in after} == {fact[:3] for fact in before}


REFUSED = {
    "empty.txt": (b" \n", "empty"),
    "open quote.csv": ('名称,症状\n甲病,"有斑\n乙病,有霉\n'.encode(), "line 2"),
    "cut.json": (dumped(RECORDS)[:-3], "not valid JSON"),
    "deep.json": (b"[" * 30 + b"]" * 30, "nested"),
    "very deep.json": (b"[" * 100_000, "nested"),
    "cut.xlsx": (workbook(TABLE)[:2000], "damaged"),
    "sparse.xlsx": (workbook(TABLE, fill_far_cell), "1,048,576 rows and 16,384 columns"),
    "sparse.ods": (open_document(5000, 16000), "5,001 rows and 16,001 columns"),
    "old.docx": (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), r"save it as \.docx"),
    "locked.xlsx": (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(UnreadableFile, match=cause):
        read(content, name[name.index(".") :])


@pytest.mark.parametrize(
    ("member", "limit"), [("word/document.xml", "MAX_XML_BYTES"), ("xl/media/a.png", "MAX_UNPACKED_BYTES")]
)
def test_an_archive_that_unpacks_past_the_limit_is_refused(member, limit, monkeypatch):
    monkeypatch.setattr(archives, limit, 1 << 20)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, bytes(2 << 20))
    with pytest.raises(UnreadableFile, match="unpacks to more than 1 MB"):
        read(content.getvalue(), ".docx")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(101 << 20)
    with pytest.raises(UnreadableFile, match="100 MB"):
        file_content(tmp_path / "big.txt")


@given(
    st.sampled_from(sorted(VARIANTS)), st.sampled_from(sorted(SUFFIXES)), st.integers(0, 5000), st.binary()
)
def test_damage_under_any_name_gives_items_or_a_reason(name, suffix, place, junk):
    content = VARIANTS[name]
    try:
        items = read(content[:place] + junk + content[place + len(junk) :], suffix)
    except UnreadableFile as error:
        assert str(error).startswith(("it ", "its ", "a "))
    else:
        assert all(isinstance(item, Prose | Row | Triple | Dropped) for item in items)
