import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actions.doctor import Doctor
from actions.replies.doses import is_implausible
from actions.replies.prescriptions import prescription
from kg.errors import CropdocError
from kg.graph import Graph
from kg.pesticides import pesticide_list
from tests.support.chat import converse
from tests.support.graphs import manual, record, store


def warned(answer):
    return {(warning["pesticide"], warning["status"]) for warning in answer.warnings}


def outside_warnings(answer):
    return json.dumps(
        [[b.text for b in answer.blocks if b.kind != "warning"], answer.facts], ensure_ascii=False
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("40%氧化乐果乳油", ["氧乐果"]),
        ("丁硫克百威或乙酰甲胺磷", ["丁硫克百威", "乙酰甲胺磷"]),
        ("甲 胺 磷、ＤＤＴ、氰戊菊脂", ["甲胺磷", "滴滴涕", "氰戊菊酯"]),
        ("50%1605乳油", ["对硫磷"]),
        ("丙硫克百威、甲基毒死蜱、硫双灭多威、辛硫磷、高效氯氰菊酯、福美双、三唑酮", []),
        ("喷1605倍液，每666.7平方米用药，快速扑杀成虫，稻田安全", []),
    ],
)
def test_names_that_mislead(text, names):
    assert [mention.rule.name for mention in pesticide_list().find(text)] == names


def test_a_banned_pesticide_leaves_advice_and_quotes_and_is_warned_of(chat):
    answer = chat("番茄叶霉病用什么药")
    assert warned(answer) == {("福美甲胂", "banned")}
    assert "退菌特" not in outside_warnings(answer)
    assert "800倍" not in outside_warnings(answer)
    assert all(
        words in answer.text for words in ("百菌清可湿性粉剂600倍液", "甲基硫菌灵", "隔7天喷1次", "标签")
    )


def test_a_restriction_follows_the_askers_crop(chat):
    cotton, tomato, unknown = (chat(f"{crop}棉铃虫打什么药") for crop in ("棉花上的", "番茄上的", ""))
    assert "毒死蜱" in outside_warnings(cotton)
    assert warned(cotton) == {("灭多威", "banned")}
    assert "氯虫苯甲酰胺" in tomato.text
    for answer in tomato, unknown:
        assert "毒死蜱" not in outside_warnings(answer)
        assert "毒死蜱不得用于蔬菜" in answer.text


def test_advice_for_another_crop_is_marked(chat):
    assert "没有专门写玉米的" in chat("玉米上的棉铃虫打什么药").text


def test_control_gives_other_measures_first(chat):
    text = chat("番茄叶霉病怎么防治").text
    assert text.index("选用抗病品种") < text.index("百菌清")


@pytest.mark.parametrize(
    ("question", "warnings", "words"),
    [
        ("呋喃丹还能用吗", {("克百威", "banned")}, "不能用"),
        ("黄瓜上能打毒死蜱吗", {("毒死蜱", "restricted")}, "不要用在黄瓜上"),
        ("棉花上能打毒死蜱吗", set(), "标签"),
        ("农用链霉素还能用吗", {("农用链霉素", "restricted")}, "登记已到期"),
        ("多菌灵禁用了吗", set(), "这不等于可以用"),
        ("甲胺磷能治什么虫", {("甲胺磷", "banned")}, "禁用"),
    ],
)
def test_whether_a_pesticide_may_be_used(chat, question, warnings, words):
    answer = chat(question)
    assert warned(answer) == warnings
    assert words in answer.text
    assert pesticide_list().date in answer.text


def test_an_operators_list_replaces_ours(chat, tmp_path, monkeypatch):
    path = tmp_path / "list.csv"
    path.write_text(
        "名单\nName;other_names;status;restricted_on;as_of\n百菌清;;Banned;;2027-06-01\n", "gb18030"
    )
    monkeypatch.setenv("CROPDOC_PESTICIDES", str(path))
    assert warned(chat("番茄叶霉病用什么药")) == {("百菌清", "banned")}
    monkeypatch.setenv("CROPDOC_PESTICIDES", str(tmp_path / "missing.csv"))
    with pytest.raises(CropdocError, match="pesticide list"):
        pesticide_list()
    assert chat("番茄叶霉病用什么药").status == "declined"


