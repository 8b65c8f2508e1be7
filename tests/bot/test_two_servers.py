"""Two servers that share a real Redis, behind a proxy on loopback, with JSON logs."""

import json
import shutil
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from prometheus_client.parser import text_string_to_metric_families

from actions.replies.fixed import unavailable
from bot.channels.wechat.paging import NEXT_PAGE
from bot.project import trained_model
from bot.question_log import log_path, read_turns
from kg.graph import Graph
from tests.support import chat, graphs
from tests.support.chat import call
from tests.support.processes import eventually, json_lines, request, server_process
from tests.support.redis_server import PASSWORD, RedisServer
from tests.wechat.client import WECHAT, Client

TOKEN = {"Authorization": "Bearer an-api-token"}
RATE_LIMIT = 40
LONG_ANSWERED = "番茄长篇病有什么症状"
# Python runs this as it starts. uvloop's own sockets would pass it by, so the servers do without uvloop.
AUDIT = """
import sys

def note(event, values):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open(__file__ + ".log", "a") as log:
            print(*(values[:2] if "get" in event else values[1]), file=log)

sys.addaudithook(note)
"""
ask = partial(chat.ask, headers=TOKEN)


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("two")


@pytest.fixture(scope="module")
def servers(sample_graph, redis, folder):
    graph = shutil.copy(sample_graph, folder)
    # A citation as long as this makes any answer from the manual take several pages.
    entry = graphs.record("番茄长篇病", "叶片长斑", ("symptom", "叶片长斑"))
    with Graph(graph) as opened:
        graphs.store(opened, graphs.manual("很长的书名" * 200, entry))
    # Done here, so that its notice is not in a server's log.
    trained_model()
    (folder / "sitecustomize.py").write_text(AUDIT)
    settings = WECHAT | {
        "CROPDOC_REDIS": redis.url,
        "CROPDOC_API_TOKEN": "an-api-token",
        "CROPDOC_LOG_FORMAT": "json",
        "CROPDOC_TRUSTED_PROXIES": "127.0.0.0/8",
        "CROPDOC_RATE_LIMIT": str(RATE_LIMIT),
        "PYTHONPATH": str(folder),
        "SANIC_USE_UVLOOP": "false",
    }
    with server_process(graph, **settings) as first, server_process(graph, **settings) as second:
        yield first, second


@pytest.fixture
def urls(servers):
    """Each use goes to the other server."""
    return cycle(server.url for server in servers)


def web_ask(url, session, text, turn=None):
    return call(f"{url}/web/chat/ask", {"session": session, "turn": turn or uuid.uuid4().hex, "text": text})


def wechat_user(urls):
    client = Client("safe")
    path = client.url

    def deliver(message):
        client.url = next(urls) + path
        return client.deliver(message)

    return lambda text: client.message("text", Content=text), deliver


def test_senders_take_alternate_turns(urls):
    subjects = {"a": "番茄叶霉病", "b": "稻瘟病", "c": "大豆灰斑病"}
    for sender, subject in subjects.items():
        ask(next(urls), sender, f"{subject}有什么症状")
    for sender, subject in subjects.items():
        assert ask(next(urls), sender, "怎么防治")["subjects"] == [subject]


def test_a_web_session_its_retries_and_its_ratings_work_on_either(urls):
    session = call(f"{next(urls)}/web/chat/session", {})[1]["session"]
    web_ask(next(urls), session, "稻瘟病有什么症状")
    with ThreadPoolExecutor(2) as pool:
        first, retry = pool.map(
            lambda url: web_ask(url, session, "怎么防治", "1")[1], [next(urls), next(urls)]
        )
    assert first == retry and first["subjects"] == ["稻瘟病"]
    for _ in range(2):
        assert call(f"{next(urls)}/web/chat/rate", {"answer": first["id"], "helpful": True})[0] == 200


def test_wechat_retries_and_pages_work_on_either(urls):
    text, deliver = wechat_user(urls)
    question, turn, before = text(LONG_ANSWERED), text(NEXT_PAGE), len(list(read_turns(log_path())))
    assert "（1/" in deliver(question) == deliver(question) == deliver(question)
    assert "（2/" in deliver(turn) == deliver(turn)
    assert len(list(read_turns(log_path()))) == before + 1


