"""The server's side of the pages, over HTTP."""

from concurrent.futures import ThreadPoolExecutor
from urllib.request import urlopen

import pytest

from bot.channels.web.origins import parse_origins
from kg.errors import CropdocError
from tests.support import chat
from tests.support.processes import request


def call(station, name, body=None, **headers):
    return chat.call(f"{station}/web/chat/{name}", body, headers)


def new_session(station):
    return call(station, "session", {})[1]["session"]


def ask(station, session, turn, text):
    return call(station, "ask", {"session": session, "turn": turn, "text": text})


def test_only_issued_sessions_are_heard(station):
    session, other = new_session(station), new_session(station)
    crossed = f"{session.split('.')[0]}.{other.split('.')[1]}"
    for made_up in "", "default", session[:-1], crossed, "番茄\ud800":
        assert ask(station, made_up, "1", "你好")[0] == 401


def test_sessions_keep_their_own_subjects(station):
    subjects = {new_session(station): name for name in ("番茄叶霉病", "番茄晚疫病")}
    for session, name in subjects.items():
        ask(station, session, "1", f"{name}有什么症状")
    for session, name in subjects.items():
        assert ask(station, session, "2", "怎么防治")[1]["subjects"] == [name]


def test_a_repeated_turn_is_answered_once(station):
    session = new_session(station)
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda turn: ask(station, session, turn, "番茄叶霉病")[1], "1112"))
    assert replies[0] == replies[1] == replies[2]
    assert replies[3]["id"] != replies[0]["id"]


@pytest.mark.parametrize("text", ["", "/restart", "\x00\ud800", "长" * 5000], ids=range(4))
def test_any_text_gets_an_answer(station, text):
    status, answer = ask(station, new_session(station), "1", text)
    assert status == 200 and answer["blocks"]


@pytest.mark.parametrize("body", [b"{", b"\xff", [], {"session": 1}, {"answer": "x", "helpful": "yes"}])
@pytest.mark.parametrize("name", ["ask", "rate"])
def test_a_malformed_body_is_explained(station, name, body):
    status, reply = call(station, name, body)
    assert status == 400 and reply["error"]


def test_unknown_things_are_not_found(station):
    assert call(station, "rate", {"answer": "nothing", "helpful": True})[0] == 404
    for path in "node?type=Disease&name=x", "node", "quotes?entry=x":
        assert request(f"{station}/web/graph/{path}")[0] == 404
    assert request(f"{station}/web/graph/search?q={'x' * 501}")[0] == 400


def test_only_allowed_sites_are_served(station, allowed_site):
    origins = {
        station: 200,
        allowed_site: 200,
        "https://other.example": 403,
        "null": 403,
        f"{allowed_site}0": 403,
    }
    assert {origin: call(station, "session", {}, Origin=origin)[0] for origin in origins} == origins


def test_origins_are_read_as_people_write_them():
    assert parse_origins("") == set()
    assert parse_origins("HTTPS://Farm.Example:443/，http://植保.example:8080, http://[::1]:80") == {
        "https://farm.example",
        f"http://{'植保'.encode('idna').decode()}.example:8080",
        "http://[::1]",
    }


@pytest.mark.parametrize(
    "written",
    ["farm.example", "https://farm.example/news", "https://*.example", "ftp://a", "http://a:x", "null"],
)
def test_what_is_not_an_origin_is_refused(written):
    with pytest.raises(CropdocError, match="CROPDOC_ALLOWED_ORIGINS"):
        parse_origins(written)


@pytest.mark.parametrize("path", ["/", "/explore", "/web/chat/welcome"])
def test_headers(station, path):
    with urlopen(station + path) as reply:
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert "Set-Cookie" not in reply.headers and "Access-Control-Allow-Credentials" not in reply.headers


def test_the_widget_is_small_and_sent_once(station):
    paths = "/widget.js", "/web/widget.css", "/web/icon.svg"
    assert sum(len(request(station + path, None, {"Accept-Encoding": "gzip"})[1]) for path in paths) < 30_000
    with urlopen(f"{station}/widget.js") as reply:
        assert request(reply.url, None, {"If-None-Match": reply.headers["ETag"]}) == (304, b"")
