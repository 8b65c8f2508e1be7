"""A small file whose cells are merged or shared must not grow into gigabytes of text."""

import io
import zipfile

import pytest

from kg.errors import UnreadableFile
from kg_builder.readers import sheet_extent, text_limit
from tests.builder.test_formats import delimited, dumped, old_workbook, read, workbook
from tests.builder.test_formats_documents import saved, word_table

LONG, ROWS = "叶片有斑。" * 200, 20
TABLE = [["名称", "症状"], ["稻瘟病", LONG], *[["稻曲病", ""]] * (ROWS - 1)]


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def shared(cell):
    strings = f"<sst><si><t>短</t></si><si><r><t>{LONG}</t></r></si></sst>"
    return zipped({"xl/sharedStrings.xml": strings, "xl/worksheets/sheet1.xml": f"<row>{cell}</row>" * ROWS})


def repeated(value, text):
    row = f'<table:table-row table:number-rows-repeated="{ROWS // 2}">'
    cell = f'<table:table-cell table:number-columns-repeated="2" office:value-type="string"{value}>{text}'
    return zipped({"content.xml": f"<table:table>{row}{cell}</table:table-cell></table:table-row>"})


def merged_word(is_nested):
    document = word_table(TABLE)
    [table] = document.tables
    table.cell(1, 1).merge(table.cell(ROWS, 1))
    if is_nested:
        document.add_table(1, 1).cell(0, 0)._tc.append(table._tbl)
    return saved(document)


FILES = {
    "merged.xlsx": workbook(TABLE, lambda sheet: sheet.merge_cells(f"B2:B{ROWS + 1}")),
    "merged.xls": old_workbook(TABLE, lambda sheet: sheet.merged_ranges.append((3, ROWS + 2, 2, 2))),
    "shared.xls": old_workbook([TABLE[0], *[TABLE[1]] * ROWS]),
    "merged.docx": merged_word(is_nested=False),
    "nested.docx": merged_word(is_nested=True),
    "merged.html": (
        f"<table><tr><th>名称<th>症状<tr><td>稻瘟病<td rowspan={ROWS}>{LONG}{'<tr><td>稻曲病' * (ROWS - 1)}"
    ).encode(),
}
UNLOADED = {
    "shared string": shared('<c r="A1" t="s"><v>1</v></c>'),
    "with a prefix": shared("<x:c t='s' s='2'><x:v>1</x:v></x:c>"),
    "after a formula": shared('<c t="s"><f>B1</f><v>1</v></c>'),
    "repeated cell": repeated("", f"<text:p>{LONG}</text:p>"),
    "in an attribute": repeated(f' office:string-value="{LONG}"', ""),
    "spaces": repeated("", f'<text:p><text:s text:c="{len(LONG)}"/></text:p>'),
}


def limit_to(monkeypatch, cells):
    monkeypatch.setattr(text_limit, "MAX_CHARACTERS", cells * len(LONG))


@pytest.mark.parametrize("name", FILES)
def test_a_cell_counts_in_each_of_its_rows(name, monkeypatch):
    suffix = name[name.index(".") :]
    assert str(read(FILES[name], suffix)).count(LONG) == ROWS
    limit_to(monkeypatch, ROWS - 1)
    with pytest.raises(UnreadableFile, match="more than 19,000 characters"):
        read(FILES[name], suffix)


@pytest.mark.parametrize("name", UNLOADED)
def test_a_workbook_is_measured_before_it_is_loaded(name, monkeypatch):
    limit_to(monkeypatch, ROWS + 1)
    sheet_extent.check_sheets(UNLOADED[name])
    limit_to(monkeypatch, ROWS - 1)
    with pytest.raises(UnreadableFile, match="repeated cell"):
        sheet_extent.check_sheets(UNLOADED[name])


@pytest.mark.parametrize("cell", ['<c t="s"><v>0</v></c>', '<c t="s"/>', '<c t="n"><v>1</v></c>'])
def test_a_long_string_counts_only_where_it_is_used(cell, monkeypatch):
    limit_to(monkeypatch, 1)
    assert sheet_extent.check_sheets(shared(cell)) is None


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (delimited([["作物", "名称", "症状"], [LONG, "甲病", "斑"], *[["", "乙病", "斑"]] * ROWS]), ".csv"),
        (delimited([["名称", "症状", f"寄主{LONG}"], *[["乙病", "斑", "有，有"]] * ROWS]), ".csv"),
        (dumped({"作物": LONG, "病害": [{"名称": "乙病", "症状": "斑"}] * ROWS}), ".json"),
    ],
    ids=["crop above", "heading", "crop around"],
)
def test_a_long_crop_or_heading_is_not_copied_into_every_row(content, suffix):
    assert len(str(read(content, suffix)[-1])) < len(LONG) / 2