def test_a_forged_address_does_not_dodge_the_shared_rate_limit(urls):
    def start_session(forwarded_for):
        urlopen(Request(f"{next(urls)}/web/chat/session", b"", {"X-Forwarded-For": forwarded_for})).close()

    minute = time.time() // 60
    with pytest.raises(HTTPError) as refusal:
        for number in range(2 * RATE_LIMIT + 1):
            start_session(f"198.51.100.{number}, 192.0.2.1")
    assert refusal.value.code == 429 and (number == RATE_LIMIT or time.time() // 60 > minute)
    assert 1 <= int(refusal.value.headers["Retry-After"]) <= 60
    assert refusal.value.headers["Access-Control-Allow-Origin"] == "*"
    start_session("192.0.2.1, 192.0.2.2")
    for _ in range(2 * RATE_LIMIT + 1):
        ask(next(urls), "trusted", "你好", headers=TOKEN | {"X-Forwarded-For": "192.0.2.1"})


@contextmanager
def hung(redis):
    redis.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        redis.process.send_signal(signal.SIGCONT)


@contextmanager
def stopped(redis):
    redis.close()
    try:
        yield
    finally:
        redis.start()


@pytest.mark.parametrize("away", [hung, stopped])
def test_redis_goes_away_and_comes_back(servers, urls, redis, away):
    url = next(urls)
    session = call(f"{url}/web/chat/session", {})[1]["session"]
    text, deliver = wechat_user(cycle([url]))
    web_ask(url, session, "稻瘟病有什么症状")
    with away(redis):
        assert web_ask(url, session, "怎么防治")[1]["text"] == unavailable().text
        assert deliver(text("稻瘟病")) == ask(url, "a", "稻瘟病")["text"] == unavailable().text
        assert web_ask(url, session, "孩子误喝了农药")[1]["status"] == "emergency"
        assert "120" in deliver(text("孩子误喝了农药"))
        assert call(f"{url}/health") == (503, {"status": "redis unavailable", "away": ["redis"]})
        assert call(f"{url}/health/live")[0] == 200
    eventually(lambda: all(request(f"{server.url}/health")[0] == 200 for server in servers))
    # A Redis that restarted has lost the subject, but the session is still good.
    assert web_ask(next(urls), session, "怎么防治")[1]["subjects"] == (["稻瘟病"] if away is hung else [])


def test_metrics_need_the_token_and_hold_nothing_from_a_request(urls):
    url = next(urls)

    def answered():
        exposed = request(f"{url}/metrics", None, TOKEN)[1].decode()
        assert exposed.isascii() and "private" not in exposed
        samples = [s for family in text_string_to_metric_families(exposed) for s in family.samples]
        labels = {"channel": "rest", "status": "answered"}
        return sum(s.value for s in samples if (s.name, s.labels) == ("cropdoc_turns_total", labels))

    before = answered()
    ask(url, "private", "稻瘟病有什么症状")
    request(f"{url}/private")
    assert answered() == before + 1
    assert request(f"{url}/metrics")[0] == 403


def test_the_log_has_a_line_of_json_a_turn_and_nothing_private(servers):
    server = servers[0]
    before = len(json_lines(server.output()))
    ask(server.url, "private", "稻瘟病有什么症状")
    [line] = json_lines(server.output())[before:]
    assert (line["event"], line["channel"], line["status"]) == ("turn", "rest", "answered")
    everything = json.dumps([json_lines(server.output()) for server in servers], ensure_ascii=False)
    assert not any(
        word in everything for word in ("private", "稻瘟", "an-api-token", PASSWORD, *WECHAT.values())
    )


def test_nothing_but_redis_is_looked_up_or_connected_to(servers, redis, folder):
    for path in "/", "/explore", "/health", "/web/chat/welcome", "/web/graph/search?q=a":
        assert request(servers[0].url + path)[0] == 200
    ask(servers[0].url, "a", "番茄叶子背面长灰毛是什么病")
    assert set((folder / "sitecustomize.py.log").read_text().splitlines()) == {f"127.0.0.1 {redis.port}"}
