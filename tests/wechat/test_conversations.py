"""wechatpy talks to `cropdoc serve`."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actions.replies.safety import FOLLOW_THE_LABEL
from bot.channels.wechat.chat import NO_PHOTOS, NO_VOICE, ONLY_TEXT
from bot.channels.wechat.paging import NEXT_PAGE
from bot.question_log import log_path, read_turns
from tests.wechat.client import MODES, Client


@pytest.fixture(params=MODES)
def client(request, wechat_server):
    return Client(request.param, wechat_server)


def test_verification_returns_the_echo_only_when_signed(client):
    query, echo = client.signed(), "5837397520665436492"
    if client.mode == "wecom":
        query, echo = client.encrypted(echo, query)
    assert client.request(query | {"echostr": echo}) == (200, b"5837397520665436492")
    assert client.request(query | {"echostr": echo, "nonce": "1"})[0] == 403
    assert client.request({"echostr": echo})[0] == 403


def test_a_conversation_with_numbered_choices(client):
    assert "欢迎" in client.send("event", Event="subscribe")
    choices = client.say("白粉病有什么症状")
    assert "1." in choices and "黄瓜" in choices and "番茄" in choices
    assert "白粉病" in client.say("1")
    advice = client.say("番茄叶霉病用什么药")
    assert "百菌清" in advice and "⚠" in advice and FOLLOW_THE_LABEL in advice
    assert "退菌特可湿性粉剂" not in advice


def test_retries_get_the_first_reply_and_take_one_turn(client, wechat_server):
    client.say("番茄叶霉病有什么症状")
    choice, before = client.message("text", Content="1"), len(list(read_turns(log_path())))
    with ThreadPoolExecutor(3) as pool:
        replies = {*pool.map(client.deliver, [choice] * 3), client.deliver(choice)}
    assert len(list(read_turns(log_path()))) == before + 1
    unhurried = Client(client.mode, wechat_server)
    _, second, third = map(unhurried.say, ["番茄叶霉病有什么症状", "1", "1"])
    assert replies == {second} and client.say("1") == third != second


def test_forged_and_stale_messages_are_refused_and_leave_no_trace(client):
    message = client.message("text", Content="稻瘟病有什么症状")
    query, body = client.wrapped(message.replace("稻瘟病", "褐飞虱"))
    name = "signature" if client.mode == "plain" else "msg_signature"
    for forged in "0" * 40, "", "签名":
        assert client.request(query | {name: forged}, body)[0] == 403
    for age in 600, -600:
        assert client.request(*client.wrapped(message, age))[0] == 403
    assert "稻瘟病" in client.deliver(message)


@pytest.mark.parametrize("noise", ["\x00\x08\x14\x1b\uffff", "]]>", "]]></Content><a>&amp;", "🌾"])
def test_awkward_characters_are_only_text(client, noise):
    assert "梭形" in client.say(f"{noise}稻瘟病有什么症状{noise}")


def test_a_photo_gets_an_honest_reply_and_the_first_question(client, wechat_server):
    question = Client(client.mode, wechat_server).say("帮我看看是什么病")
    assert client.send("image", MediaId="m") == f"{NO_PHOTOS}\n{question}"


def test_other_kinds_of_message(client):
    assert "梭形" in client.send("voice", Recognition="稻瘟病有什么症状。")
    assert client.send("voice", Recognition="") == client.send("voice") == NO_VOICE
    assert client.send("location", Label="村口") == ONLY_TEXT
    assert client.say("【收到不支持的消息类型，暂无法显示】") == ONLY_TEXT
    assert "梭形" in client.send("event", Event="CLICK", EventKey="稻瘟病有什么症状")
    assert client.send("event", Event="unsubscribe") is None
    assert client.say("")


def test_users_and_channels_have_their_own_conversations(wechat_server):
    first, second, member = (Client(mode, wechat_server) for mode in ("safe", "safe", "wecom"))
    member.user = first.user
    first.say("稻瘟病有什么症状")
    assert "稻瘟病" not in second.say("怎么防治") + member.say("怎么防治")
    first.say(NEXT_PAGE)
    assert "稻瘟病" in first.say("怎么防治")


def test_a_body_that_is_no_message_is_a_bad_request(client):
    for body in "{}", "<xml>", "<xml/>", '<!DOCTYPE xml [<!ENTITY a "b">]>' + client.message("text"):
        assert client.request(*client.wrapped(body))[0] == 400


def test_the_log_holds_no_user_id(client):
    client.say("稻瘟病怎么防治 电话13800138000")
    stored = b"".join(path.read_bytes() for path in log_path().parent.glob(log_path().name + "*"))
    assert "稻瘟病怎么防治 电话***".encode() in stored
    assert client.user.encode() not in stored and b"13800138000" not in stored


@pytest.mark.parametrize("mode", ["plain", "wecom"])
def test_the_channel_is_off_without_secrets(server, mode):
    client = Client(mode, server)
    assert client.request(*client.wrapped(client.message("text", Content="你好")))[0] == 404


@given(
    st.sampled_from(MODES),
    st.sampled_from(["text", "voice", "event", "image", ""]),
    st.dictionaries(
        st.sampled_from(["Content", "Recognition", "Event", "EventKey", "CreateTime"]), st.text()
    ),
    st.integers(0, 400),
    st.binary(max_size=3),
)
def test_any_delivery_is_answered_or_refused(wechat_server, mode, kind, fields, place, noise):
    client = Client(mode, wechat_server)
    query, body = client.wrapped(client.message(kind, **fields))
    assert client.request(query, body[:place] + noise + body[place:])[0] in (200, 400, 403)
    assert client.request(dict.fromkeys([*query, "echostr"], noise))[0] == 403
