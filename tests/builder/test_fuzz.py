"""Any file gives entries that can be stored, or a reason, and a long run does not stall it."""

import csv
import io
import json
import shutil
import zipfile
from collections import Counter
from contextlib import suppress

import docx
import openpyxl
import pytest
import xlwt
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from kg.errors import CropdocError, UnreadableFile
from kg.graph import Graph
from kg_builder.entries import find_entries
from kg_builder.facts import entry_facts
from kg_builder.items import Dropped
from kg_builder.readers import read_items
from kg_builder.review import layout
from kg_builder.review.reading import apply_workbook
from kg_builder.review.selection import Wanted, select
from kg_builder.review.writing import write_workbook
from kg_builder.subjects import SubjectFinder
from models.extractor import load_extractor
from tests.support.graphs import manual, record, store
from tests.support.processes import SAMPLES

BOOK = (SAMPLES / "vegetables.md").read_text("utf-8")[:600]
CSV = (SAMPLES / "field_crops.csv").read_text("utf-8")
TABLE = [[cell[:12] for cell in row] for row in csv.reader(io.StringIO(CSV))][:3]
MARKS = [*" \t\n\r　#*|-=,\"'\\。：、(（)[【】1一\0\ufeff…", "1.", "---\n", "|-|\n", "\\ud800", "&#xD800;"]
WORDS = [
    "稻瘟病",
    "番茄",
    "蚜虫",
    "叶片有斑。",
    "名称",
    "症状",
    "防治方法",
    "别名",
    "作物",
    "正文",
    "标题",
    "关系",
    "客体",
    "寄主",
]
TAGS = [
    f"<{tag}>"
    for tag in (
        "table",
        "tr",
        "td",
        "td rowspan=3 colspan=2",
        "/table",
        "p",
        "h1",
        "a href=a",
        "br",
        "title",
        "pre",
        "nav",
        "article",
        "meta charset=utf-16",
    )
]
texts = st.lists(st.sampled_from(MARKS + WORDS * 2), max_size=30).map("".join)
cells = st.sampled_from(["", "\ud800", *WORDS]) | texts
tables = st.lists(st.lists(cells, max_size=4), max_size=5)
values = st.recursive(
    st.none() | st.floats() | st.booleans() | cells,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4),
    max_leaves=12,
)
# Where to cut, as a share of the length, how much to cut out, and what to put there.
edits = st.lists(
    st.tuples(
        st.integers(0, 999),
        st.sampled_from([0, 1, 4, 50, None]),
        st.binary(max_size=4)
        | st.sampled_from([b"\xff" * 4, bytes(8), b"9" * 9, b"-1"])
        | texts.map(str.encode),
    ),
    min_size=1,
    max_size=3,
)


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def originals():
    word, book, old, page = (
        docx.Document(),
        openpyxl.Workbook(),
        xlwt.Workbook(),
        Canvas(io.BytesIO(), pageCompression=0),
    )
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    page.setFont("STSong-Light", 6)
    word.add_heading("稻瘟病")
    table, sheet = word.add_table(len(TABLE), len(TABLE[0])), old.add_sheet("水稻")
    for row, line in enumerate(TABLE):
        book.active.append(line)
        for column, text in enumerate(line):
            table.cell(row, column).text = text
            sheet.write(row, column, text)
            page.drawString(20 + 90 * column, 500 - 10 * row, text)
    rows = "".join(f"<tr><td>{'<td>'.join(row)}" for row in TABLE)
    return {
        ".md": BOOK.encode(),
        ".csv": CSV.encode("gb18030"),
        ".json": json.dumps([dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]).encode(),
        ".html": f"<title>稻瘟病_植保网</title><h1>稻瘟病</h1><p>症状：有斑。<table>{rows}</table>".encode(),
        ".mht": b"Content-Type: text/html; charset=gbk\n\n" + f"<table>{rows}".encode("gbk"),
        ".docx": saved(word),
        ".xlsx": saved(book),
        ".xls": saved(old),
        ".pdf": page.getpdfdata(),
    }


