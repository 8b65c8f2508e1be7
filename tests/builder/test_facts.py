"""From files to facts, with the shipped models."""

import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.graph import Graph
from kg.records import Fact, Passage, Source
from kg_builder.build import BuildOptions, build
from kg_builder.extraction import _written_for
from kg_builder.facts import _passage_facts
from kg_builder.merging import Naming, entry_names
from models.spans import Span
from tests.support.processes import SAMPLES, cropdoc, json_lines


@pytest.fixture(scope="module")
def exported(sample_graph):
    return json_lines(cropdoc("export", "--graph", sample_graph).stdout)


def facts_of(text, tmp_path):
    (tmp_path / "manual.txt").write_text(text, "utf-8")
    with Graph(str(tmp_path / "graph")) as graph:
        build([tmp_path / "manual.txt"], graph, BuildOptions())
        [document] = graph.read_documents(graph.documents())
    return {(fact.relation, fact.object) for record in document.records for fact in record.facts}


@pytest.mark.parametrize(
    ("relation", "words"),
    [
        ("alias", "黑毛病"),
        ("host", "番茄"),
        ("site", "果实"),
        ("symptom", "灰紫色绒状霉层"),
        ("causes", "减产20%～30%"),
        ("pathogen", "Fulvia fulva"),
        ("region", "华北"),
        ("environmental_factor", "相对湿度90%以上"),
        ("cultivation_factor", "种植过密"),
        ("agricultural_control", "与非茄科作物轮作3年"),
        ("chemical_control", "百菌清"),
    ],
)
def test_each_relation_is_extracted(exported, relation, words):
    objects = [f["object"] for f in exported if (f["subject"], f["relation"]) == ("番茄叶霉病", relation)]
    assert any(words in written for written in objects)


def test_every_fact_has_its_document_and_a_quote_from_it(exported):
    for fact in exported:
        source = fact["source"]
        assert source["quote"] in (SAMPLES.parent / source["document"]).read_text("utf-8")
        assert fact["object"] in source["quote"]
        assert 0 < fact["confidence"] <= 1


def test_facts_keep_their_part_crop_and_standard_name(exported):
    [spot] = [f for f in exported if "黑色圆形斑块" in f["object"]]
    assert spot["part"] == "果实"
    advice = {(f["object"], f["crop"]) for f in exported if f["subject"] == "棉铃虫"}
    assert {("阿维菌素", "棉花"), ("氯虫苯甲酰胺", "番茄")} <= advice
    assert [f["standard"] for f in exported if f["object"] == "氧化乐果"] == ["氧乐果"]


def test_what_the_text_denies_or_says_of_others_is_no_fact(tmp_path):
    facts = facts_of(
        "番茄白粉病\n症状：为害叶片，不为害果实。\n鉴别：番茄灰霉病在茎上长出灰色霉层。\n"
        "防治方法：保护瓢虫等天敌。与水稻轮作。喷洒三唑酮，禁止使用甲胺磷。",
        tmp_path,
    )
    assert {("site", "叶片"), ("similar", "番茄灰霉病"), ("chemical_control", "三唑酮")} <= facts
    assert not {"果实", "茎", "水稻", "瓢虫", "甲胺磷"} & {written for _, written in facts}
    assert not any("灰色霉层" in written for _, written in facts)


@given(
    st.lists(st.integers(1, 4000), min_size=2, max_size=30),
    st.sampled_from(["，", "、", "，或", "或"]),
    st.data(),
)
def test_a_quote_from_a_long_sentence_holds_only_whole_doses(doses, separator, data):
    options = [f"50%多菌灵可湿性粉剂{dose}倍液" for dose in doses]
    text = separator.join(options)
    start = data.draw(st.sampled_from([found.start() for found in re.finditer("多菌灵", text)]))
    span = Span(start, start + 3, "Pesticide", relation="chemical_control")
    [fact] = _passage_facts(text, 0, [span])
    assert set(re.findall("[^，、或]+", fact.quote)) <= set(options)
    assert "多菌灵" in fact.quote in text and len(fact.quote) < 250


def test_a_pests_record_is_for_the_crop_whose_damage_it_describes():
    passages = [
        Passage("symptoms", "玉米螟钻蛀棉花的嫩头。"),
        Passage("control", "处理玉米秆。玉米心叶期撒颗粒剂。"),
    ]
    hosts = [Fact("host", crop, crop, "", 1.0) for crop in ("玉米", "棉花")]
    entry = SimpleNamespace(subject="亚洲玉米螟", crop="", passages=passages)
    assert _written_for(entry, "Pest", hosts) == "棉花"


def test_a_trait_keeps_its_life_stage(exported):
    traits = [f for f in exported if (f["subject"], f["relation"]) == ("甜菜夜蛾", "morphology")]
    assert [f["part"] for words in ("灰褐色", "黄白色纵带") for f in traits if words in f["object"]] == [
        "成虫",
        "幼虫",
    ]


def test_baits_and_suppressing_weather_are_no_facts(tmp_path):
    text = "小地老虎\n为害玉米。\n发生规律：持续高温时虫量下降。\n防治方法：用泡桐叶或莴苣叶诱杀幼虫。"
    facts = facts_of(text, tmp_path)
    assert {written for relation, written in facts if relation == "host" or "factor" in relation} == {"玉米"}


def test_a_measure_keeps_its_negation(tmp_path):
    facts = facts_of(
        "西瓜化瓜\n症状：幼瓜变黄脱落。\n防治方法：花期应尽量避免过多地浇水，以免杀死蜜蜂。", tmp_path
    )
    assert all("避免" in written for relation, written in facts if relation == "agricultural_control")
    assert ("symptom", "幼瓜变黄脱落") in facts


def naming(document, subject, aliases=(), pathogens=()):
    source = Source(f"{document}/0", subject, subject, "Disease", "", document, "", False)
    return Naming(source, list(aliases), list(pathogens))


@pytest.mark.parametrize(
    ("namings", "entries"),
    [
        ([naming("a", "番茄叶霉病"), naming("b", "西红柿叶霉病")], ["番茄叶霉病"]),
        ([naming("a", "番茄叶霉病", ["黑毛病"]), naming("b", "番茄黑毛病")], ["番茄叶霉病"]),
        ([naming("a", "番茄叶霉病", ["黑毛病"]), naming("a", "番茄黑毛病")], ["番茄叶霉病", "番茄黑毛病"]),
        ([naming("a", "番茄叶霉病", ["黑毛病"]), naming("b", "黄瓜黑毛病")], ["番茄叶霉病", "黄瓜黑毛病"]),
        (
            [naming("a", "桃疮痂病", ["黑点病"]), naming("b", "桃炭疽病", ["黑点病"])],
            ["桃炭疽病", "桃疮痂病"],
        ),
        (
            [naming("a", "桃疮痂病", ["黑点病"], ["枝孢"]), naming("b", "桃黑点病", [], ["链格孢"])],
            ["桃疮痂病", "桃黑点病"],
        ),
    ],
)
def test_names_merge_only_on_clear_evidence_and_in_any_order(namings, entries):
    assert sorted(set(entry_names(namings).values())) == entries
    assert entry_names(namings[::-1]) == entry_names(namings)
