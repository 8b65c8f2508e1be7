"""The workbook's round trip, and what verdicts outlast."""

import io
import shutil

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kg.errors import CropdocError
from kg.graph import Graph
from kg.records import ACCEPTED, ADDED, REJECTED, Correction
from kg.schema import RELATION_WORDS
from kg_builder.corrections import EDITED, Corrections
from kg_builder.readers.columns import relation_named
from kg_builder.readers.workbook import read_sheets
from kg_builder.review import layout
from kg_builder.review.reading import apply_workbook
from kg_builder.review.selection import Wanted, select
from kg_builder.review.writing import write_workbook
from tests.support.graphs import contents, everything, manual, record, store
from tests.support.processes import cropdoc, json_lines

MOULD = "为害叶片和根，叶背长出霉层，减产15%，在华北常见。"
STATED = [("site", "根"), ("symptom", "叶背长"), ("causes", "减产15%"), ("site", "叶片"), ("period", "华北")]
TOMATO = manual("站/番茄.md", record("番茄叶霉病", MOULD, *STATED))
PESTS = manual(
    "站/害虫.md",
    record("棉铃虫", "棉田喷辛硫磷。", ("chemical_control", "辛硫磷"), crop="棉花", section="control"),
    record("棉铃虫", "果园可用辛硫磷。", ("chemical_control", "辛硫磷"), crop="苹果", section="control"),
    record("番茄叶霉病", "果实变硬。", ("symptom", "果实变硬")),
)
VERDICTS = {
    "根": {"结论": "错误"},
    "叶片": {"结论": "正确"},
    "叶背长": {"结论": "修改", "内容改为": "叶背长出霉层"},
    "减产15%": {"内容改为": "减产1.5%"},
    "华北": {"关系改为": "分布"},
}
ADDITION = ["番茄叶霉病", "药剂防治", "百菌清", None, "番茄.md"]
CORRECTED = {
    ("site", "叶片", ACCEPTED),
    ("symptom", "叶背长出霉层", ADDED),
    ("causes", "减产1.5%", ADDED),
    ("region", "华北", ADDED),
    ("chemical_control", "百菌清", ADDED),
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    path = tmp_path_factory.mktemp("review") / "graph"
    with Graph(str(path)) as opened:
        store(opened, TOMATO, PESTS)
    return path


@pytest.fixture
def graph(stored, tmp_path):
    with Graph(str(shutil.copy(stored, tmp_path))) as opened:
        yield opened


@pytest.fixture
def book(tmp_path):
    return tmp_path / "审核.xlsx"


def write(graph, book, **wanted):
    with book.open("wb") as file:
        write_workbook(select(graph, Wanted(**wanted)).facts, file)


def rows_of(sheet):
    headings, *rows = sheet.iter_rows()
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]


def fill(book, verdicts, additions=()):
    """`verdicts` has the cells to fill in, by the row's wording or quote."""
    workbook = openpyxl.load_workbook(book)
    for row in rows_of(workbook["审核"]):
        for heading, value in verdicts.get(row["内容"].value, verdicts.get(row["原文"].value, {})).items():
            row[heading].value = value
    for row, values in zip(workbook["补充"].iter_rows(min_row=2), additions, strict=False):
        for cell, value in zip(row, values, strict=False):
            cell.value = value
    workbook.save(book)


def standing(graph, name="站/番茄.md", position=0):
    [document] = [document for document in contents(graph) if document.info.name == name]
    facts = document.records[position].facts
    return {(fact.relation, fact.object, fact.review) for fact in facts if fact.review != REJECTED}


def test_the_least_sure_come_first_with_their_sources(graph, book):
    write(graph, book)
    sheet = openpyxl.load_workbook(book)["审核"]
    rows = [{heading: cell.value for heading, cell in row.items()} for row in rows_of(sheet)]
    assert len(rows) == 8
    assert [row["置信度"] for row in rows] == sorted(row["置信度"] for row in rows)
    assert [rows[-1][h] for h in layout.JUDGED] == ["站/番茄.md", "番茄叶霉病", "发生时期", "华北", MOULD]
    assert sheet.data_validations.dataValidation[0].formula1 == '"正确,错误,修改"'


def test_each_relation_in_the_list_is_understood():
    assert all(relation_named(word) == relation for relation, word in RELATION_WORDS.items())