ORIGINALS = originals()


def mutated(content, changes):
    """An archive is changed inside, since its checksums would stop anything else at the door."""
    if content.startswith(b"PK"):
        result = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(result, "w") as target:
            for name in source.namelist():
                is_body = name.endswith(("/document.xml", "/sheet1.xml"))
                target.writestr(name, mutated(source.read(name), changes) if is_body else source.read(name))
        return result.getvalue()
    for place, length, junk in changes:
        start = len(content) * place // 1000
        content = content[:start] + junk + content[start + (len(junk) if length is None else length) :]
    return content


def check(content, suffix):
    finder, found = SubjectFinder(load_extractor()), []
    with suppress(UnreadableFile):
        found = list(find_entries(read_items(content, suffix, {}), "水稻", finder))
    for entry in found:
        if isinstance(entry, Dropped):
            kept = list(entry)
        else:
            assert entry.subject.strip()
            facts = entry_facts(entry, [[] for _ in entry.passages], Counter())
            kept = [entry.subject, entry.crop, entry.title, entry.passages, facts]
        assert json.dumps(kept, ensure_ascii=False).encode()
    return found


@pytest.mark.parametrize("suffix", ORIGINALS)
@settings(max_examples=25)
@given(edits)
@example([])
def test_changed_files(suffix, changes):
    assert check(mutated(ORIGINALS[suffix], changes), suffix) or changes


@given(texts)
def test_any_prose(text):
    check(text.encode(), ".md")


@given(st.lists(st.sampled_from(TAGS * 2 + WORDS + MARKS), max_size=30).map("".join))
def test_any_page(text):
    check(text.encode(), ".html")


@given(values | tables)
@example([{"名称": "稻瘟病", "症状": "有斑。", "作物": "\ud800"}, "\ud800", {"名称": "\ud800"}])
def test_any_json(value):
    check(json.dumps(value).encode(), ".json")


@pytest.mark.parametrize("run", [" ", "\t", "　", "\n", " \n", "#", "*", "(", "[", "【", "1.", "\n1.叶瘟病"])
def test_a_long_run_does_not_stall_the_search_for_headings(run):
    """At this length, a cost that grew with its square would take minutes."""
    text = f"稻瘟病\n症状\n#{run * (20_000 // len(run))}叶片有斑。"
    assert check(text.encode(), ".md")[0].subject == "稻瘟病"
    row = {"名称": "稻瘟病", "正文": text}
    assert check(json.dumps(row).encode(), ".json")[0].subject == "稻瘟病"


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    """A graph's path, and its review workbook."""
    path, workbook = tmp_path_factory.mktemp("fuzz") / "graph", io.BytesIO()
    with Graph(str(path)) as graph:
        store(graph, manual("a.md", record("稻瘟病", "叶片有斑。", ("site", "叶片"), ("symptom", "有斑"))))
        write_workbook(select(graph, Wanted()).facts, workbook)
    return path, workbook.getvalue()


typing = st.sampled_from(
    ["正确", "修改", "错误", "症状", "稻瘟病", "a.md", layout.ID, "=1/0", "。", " ", 1.5, True, None]
)


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.sampled_from(["审核", "补充"]), st.integers(1, 3), st.integers(1, 12), typing)),
    st.just([]) | edits,
)
def test_a_changed_review_workbook_is_applied_or_leaves_the_graph_alone(review, entered, changes):
    original, content = review
    workbook = openpyxl.load_workbook(io.BytesIO(content))
    for sheet, row, column, value in entered:
        workbook[sheet].cell(row, column).value = value
    path = original.with_name("review.xlsx")
    path.write_bytes(mutated(saved(workbook), changes))
    with Graph(str(shutil.copy(original, original.with_name("copy")))) as graph:
        verdicts = Counter()
        with suppress(CropdocError):
            verdicts = apply_workbook(path, graph)
        assert bool(graph.corrections()) == bool(verdicts)
