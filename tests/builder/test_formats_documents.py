"""Word, PDF and saved web pages give the entries of the same text in Markdown or CSV."""

import csv
import io
import zlib
from email.message import EmailMessage

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Table

from kg.errors import UnreadableFile
from kg_builder.entries import find_entries
from kg_builder.items import Prose, Row
from kg_builder.readers import pdf_limits, read_items
from kg_builder.subjects import SubjectFinder
from models.extractor import SHIPPED, load_extractor
from tests.support.processes import SAMPLES

# The PDF font below has no middle dot.
BOOK = (SAMPLES / "vegetables.md").read_text("utf-8").replace("·", "")
LINES = [(len(line) - len(line.lstrip("#")), line.lstrip("# ")) for line in BOOK.split("\n") if line]
CSV = (SAMPLES / "field_crops.csv").read_text("utf-8")
TABLE = list(csv.reader(io.StringIO(CSV)))
ARTICLE = "".join(f"<h{n}>{text}</h{n}>" if n else f"<p><span>{text}</span></p>\n" for n, text in LINES)
FONT = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(FONT))


def read(content, suffix):
    return read_items(content if isinstance(content, bytes) else content.encode(), suffix, {})


@pytest.fixture(scope="module")
def entries():
    finder = SubjectFinder(load_extractor(SHIPPED))

    def found(content, suffix):
        # A printed page does not show whether a line broke at a space or at the end of a paragraph.
        return [
            (entry.subject, [(section, "".join(text.split())) for section, text in entry.passages])
            for entry in find_entries(read(content, suffix), "file", finder)
        ]

    assert len(found(BOOK, ".md")) == BOOK.count("\n## ")
    return found


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def word_table(rows):
    document = docx.Document()
    document.add_heading("一览表")
    table = document.add_table(0, len(rows[0]))
    for row in rows:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    return document