def test_facts_are_chosen_by_number_subject_or_document(graph):
    assert [(len(s.facts), s.total) for s in [select(graph, Wanted(limit=2))]] == [(2, 8)]
    assert select(graph, Wanted(subjects=["叶霉"])).total == 6
    assert select(graph, Wanted(subjects=["叶霉"], documents=["害虫.md"])).total == 1
    with pytest.raises(CropdocError, match="稻瘟病"):
        select(graph, Wanted(subjects=["稻瘟病"]))


@given(st.text(min_size=1))
@example('=HYPERLINK("x")')
@example("#N/A")
@example("a_x000D_b_x005F_ _x0041_x0042_\r\n\x00\uffff")
@example("叶" * 40_000)
def test_any_text_stays_text_and_its_row_is_known_again(text):
    [made] = manual("a.md", record(text, text, ("site", text))).records
    file = io.BytesIO()
    write_workbook([(made.source, made.facts[0])], file)
    assert rows_of(openpyxl.load_workbook(file)["审核"])[0]["内容"].data_type == "s"
    row = dict(zip(*read_sheets(file.getvalue())["审核"], strict=True))
    assert row["编号"] == layout.row_id(row)


def test_verdicts_outlast_edits_removal_and_moves(graph_address, book):
    with Graph(graph_address) as graph:
        store(graph, TOMATO, PESTS)
        write(graph, book)
        fill(book, VERDICTS, [ADDITION])
        assert apply_workbook(book, graph) == {ACCEPTED: 1, REJECTED: 1, EDITED: 3, ADDED: 1}
        assert standing(graph) == CORRECTED
        store(graph, manual("站/番茄.md", record("番茄叶霉病", f"据调查，{MOULD}", *STATED)))
        assert standing(graph) == CORRECTED
        store(graph, remove=[TOMATO])
        store(graph, manual("别处/番茄.md", *TOMATO.records))
        assert standing(graph, "别处/番茄.md") == CORRECTED


def test_a_sorted_and_shortened_workbook_says_the_same(graph, book):
    write(graph, book)
    fill(book, VERDICTS)
    headings, *rows = openpyxl.load_workbook(book)["审核"].values
    kept = sorted((row for row in rows if row[2] in VERDICTS), key=str)
    workbook = openpyxl.Workbook()
    for row in ["植保站审核表"], *([*reversed(row), "备注"] for row in [headings, *kept]):
        workbook.active.append(row)
    workbook.save(book)
    apply_workbook(book, graph)
    assert standing(graph) == {fact for fact in CORRECTED if fact[1] != "百菌清"}


def test_applying_again_changes_nothing_but_a_changed_mind_does(graph, book):
    write(graph, book)
    fill(book, VERDICTS, [ADDITION])
    apply_workbook(book, graph)
    once = everything(graph)
    apply_workbook(book, graph)
    assert everything(graph) == once
    fill(book, {"根": {"结论": "√"}, "减产15%": {"内容改为": "减产5%"}})
    apply_workbook(book, graph)
    changed = {("site", "根", ACCEPTED), ("causes", "减产5%", ADDED), ("causes", "减产1.5%", ADDED)}
    assert standing(graph) == CORRECTED ^ changed


def test_reviewed_facts_are_listed_only_on_request_and_can_be_judged_anew(graph, book):
    write(graph, book)
    fill(book, VERDICTS, [ADDITION])
    apply_workbook(book, graph)
    assert select(graph, Wanted(documents=["番茄.md"])).facts == []
    write(graph, book, reviewed=True)
    fill(book, {"百菌清": {"结论": "正确"}, "减产1.5%": {"结论": "错误"}})
    apply_workbook(book, graph)
    assert standing(graph) == CORRECTED - {("causes", "减产1.5%", ADDED)}


def test_a_verdict_on_one_crop_leaves_the_other(graph, book):
    write(graph, book)
    fill(book, {"果园可用辛硫磷。": {"结论": "错误"}}, [["棉铃虫", "药剂防治", "灭幼脲", "果园可用"]])
    apply_workbook(book, graph)
    assert standing(graph, "站/害虫.md", 0) == {("chemical_control", "辛硫磷", "")}
    assert standing(graph, "站/害虫.md", 1) == {("chemical_control", "灭幼脲", ADDED)}


