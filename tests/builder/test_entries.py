"""Finding entries, their subjects and their sections in prose."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg_builder.entries import find_entries
from kg_builder.items import Dropped, Prose, Row
from kg_builder.sections import split_sections
from kg_builder.subjects import SubjectFinder
from models.extractor import load_extractor

SIGNS, CAUSE, CURE = "叶片上出现褐色病斑。", "多雨时发病重。", "及时清除病叶。"


def entries(*items, file_name="manual"):
    items = [Prose(item) if isinstance(item, str) else item for item in items]
    return list(find_entries(items, file_name, SubjectFinder(load_extractor())))


def subjects(*items, **options):
    return [entry.subject for entry in entries(*items, **options)]


@pytest.mark.parametrize(
    "layout",
    [
        "## 症状\n{}\n## 发生规律\n{}\n## 防治方法\n{}",
        "[为害症状]{}[发生规律]{}[防治]{}",
        "【症状】{}\n【发病条件】{}\n【防治措施】{}",
        "一、危害症状{}二、发病规律{}三、防治方法{}",
        "一、番茄早疫病的症状{}二、番茄早疫病的发病原因{}三、番茄早疫病的防治技术{}",
        "症状：{}发病规律：{}防治方法：{}",
        "症状特点{}发病规律{}防治方法{}",
        "1.症状\n{}\n2.发生特点\n{}\n3.综合防治\n{}",
        "（一）症状识别\n{}\n（二）流行规律\n{}\n（三）防控要点\n{}",
    ],
)
def test_sections_are_found_in_any_heading_style(layout):
    [entry] = entries("番茄早疫病\n" + layout.format(SIGNS, CAUSE, CURE))
    assert entry.passages == [("symptoms", SIGNS), ("conditions", CAUSE), ("control", CURE)]


def test_a_heading_word_in_a_sentence_is_not_a_heading():
    text = "现将番茄早疫病的防治方法介绍如下。发病原因是多雨。做好番茄早疫病的防治工作很要紧。"
    assert split_sections(text) == [("intro", 0, len(text))]


@pytest.mark.parametrize("heading", ["2、特征和症状\n", "2、症状。"])
def test_numbered_headings_of_web_articles(heading):
    text = f"1、发生规律\n{CAUSE}\n{heading}{SIGNS}"
    assert [(name, text[start:end]) for name, start, end in split_sections(text)] == [
        ("conditions", CAUSE),
        ("symptoms", SIGNS),
    ]


@given(
    st.lists(
        st.sampled_from(["症状", "防治方法", "别名", "：", "\n", "一、", "【", "】", "叶片", "。", " ", "#"])
    ).map("".join)
)
def test_sections_are_ordered_pieces_of_the_text(text):
    bounds = [bound for _, start, end in split_sections(text) for bound in (start, end)]
    assert bounds == sorted(bounds)
    assert sum(text[start:end].count("叶片") for _, start, end in split_sections(text)) == text.count("叶片")


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        ("如何防治辣椒炭疽病？", "辣椒炭疽病"),
        ("辣椒炭疽病如何防治？", "辣椒炭疽病"),
        ("辣椒得了炭疽病怎么办？", "辣椒炭疽病"),
        ("辣椒叶上长斑是怎么回事？辣椒炭疽病的防治方法", "辣椒炭疽病"),
        ("辣椒炭疽病（黑点病）的识别与防治", "辣椒炭疽病"),
    ],
)
def test_a_title_gives_the_subject(title, subject):
    body = f"炭疽病是常见病害。{SIGNS}{CURE}"
    assert subjects(f"{title}\n{body}") == subjects(Prose(body, title)) == [subject]


def test_a_book_has_an_entry_for_each_heading_with_its_chapters_crop():
    entry = f"1.症状\n{SIGNS}\n图1-2 病叶\n2.防治方法\n{CURE}\n- 12 -\n病虫害防治手册"
    book = f"病虫害防治手册\n第一章 水稻病虫害\n一、恶苗病\n{entry}\n二、二化螟\n{entry}\n"
    book += f"第二章 小麦病害\n一、白粉病\n{entry}"
    found = entries(book)
    assert [(e.subject, e.crop) for e in found] == [
        ("水稻恶苗病", "水稻"),
        ("二化螟", "水稻"),
        ("小麦白粉病", "小麦"),
    ]
    assert all(e.passages == [("symptoms", SIGNS), ("control", CURE)] for e in found)


def test_sub_forms_stay_in_their_entry_and_disorders_get_their_own():
    text = f"# 水稻\n## 稻瘟病\n### 症状\n#### 叶瘟病\n{SIGNS}\n### 防治\n{CURE}\n## 僵苗\n### 症状\n{SIGNS}"
    assert subjects(text) == ["稻瘟病", "水稻僵苗"]


def test_an_article_on_several_problems_is_split():
    body = f"桃树病虫很多。1.褐腐病：{SIGNS}{CURE}2.炭疽病：{SIGNS}3.蚜虫：群集在嫩梢上。"
    assert subjects(Prose(body, "桃树常见病虫害有哪些？")) == ["桃褐腐病", "桃炭疽病", "蚜虫"]


def test_a_files_name_supplies_a_missing_crop_or_subject():
    assert subjects(Row("恶苗病", "", [("symptoms", SIGNS)]), file_name="水稻病害") == ["水稻恶苗病"]
    assert subjects(f"症状：{SIGNS}\n防治方法：{CURE}", file_name="黄瓜霜霉病") == ["黄瓜霜霉病"]


def test_ocr_spacing_changes_nothing():
    text = f"番茄早疫病\n症状：{SIGNS}\n防治方法：喷50%多菌灵500倍液。"
    assert entries("\n".join(map(" ".join, text.split("\n")))) == entries(text)


@pytest.mark.parametrize("title", ["明年化肥价格走势", "小菜蛾和菜青虫的区别"])
def test_an_article_without_one_subject_is_dropped_by_name(title):
    [dropped] = entries(Prose("下面为大家介绍。欢迎阅读。", title))
    assert isinstance(dropped, Dropped)
    assert dropped.what == title
