"""Who is calling, and requests that no honest client sends."""

import json
import logging
import socket
import sys
from urllib.parse import quote_from_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.access import client_behind, parse_networks
from bot.logs import JsonLines, set_up_logs
from bot.rate_limit import RateLimit
from bot.sanic_app import _as_json
from kg.errors import CropdocError
from tests.support.chat import call
from tests.support.processes import request

PROXIES = parse_networks("127.0.0.1, 10.0.0.0/8；::1")
ANY_TEXT = st.text(st.characters() | st.sampled_from("\ud800\x00稻瘟病1"))
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ANY_TEXT, inner, max_size=2),
    max_leaves=3,
)
POSTS = {
    "/api/ask": ("session", "text"),
    "/webhooks/rest/webhook": ("sender", "message"),
    "/web/chat/ask": ("session", "turn", "text"),
    "/web/chat/rate": ("answer", "helpful"),
}
HEADERS = "Host Origin Authorization X-Forwarded-For Content-Length Transfer-Encoding If-None-Match".split()


@given(st.text() | st.sampled_from(["\ud800", "\\\udfff"]))
def test_replies_are_readable_json_whatever_they_hold(text):
    written = _as_json(["稻瘟病", text]).decode()
    assert "稻瘟病" in written and json.loads(written) == ["稻瘟病", text]


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "client"),
    [
        ("192.0.2.1", "198.51.100.1", "192.0.2.1"),
        ("127.0.0.1", "", "127.0.0.1"),
        ("127.0.0.1", "198.51.100.1, 192.0.2.1, 10.1.2.3", "192.0.2.1"),
        ("127.0.0.1", "198.51.100.1, unknown", "127.0.0.1"),
        ("::1", "192.0.2.1:4711", "192.0.2.1"),
        ("::1", "::ffff:192.0.2.1", "192.0.2.1"),
        ("::1", "[2001:db8::7]:4711", "2001:db8::/64"),
    ],
)
def test_the_client_is_the_last_address_that_no_trusted_proxy_has(peer, forwarded_for, client):
    assert client_behind(peer, forwarded_for, PROXIES) == client


@given(ANY_TEXT | st.ip_addresses().map(str))
def test_nothing_that_a_client_sends_changes_who_it_is(forged):
    assert client_behind("127.0.0.1", f"{forged}, 192.0.2.1", PROXIES) == "192.0.2.1"
    assert client_behind("192.0.2.1", forged, PROXIES) == "192.0.2.1"
    assert client_behind("127.0.0.1", forged, PROXIES)


def test_bad_settings_are_named(monkeypatch):
    readers = {
        "CROPDOC_TRUSTED_PROXIES": lambda: parse_networks("nginx"),
        "CROPDOC_RATE_LIMIT": lambda: RateLimit("web"),
        "CROPDOC_LOG_FORMAT": set_up_logs,
    }
    for name, read in readers.items():
        monkeypatch.setenv(name, "nginx")
        with pytest.raises(CropdocError, match=name):
            read()


def test_a_logged_exception_is_one_line_without_its_message():
    try:
        raise KeyError("the question")
    except KeyError:
        line = JsonLines().format(logging.makeLogRecord({"msg": "Failed", "exc_info": sys.exc_info()}))
    assert json.loads(line)["error"] == "KeyError" and "question" not in line and "\n" not in line


def raw_status(server, head, body=b""):
    with socket.create_connection(("127.0.0.1", int(server.rpartition(":")[2])), 20) as connection:
        connection.sendall(head + b"\r\n\r\n" + body)
        return int(connection.makefile("rb").readline().split()[1])


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"POST /web/chat/ask HTTP/1.1\r\nContent-Length: -5", 400),
        (b"POST /web/chat/ask HTTP/1.1\r\nContent-Length: two", 400),
        (b"POST /web/chat/ask HTTP/1.1\r\nTransfer-Encoding: gzip", 400),
        (b"POST /web/chat/ask HTTP/1.1\r\nContent-Length: 999999999", 413),
        (b"GET / HTTP/1.1\r\nCookie: " + b"a" * 9000, 413),
        ("GET /explore?q=稻瘟病 HTTP/1.1".encode("gbk"), 400),
        (b"GET http://[ HTTP/1.1", 400),
        (b"GET /metrics HTTP/1.1\r\nHost: [", 403),
        (b"\x16\x03\x01", 400),
    ],
    ids=range(9),
)
def test_a_malformed_or_oversized_request_is_refused_without_reading_on(server, head, status):
    assert raw_status(server, head, b"{}") == status


@pytest.mark.parametrize(
    "body", [b"[" * 60_000, b'{"session": ' + b"9" * 9000 + b', "text": ""}'], ids=range(2)
)
def test_json_that_is_costly_to_read_is_refused(server, body):
    assert request(f"{server}/api/ask", body)[0] == 400


@pytest.mark.parametrize("path", POSTS)
@given(data=st.data())
def test_any_body_is_answered_or_refused(server, path, data):
    session = st.just(call(f"{server}/web/chat/session", {})[1]["session"])
    fields = {name: (session if name == "session" else ANY_TEXT) | ANY_JSON for name in POSTS[path]}
    body = data.draw(st.fixed_dictionaries(fields) | st.binary())
    status, reply = call(server + path, body)
    assert status in (400, 401, 404) if "error" in reply else status == 200


@given(st.sampled_from(["search", "node", "quotes"]), st.binary() | st.text().map(str.encode))
def test_any_explorer_query_is_answered_or_refused(server, name, value):
    query = "&".join(f"{key}={quote_from_bytes(value)}" for key in "q type name entry relation term".split())
    assert request(f"{server}/web/graph/{name}?{query}")[0] in (200, 400, 404)


@given(
    st.sampled_from([b"POST /api/ask", b"POST /web/chat/session", b"GET /widget.js", b"GET /metrics"]),
    st.dictionaries(st.sampled_from(HEADERS), st.binary().filter(lambda value: not value.strip().isdigit())),
)
def test_any_headers_are_answered_or_refused(server, start, headers):
    lines = [b"%s: %s" % (name.encode(), value) for name, value in headers.items()]
    assert raw_status(server, b"\r\n".join([start + b" HTTP/1.1", *lines])) < 500


@pytest.mark.parametrize("path", ["/api/ask", "/webhooks/rest/webhook", "/metrics"])
def test_what_comes_through_a_proxy_cannot_name_a_sender_or_read_metrics(server, path):
    body = None if path == "/metrics" else {"text": "你好", "message": "你好"}
    assert request(server + path, body)[0] == 200
    assert request(server + path, body, {"X-Forwarded-For": "127.0.0.1"})[0] == 403