@pytest.mark.parametrize(("text", "kept"), [("为害叶片。", ["叶片"]), ("为害果实。", [])])
def test_an_accepted_fact_that_a_new_model_misses_stays_while_it_is_stated(text, kept):
    document = manual("a.md", record("番茄叶霉病", text))
    Corrections([Correction("a.md", "番茄叶霉病", "site", "叶片", ACCEPTED, "为害叶片。")]).apply(document)
    assert [fact.object for fact in document.records[0].facts] == kept


def test_a_rejected_host_is_no_longer_the_records_crop():
    document = manual("a.md", record("叶霉病", "不同于番茄", ("host", "番茄")))
    Corrections([Correction("a.md", "叶霉病", "host", "番茄", REJECTED, "")]).apply(document)
    assert document.records[0].source.crop == ""


def test_every_bad_row_is_named_and_nothing_is_applied(graph, book):
    write(graph, book, documents=["番茄.md"])
    verdicts = {
        "根": {"结论": "错误"},
        "叶背长": {"结论": "也许"},
        "减产15%": {"结论": "修改"},
        "叶片": {"内容": "叶"},
        "华北": {"结论": "正确", "内容改为": "东北"},
    }
    additions = {
        "no entry 稻瘟病": ["稻瘟病", "寄主", "水稻"],
        "颜色 is not one of": ["棉铃虫", "颜色", "绿"],
        "needs 内容": ["棉铃虫", "寄主"],
        "write one under 文档": ["番茄叶霉病", "寄主", "番茄"],
        "each of 棉花, 苹果": ["棉铃虫", "寄主", "玉米"],
    }
    fill(book, verdicts, additions.values())
    revision = graph.check()
    with pytest.raises(CropdocError, match="Nothing in") as raised:
        apply_workbook(book, graph)
    reasons = dict(line.strip().split(": ", 1) for line in str(raised.value).splitlines()[1:])
    expected = {f"审核 row {n}": words for n, words in enumerate(["也许", "blank", "was changed", "both"], 3)}
    expected |= {f"补充 row {n}": words for n, words in enumerate(additions, 2)}
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[place] for place, words in expected.items())
    assert graph.check() == revision


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda sheet: sheet.delete_cols(sheet.max_column), "lacks the column 编号"),
        (lambda sheet: sheet.delete_rows(1), "lost its row of headings"),
        (lambda sheet: sheet.append([c.value if c.value != "错误" else "正确" for c in sheet[2]]), "another"),
        (lambda sheet: sheet.cell(2, sheet.max_column, "v2-0"), "newer cropdoc"),
    ],
)
def test_a_damaged_sheet_is_explained(graph, book, damage, reason):
    write(graph, book, documents=["番茄.md"])
    fill(book, VERDICTS)
    workbook = openpyxl.load_workbook(book)
    damage(workbook["审核"])
    workbook.save(book)
    with pytest.raises(CropdocError, match=reason):
        apply_workbook(book, graph)


def test_another_file_is_not_taken_for_a_review(graph, book):
    with pytest.raises(CropdocError, match="no such file"):
        apply_workbook(book, graph)
    openpyxl.Workbook().save(book)
    with pytest.raises(CropdocError, match="not a workbook that"):
        apply_workbook(book, graph)


def test_a_rejected_pesticide_leaves_exports_and_answers(sample_graph, tmp_path, book):
    address = shutil.copy(sample_graph, tmp_path)
    assert cropdoc("review", book, "--graph", address, "--subject", "番茄叶霉病").returncode == 0
    fill(book, {"百菌清": {"结论": "错误"}})
    filled = book.read_bytes()
    again = cropdoc("review", book, "--graph", address)
    assert (again.returncode, book.read_bytes()) == (1, filled)
    assert "--overwrite" in again.stderr
    assert "1 rejected" in cropdoc("review", book, "--apply", "--graph", address).stderr
    facts = json_lines(cropdoc("export", "--graph", address).stdout)
    assert ("番茄叶霉病", "百菌清") not in {(fact["subject"], fact["object"]) for fact in facts}

    from actions.answer import Conversation
    from actions.doctor import Doctor
    from actions.understanding.message import read_message

    for graph_file, is_named in (sample_graph, True), (address, False):
        with Graph(str(graph_file)) as graph:
            answer = Doctor(graph).reply(read_message("番茄叶霉病用什么药"), Conversation())
        assert ("百菌清" in str(answer.blocks)) == is_named
        assert ("百菌清" in [fact["object"] for fact in answer.facts]) == is_named