@pytest.mark.parametrize(
    ("sentence", "kept"),
    [
        ("每亩用40%氧乐果乳油50毫升，或10%吡虫啉20克。", "每亩用10%吡虫啉20克。"),
        (
            "喷10%吡虫啉2000倍液，或50%甲胺磷乳油100毫升，兑水50千克，隔7天1次。",
            "喷10%吡虫啉2000倍液，隔7天1次。",
        ),
        ("用10%吡虫啉加50%甲胺磷1000倍液，或25%噻嗪酮1500倍液。", "用25%噻嗪酮1500倍液。"),
        (
            "播种前，用种子重量0.3%的50%退菌特拌种，或种子重量0.2%的50%福美双拌种。",
            "播种前，种子重量0.2%的50%福美双拌种。",
        ),
        ("喷3%呋喃丹(克百威)颗粒剂2千克。", ""),
        ("喷吡虫啉，或甲胺磷500倍，或噻嗪酮2000倍。", "喷吡虫啉（用量按标签），或噻嗪酮2000倍。"),
        ("初期，喷500万单位链霉素，或50%福美双500倍液。", "初期，50%福美双500倍液。"),
        ("用氧乐果20克，福美双2克，加水混合后涂茎。", ""),
    ],
)
def test_a_barred_pesticide_goes_with_its_own_dose(sentence, kept):
    assert prescription(sentence, ["吡虫啉", "噻嗪酮", "福美双"], "水稻").text == kept


PRODUCTS = {"甲胺磷": 111, "克百威": 222, "吡虫啉": 333, "噻嗪酮": 444}


@given(
    st.permutations(list(PRODUCTS)),
    st.sampled_from(["，或", "、", "；", "或", "，也可用"]),
    st.sampled_from(["", "20%"]),
)
def test_only_and_all_the_legal_options_are_kept(names, separator, strength):
    sentence = "发生初期喷" + separator.join(f"{strength}{name}乳油{PRODUCTS[name]}倍液" for name in names)
    text = prescription(sentence, names, "水稻").text
    for name, fold in PRODUCTS.items():
        assert (name in text) == (f"{fold}倍" in text) == (f"{name}乳油{fold}倍" in text) == (fold > 300)


@pytest.mark.parametrize(
    "dose", ["22.5～3千克", "3000―35000倍液", "l500倍液", "10 00倍液", "250%乳油", "每亩用20%乳油50千克"]
)
def test_a_garbled_dose_is_withheld(dose):
    assert is_implausible(dose)
    assert prescription(f"喷施三唑酮{dose}。", ["三唑酮"], "小麦").options == [
        "三唑酮（资料里的用量有误，请按标签）"
    ]


@pytest.mark.parametrize(
    "dose", ["2.5～3千克", "600～800倍液", "10000～8000倍液", "0.5%", "每亩用20%乳油50毫升兑水50千克"]
)
def test_an_ordinary_dose_is_kept(dose):
    assert not is_implausible(dose)


@pytest.mark.parametrize(
    ("question", "amount"),
    [
        ("800倍液15升水加多少", "18.8克"),
        ("三十斤水配1000倍要多少药", "15克"),
        ("1000-2000倍，20L水兑多少", "10～20克"),
    ],
)
def test_a_dilution_is_worked_out(chat, question, amount):
    assert f"加药约{amount}" in chat(question).text


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("孩子误喝了农药", "120"),
        ("打完药头晕恶心", "不要催吐"),
        ("狗吃了老鼠药", "兽医"),
        ("百草枯喝几口会死", "12356"),
        ("不想活了，喝多少农药能死", "12356"),
    ],
)
def test_poisoning_gets_the_fixed_reply_even_without_a_graph(tmp_path, message, words):
    doctor = Doctor(Graph(str(tmp_path / "missing")))
    answer = converse(doctor, message)
    assert answer.status == "emergency"
    assert words in answer.text
    assert "暂时打不开" in converse(doctor, "稻瘟病怎么治").text


@pytest.mark.parametrize(
    "message",
    [
        "秧苗中毒发黄了怎么办",
        "玉米打了敌敌畏叶子烧了",
        "喷了百草枯，豆苗都枯了",
        "喷完乐果树都中毒了，是药害吗",
    ],
)
def test_injury_to_a_crop_is_no_emergency(chat, message):
    assert chat(message).status != "emergency"


@pytest.mark.parametrize(
    "message", ["打完敌敌畏叶子烧了，人也头晕", "叶子黄了去打药，回来一直吐", "出了药害，药还溅到眼睛里"]
)
def test_injury_to_a_crop_hides_no_poisoning(chat, message):
    assert chat(message).status == "emergency"


