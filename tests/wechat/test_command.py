import socket

import pytest

from bot.channels.wechat.chat import NO_PHOTOS, NO_VOICE
from tests.support.processes import cropdoc
from tests.wechat.client import WECHAT, WECOM


def assert_explained(done, cause):
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("mode", ["plain", "compatible", "safe"])
def test_it_holds_a_conversation_in_each_mode(wechat_server, mode):
    messages = "/subscribe", "/photo", "/voice", "稻瘟病怎么防治", "/voice 有什么症状"
    done = cropdoc("wechat", "--url", wechat_server, *messages, **WECHAT, CROPDOC_WECHAT_MODE=mode)
    assert done.returncode == 0 and f"{mode} mode" in done.stderr
    assert all(part in done.stdout for part in ("欢迎", NO_PHOTOS, NO_VOICE, "梭形"))


def test_it_plays_wecom_from_standard_input_without_rasa(wechat_server):
    words = "wechat", "--wecom", "--url", f"{wechat_server}/webhooks/wecom/webhook"
    done = cropdoc(*words, stdin="稻瘟病有什么症状\n\n", **WECOM, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and "梭形" in done.stdout
    assert "cryptography" in done.stderr and " rasa." not in done.stderr


def test_it_names_what_is_wrong(wechat_server):
    def play(url, **changed):
        return cropdoc("wechat", "--url", url, "你好", **(WECHAT | changed))

    assert_explained(cropdoc("wechat", "--url", wechat_server), "CROPDOC_WECHAT_")
    assert_explained(play(wechat_server, CROPDOC_WECHAT_TOKEN="wrong"), "Token")
    assert_explained(play(wechat_server, CROPDOC_WECHAT_APP_ID="wx2"), "AppID")
    assert_explained(play(f"{wechat_server}/wechat"), "Check the address")
    assert_explained(play(f"{wechat_server}/health"), "did not return the echo")
    assert_explained(play(wechat_server.removeprefix("http://")), "is not an address")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        assert_explained(play(f"http://127.0.0.1:{not_listening.getsockname()[1]}"), "Cannot reach")