@pytest.mark.parametrize("suffix", [".docx", ".doc", ".xlsx"])
def test_word_headings_come_from_styles_and_their_bases(suffix):
    document = docx.Document()
    document.styles.add_style("条目", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Heading 2"]
    document.sections[0].header.paragraphs[0].text = "培训材料"
    for level, text in LINES:
        document.add_paragraph(text, ["Normal", "Title", "条目", "Heading 3"][level])
    document.add_paragraph("病叶", "Caption")
    assert read(saved(document), suffix) == [Prose(BOOK.replace("\n\n", "\n").strip())]


def test_word_is_read_with_its_changes_accepted():
    document = docx.Document()
    paragraph = document.add_paragraph("喷")
    for tag, text in ("w:del", "甲胺磷"), ("w:ins", "百菌清"):
        change = OxmlElement(tag)
        change.append(paragraph.add_run(text)._r)
        paragraph._p.append(change)
    paragraph.add_run("或对硫磷").font.strike = True
    assert read(saved(document), ".docx") == [Prose("喷百菌清")]


def test_word_tables():
    assert read(saved(word_table(TABLE)), ".docx") == read(CSV, ".csv")
    merged = word_table([["名称", "防治"], ["立枯病", "轮作"], ["猝倒病", ""]])
    merged.tables[0].cell(1, 1).merge(merged.tables[0].cell(2, 1))
    assert [row.cells for row in read(saved(merged), ".docx")] == [[("control", "轮作")]] * 2


@pytest.mark.parametrize(
    ("rows", "item"),
    [
        (
            "名称,稻瘟病,别名,稻热病 症状,有斑,,",
            Row("稻瘟病", "", [("alias", "稻热病"), ("symptoms", "有斑")]),
        ),
        ("项目,内容 症状,有斑 防治,轮作", Prose("# 一览表\n症状：有斑\n防治：轮作")),
        ("名称,简介 百菌清,杀菌剂", Prose("# 一览表\n名称 简介\n百菌清 杀菌剂")),
    ],
    ids=["form", "sections", "pesticides"],
)
def test_other_kinds_of_table(rows, item):
    assert read(saved(word_table([row.split(",") for row in rows.split()])), ".docx") == [item]


def test_a_table_of_entries_with_an_unknown_name_column_says_so():
    [dropped] = read(saved(word_table([["对象", *TABLE[0][1:]], *TABLE[1:]])), ".docx")
    assert "--column" in dropped.reason


def paragraph(text, size=10, indent=0):
    style = ParagraphStyle("", fontName=FONT, fontSize=size, leading=1.5 * size, firstLineIndent=indent)
    style.wordWrap = "CJK"
    return Paragraph(text, style)


def printed(story, columns=1, width=300, **options):
    def decorate(canvas, document):
        canvas.setFont(FONT, 9)
        canvas.drawString(30, 305, "县植保站培训材料")
        canvas.drawString(140, 12, f"- {document.page} -")
        canvas.saveState()
        canvas.rotate(30)
        canvas.drawString(150, 60, "内部资料")
        canvas.restoreState()

    frames = [Frame(20 + i * width, 30, width - 20, 260) for i in range(columns)]
    content = io.BytesIO()
    template = PageTemplate(frames=frames, onPage=decorate)
    BaseDocTemplate(content, pagesize=(20 + columns * width, 320), pageTemplates=[template], **options).build(
        story
    )
    return content.getvalue()


@pytest.mark.parametrize(("columns", "width", "sizes"), [(1, 330, [10, 18, 14, 12]), (2, 200, [10] * 4)])
def test_pdf_lines_are_rejoined_without_running_heads(columns, width, sizes, entries):
    content = printed([paragraph(text, sizes[n], 0 if n else 20) for n, text in LINES], columns, width)
    assert entries(content, ".pdf") == entries(BOOK, ".md")
    [prose] = read(content, ".pdf")
    assert all(line.endswith("。") for line in prose.text.split("\n") if "，" in line)
    assert ("\n## 番茄晚疫病\n" in prose.text) == (sizes[2] > sizes[0])


def test_a_pdf_table_runs_over_pages():
    cells = [[paragraph(cell) for cell in row] for row in TABLE]
    table = Table(cells, [85] * 6, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")], repeatRows=1)
    assert read(printed([table], width=560), ".pdf") == read(CSV, ".csv")


@pytest.mark.parametrize(
    ("style", "repeated"),
    [
        ([("VALIGN", (0, 0), (-1, -1), "TOP")], 1),
        ([("VALIGN", (0, 0), (-1, -1), "MIDDLE"), ("ALIGN", (0, 0), (-1, 0), "CENTER")], 0),
        ([("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"), ("LINEBELOW", (0, -1), (-1, -1), 1, "black")], 1),
    ],
    ids=["no rules", "centred, with one header", "three rules"],
)
def test_a_pdf_table_needs_no_rules(style, repeated):
    header, *body = TABLE
    cells = [header, *([paragraph(cell) for cell in row] for row in body)]
    table = Table(cells, [85] * 6, style=[("FONT", (0, 0), (-1, 0), FONT), *style], repeatRows=repeated)
    before, after = "下表列出常见的病虫害。", "表中的药剂，都要按照标签上的用量和安全间隔期使用。"
    content = printed([paragraph(before), table, paragraph("说明"), paragraph(after)], width=560)
    assert read(content, ".pdf") == [Prose(f"{before}\n说明\n{after}"), *read(CSV, ".csv")]


def typed(*lines):
    """A page drawn a line at a time, as OCR does, with a column wherever a line has a bar."""
    canvas = Canvas(io.BytesIO())
    canvas.setFont(FONT, 10)
    for row, line in enumerate(lines):
        for column, text in enumerate(line.split("|")):
            canvas.drawString(40 + 100 * column, 600 - 14 * row, text)
    return canvas.getpdfdata()


def test_a_pdf_table_drawn_line_by_line_keeps_its_cells_whole():
    content = typed("序号|名称|症状", "1|稻瘟病|叶片上病斑梭形，", "||中央灰白色。", "2|纹枯病|叶鞘有云纹。")
    assert read(content, ".pdf") == [
        Row("稻瘟病", "", [("symptoms", "叶片上病斑梭形，中央灰白色。")]),
        Row("纹枯病", "", [("symptoms", "叶鞘有云纹。")]),
    ]


def test_words_far_apart_over_prose_are_no_table():
    sentence = "稻瘟病主要为害叶片，叶片上病斑梭形，中央灰白色。"
    assert read(typed("病害|防治", sentence), ".pdf") == [Prose(f"病害 防治\n{sentence}")]


def drawing(stream, filters):
    return (
        b"%%PDF-1.4\n1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj\n"
        b"2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj\n"
        b"3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>> endobj\n"
        b"4 0 obj <</Length %d/Filter[%s]>>\nstream\n%s\nendstream\nendobj\ntrailer <</Root 1 0 R>>\n"
    ) % (len(stream), filters, stream)


@pytest.mark.parametrize(
    ("stream", "filters", "cause"),
    [
        (
            zlib.compress(zlib.compress(bytes(2 << 20))),
            b"/FlateDecode/FlateDecode",
            "unpacks to more than 1 MB",
        ),
        (b"\x81 " * 9000, b"/RunLengthDecode", "unpacks to more than 1 MB"),
        (zlib.compress(b"0 0 m 1 1 l S " * 200), b"/FlateDecode", "more than 100 characters and lines"),
    ],
    ids=["deflated twice", "run length", "drawing"],
)
def test_a_pdf_that_unpacks_or_draws_too_much_is_refused(monkeypatch, stream, filters, cause):
    monkeypatch.setattr(pdf_limits, "MAX_UNPACKED_BYTES", 1 << 20)
    monkeypatch.setattr(pdf_limits, "MAX_MARKS", 100)
    with pytest.raises(UnreadableFile, match=cause):
        read(drawing(stream, filters), ".pdf")


def test_a_character_that_the_font_does_not_name_leaves_a_mark():
    canvas = Canvas(io.BytesIO(), pageCompression=0)
    canvas.setFont("Helvetica", 5)
    canvas.drawString(20, 400, "Bacillus 1X00")
    content = canvas.getpdfdata().replace(b"1X00", b"1\x0100")
    assert read(content, ".pdf") == [Prose("Bacillus 1□00")]


def scan(*texts):
    canvas = Canvas(io.BytesIO())
    for text in texts:
        canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 500, 800)
        canvas.setFont(FONT, 6)
        canvas.drawString(20, 400, text)
        canvas.showPage()
    return canvas.getpdfdata()


def test_pages_without_text_are_reported():
    text = "稻瘟病主要为害叶片，叶片上病斑梭形，中央灰白色。"
    prose, dropped = read(scan(text, ""), ".pdf")
    assert (prose.text, dropped.what) == (text, "page 2")


PAGE = f"""<!DOCTYPE html><html><head><meta charset="CHARSET"><title>蔬菜病虫害_植保网</title>
<script>var a = "稻瘟病。"</script></head><body class="has-sidebar"><div><h1>植保网</h1></div>
<ul><li><a href="/a">水稻纹枯病</a></li><li><a href="/b">小麦锈病</a></li></ul>
<table><tr><td><a href="/">首页</a><br><a href="/c">稻飞虱</a></td>
<td><div class="main with-sidebar">{ARTICLE}<p>责任编辑：植保站</p><p>下一篇：<a href="/d">稻曲病</a></p>
</div><div class="comment-list"><p>我家用的是甲胺磷。</p></div></td></tr></table>
<p style="display: none">请先登录。</p><p>版权所有 植保网</p></body></html>"""


@pytest.mark.parametrize(
    ("declared", "encoding"), [("utf-8", "utf-8"), ("gb2312", "gbk"), ("", "gbk"), ("gbk", "utf-16")]
)
def test_a_page_gives_its_article_alone(declared, encoding):
    content = PAGE.replace("CHARSET", declared).encode(encoding)
    assert read(content, ".html") == [Prose(BOOK.replace("\n\n", "\n").strip())]


@pytest.mark.parametrize("tag", ["article", "main", "section", "div"])
def test_a_page_may_leave_out_its_head_and_body_tags(tag):
    page = f"<!doctype html><meta charset=utf-8><title>植保网</title><{tag}>{ARTICLE}</{tag}>"
    assert read(page, ".html") == read(PAGE.replace("CHARSET", "utf-8"), ".html")


def test_a_page_in_another_declared_charset_takes_its_title():
    page = '<meta charset="big5"><title>農業網 - 稻熱病</title><p>葉片\n  有斑。<br>穗變褐。</p>'
    assert read(page.encode("big5"), ".htm") == [Prose("稻熱病\n葉片有斑。\n穗變褐。")]


@pytest.mark.parametrize(
    ("title", "above"), [("培训 >> 实用技术", ""), ("番茄日灼怎么办  某县农业农村局", "<p>今天是星期一</p>")]
)
def test_a_page_starts_at_its_own_headline(title, above):
    page = f"<title>{title}</title>{above}<p class=title>番茄日灼怎么办<p>果面发白。"
    assert read(page, ".html") == [Prose("番茄日灼怎么办\n果面发白。")]


def test_a_page_saved_as_one_file(entries):
    message = EmailMessage()
    message.set_content(ARTICLE, subtype="html", charset="gb18030", cte="quoted-printable")
    message.make_related()
    assert entries(message.as_bytes(), ".mhtml") == entries(BOOK, ".md")


@pytest.mark.parametrize("suffix", [".html", ".xls"])
def test_html_tables(suffix):
    rows = "".join(f"<tr><td><a href='/'>{name}</a><td>{'<td>'.join(rest)}" for name, *rest in TABLE)
    assert read(f"<table>{rows}</table>", suffix) == read(CSV, ".csv")
    merged = "<table><tr><th>名称<th>防治<tr><td>立枯病<td rowspan=2>轮作<tr><td>猝倒病</table>"
    assert [row.cells for row in read(merged, suffix)] == [[("control", "轮作")]] * 2


REFUSED = {
    "scan.pdf": (scan("", "扫描"), "no text layer"),
    "poor scan.pdf": (scan("叶片 " + " ".join(f"AR{letter}E 病" for letter in "BCDFGHJKLMNP")), "garbled"),
    "locked.pdf": (printed([paragraph("稻瘟病")], encrypt="secret"), "password"),
    "cut.pdf": (scan("")[:300], "damaged"),
    "blank.docx": (saved(docx.Document()), "no text"),
    "cut.docx": (saved(docx.Document())[:3000], "damaged"),
    "links.html": ("<ul><li><a href='/'>稻瘟病</a></ul>", "no article"),
    "deep.html": ("<p>有斑。</p>" + "<div>" * 5000 + "有霉。", "nested"),
    "wrong charset.html": (PAGE.replace("CHARSET", "utf-8").encode("gbk"), "as it declares"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(name):
    content, cause = REFUSED[name]
    with pytest.raises(UnreadableFile, match=cause):
        read(content, name[name.index(".") :])