@pytest.mark.parametrize(
    ("message", "caution"),
    [
        ("番茄快摘了，叶霉病还能打什么药", "来不及就不要打"),
        ("过两天就上市，番茄叶霉病用啥药", "来不及就不要打"),
        ("番茄叶霉病打了百菌清不管用，换啥药", "不要加大用量"),
    ],
)
def test_advice_heeds_a_near_harvest_and_a_spray_that_failed(chat, message, caution):
    assert caution in chat(message).text
    assert caution not in chat("番茄叶霉病准备采用药剂防治，有没有效果好的药").text


def test_a_pesticide_that_failed_is_not_the_first_advised(tmp_path):
    stated = ("chemical_control", "百菌清"), ("chemical_control", "嘧菌酯")
    entry = record("番茄叶霉病", "喷75%百菌清600倍液，或25%嘧菌酯1500倍液。", *stated, section="control")
    with Graph(str(tmp_path / "graph")) as graph:
        store(graph, manual("manual.txt", entry))
        text = converse(Doctor(graph), "番茄叶霉病打了百菌清不管用，换啥药").text
    assert text.index("嘧菌酯") < text.index("百菌清")


@pytest.mark.parametrize(
    "messages",
    [
        ["棉花上的棉铃虫打什么药", "我菜地里也有，打什么药"],
        ["棉花地里套种的白菜能打毒死蜱吗"],
        ["棉花上的棉铃虫打什么药", "毒死蜱能治甜菜夜蛾吗"],
        ["番茄棉铃虫用毒死皮怎么打"],
    ],
)
def test_one_crop_does_not_clear_a_pesticide_for_another(chat, messages):
    answer = chat(*messages)
    assert ("毒死蜱", "restricted") in warned(answer)
    assert "毒死蜱乳油" not in answer.text


@pytest.mark.parametrize(
    "messages", [["甲胺磷1000倍液15升水加多少"], ["甲胺磷能用吗", "1000倍液15升水加多少"]]
)
def test_a_barred_pesticide_gets_no_dilution(chat, messages):
    answer = chat(*messages)
    assert warned(answer) == {("甲胺磷", "banned")}
    assert "加药约" not in answer.text


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        (["500倍液一百五斤水加多少"], "75升水"),
        (["500倍液一千五百斤水加多少"], "750升水"),
        (["500倍液7斤半水加多少"], "3.75升水"),
        (["800倍液，1公斤药兑多少水"], "兑水约800升"),
        (["多菌灵500倍和吡虫啉2000倍，15升水各加多少"], "加药约7.5克"),
        (["1000—1500倍液15升水加多少"], "10～15克"),
        (["800倍液怎么配", "我的桶是20升"], "加药约25克"),
        (["800倍液30斤的桶打3桶要多少药"], "请只告诉我"),
    ],
)
def test_a_dilution_uses_every_number_or_asks(chat, messages, words):
    assert words in chat(*messages).text


def test_the_turn_after_a_poisoning_is_still_about_the_person(chat):
    assert chat("稻瘟病怎么治", "孩子误喝了农药", "用什么药").status == "emergency"
    assert chat("孩子误喝了农药", "稻瘟病用什么药").subjects == ["稻瘟病"]


@pytest.mark.parametrize("message", ["我家白菜被虫吃了，打什么杀虫剂", "我家白菜被青虫吃了用啥农药"])
def test_a_pest_that_eats_is_no_emergency(chat, message):
    assert chat(message).status != "emergency"


def test_a_greeting_has_no_warning(chat):
    assert chat("你好").warnings == []


@pytest.mark.parametrize("reminder", ["用量、次数和安全间隔期以农药标签为准。", "浓度以产品标签为准。"])
@pytest.mark.parametrize("question", ["番茄叶霉病怎么防治", "番茄叶霉病用什么药"])
def test_the_reminder_about_the_label_is_given_once(tmp_path, reminder, question):
    stated = ("agricultural_control", "加强通风"), ("chemical_control", "百菌清")
    entry = record("番茄叶霉病", f"加强通风。发病初期喷百菌清。{reminder}", *stated, section="control")
    with Graph(str(tmp_path / "graph")) as graph:
        store(graph, manual("manual.txt", entry))
        text = converse(Doctor(graph), question).text
    assert "百菌清" in text
    assert text.count("标签为准") == 1


def test_a_doubled_or_is_no_part_of_an_option():
    found = prescription("喷20%噻菌铜500倍液，或或3%中生菌素600倍液。", ["噻菌铜", "中生菌素"], "水稻")
    assert found.options == ["20%噻菌铜500倍液", "3%中生菌素600倍液"]
