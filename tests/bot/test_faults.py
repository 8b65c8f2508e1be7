"""A database that goes away, a rebuild and a shutdown under load, and damaged files at start."""

import asyncio
import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from actions.replies.fixed import unavailable
from bot import workers
from bot.errors import Busy
from bot.project import trained_model
from kg import cypher
from kg.errors import GraphUnavailable
from kg.graph import Graph
from kg_builder.build import BuildOptions, build
from tests.support import graphs
from tests.support.chat import ask, call
from tests.support.processes import (
    CROPDOC,
    ROOT,
    SAMPLES,
    eventually,
    free_port,
    request,
    served,
    server_process,
)
from tests.support.relay import Relay
from tests.wechat.client import WECHAT, Client

SUBJECTS = ["番茄叶霉病", "稻瘟病", "大豆灰斑病", "番茄晚疫病"]


def is_ready(url):
    return request(f"{url}/health")[0] == 200


def assert_no_turn_fails_during_rebuilds(url, address):
    finished = threading.Event()

    def converse(subject):
        while not finished.is_set():
            for question in f"{subject}有什么症状", "怎么防治":
                answer = ask(url, subject, question)
                assert (answer["status"], answer["subjects"]) == ("answered", [subject])

    with ThreadPoolExecutor(len(SUBJECTS)) as pool, Graph(address) as graph:
        conversations = pool.map(converse, SUBJECTS)
        try:
            for name in "番茄新斑病", "番茄再斑病":
                graphs.store(
                    graph, graphs.manual(name, graphs.record(name, "叶片长斑", ("symptom", "叶片长斑")))
                )
                eventually(lambda name=name: ask(url, "new", f"{name}有什么症状")["subjects"] == [name])
        finally:
            finished.set()
        list(conversations)


def test_neo4j_hangs_stops_and_is_rebuilt_under_one_server(neo4j_address):
    with Graph(neo4j_address) as graph:
        build([SAMPLES], graph, BuildOptions())
    port = urlsplit(neo4j_address).port
    with (
        Relay(port) as relay,
        server_process(neo4j_address.replace(f":{port}", f":{relay.port}"), **WECHAT) as server,
    ):
        url, wechat = server.url, Client("safe", server.url)
        for away in relay.hung, relay.stopped:
            ask(url, "a", "稻瘟病有什么症状")
            with away():
                assert wechat.say("稻瘟病") == ask(url, "a", "怎么防治")["text"] == unavailable().text
                assert ask(url, "b", "孩子误喝了农药")["status"] == "emergency"
                assert call(f"{url}/health") == (503, {"status": "graph unavailable", "away": ["graph"]})
                assert call(f"{url}/web/graph/search?q=a") == (
                    503,
                    {"error": "The graph cannot be read just now."},
                )
                assert call(f"{url}/web/chat/welcome")[1]["crops"] == []
                assert call(f"{url}/health/live")[0] == 200
            eventually(lambda: is_ready(url))
            assert ask(url, "a", "怎么防治")["subjects"] == ["稻瘟病"]
            assert ask(url, "b", "用什么药")["status"] == "emergency"
        assert_no_turn_fails_during_rebuilds(url, neo4j_address)
        with relay.hung():
            ask(url, "a", "怎么防治")
            server.terminate()
            assert server.wait(30) == 0
        assert urlsplit(neo4j_address).password not in server.output()


def test_a_rebuild_and_then_sigterm_fail_no_turn(sample_graph, tmp_path):
    graph = shutil.copy(sample_graph, tmp_path)
    with server_process(graph) as server:
        assert_no_turn_fails_during_rebuilds(server.url, graph)
        body = json.dumps({"session": "a", "text": "稻瘟病有什么症状"}).encode()
        connections = [HTTPConnection("127.0.0.1", server.port, timeout=30) for _ in range(40)]
        for connection in connections[1:]:
            connection.request("POST", "/api/ask", body)
        # This turn is certain to be in flight, since the end of its question comes after the signal.
        connections[0].request("POST", "/api/ask", body[:-1], {"Content-Length": len(body)})
        assert is_ready(server.url)
        server.terminate()
        with pytest.raises(OSError):
            eventually(lambda: not is_ready(server.url))
        connections[0].send(body[-1:])
        replies = [connection.getresponse() for connection in connections]
        assert [json.load(reply)["subjects"] for reply in replies] == [["稻瘟病"]] * len(replies)
        assert replies[0].headers["Connection"] == "close" and server.wait(30) == 0


def test_the_action_server_needs_the_token_and_readiness_follows_it(sample_graph):
    token = {"Authorization": "Bearer secret"}
    with (
        server_process(sample_graph, "actions", CROPDOC_API_TOKEN="secret") as actions,
        Relay(actions.port) as relay,
        served(
            sample_graph,
            CROPDOC_API_TOKEN="secret",
            CROPDOC_ACTION_SERVER=f"http://127.0.0.1:{relay.port}/webhook",
        ) as url,
    ):
        assert request(f"{actions.url}/webhook", {"next_action": "action_consult"})[0] == 403
        for body in b"", [], {"next_action": []}, {"next_action": "action_consult", "tracker": 1}:
            assert request(f"{actions.url}/webhook", body, token)[0] == 400
        assert ask(url, "a", "稻瘟病有什么症状", token)["subjects"] == ["稻瘟病"]
        with relay.hung():
            assert ask(url, "a", "怎么防治", token)["text"] == unavailable().text
            assert ask(url, "b", "孩子误喝了农药", token)["status"] == "emergency"
            assert call(f"{url}/health")[1]["away"] == ["action server"]
        eventually(lambda: is_ready(url) and ask(url, "a", "怎么防治", token)["subjects"] == ["稻瘟病"])


def test_a_worker_waits_for_slow_work_but_bounds_its_line_and_skips_what_was_given_up(monkeypatch):
    monkeypatch.setattr(workers, "MAX_WAITING", 2)
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.01)

    async def use():
        answers, release, done = [True] * 3, threading.Event(), []

        async def is_answering():
            return bool(answers and answers.pop())

        worker = workers.Worker("test", is_answering)
        works = release.wait, lambda: done.append("queued"), lambda: done.append("refused")
        failures = await asyncio.gather(*map(worker.call, works), return_exceptions=True)
        assert list(map(type, failures)) == [GraphUnavailable, GraphUnavailable, Busy] and not answers
        release.set()
        while worker.is_stuck:
            await asyncio.sleep(0.01)
        answers += [True] * 1000
        await worker.call(lambda: done.append("later"))
        return done

    assert asyncio.run(use()) == ["later"]


def refusal(graph, *words, cwd=None, **settings):
    """The one line with which a server refuses to start."""
    command = [*CROPDOC, *(words or ["serve"]), "--graph", graph, "--port", str(free_port())]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | settings, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def test_a_damaged_or_newer_graph_says_what_to_do(sample_graph, tmp_path, monkeypatch):
    graph = shutil.copy(sample_graph, tmp_path)
    with Graph(graph) as opened, monkeypatch.context() as later_release:
        later_release.setattr(cypher, "FORMAT_VERSION", cypher.FORMAT_VERSION + 1)
        graphs.store(opened, graphs.manual("new", graphs.record("新病", "叶片长斑")))
    assert "Upgrade cropdoc" in refusal(graph)
    os.truncate(graph, 5000)
    assert "Restore a copy" in refusal(graph)


def test_a_damaged_or_newer_model_says_what_to_do(sample_graph, tmp_path):
    # In the working folder, this copy of the package comes before the installed one.
    shipped = shutil.copytree(ROOT / "models", tmp_path / "models") / "shipped"
    os.truncate(max(shipped.iterdir(), key=lambda path: path.stat().st_size), 100)
    assert "again" in refusal(sample_graph, cwd=tmp_path)
    config = json.loads((shipped / "config.json").read_bytes())
    (shipped / "config.json").write_text(json.dumps(config | {"format_version": 99}))
    assert "Upgrade cropdoc" in refusal(sample_graph, cwd=tmp_path)


def test_damaged_rules_stop_the_server_and_a_damaged_log_does_not(sample_graph, tmp_path):
    rules = shutil.copy(trained_model(), tmp_path)
    (tmp_path / "questions.sqlite").write_text("not a database " * 100)
    with server_process(sample_graph, CROPDOC_HOME=str(tmp_path)) as server:
        assert "delete it" in server.output()
        assert ask(server.url, "a", "稻瘟病")["status"] == "answered"
    os.truncate(rules, 100)
    assert "Delete it" in refusal(sample_graph, CROPDOC_HOME=str(tmp_path))


def test_the_action_server_will_not_open_to_the_network_without_a_token(sample_graph):
    assert "CROPDOC_API_TOKEN" in refusal(sample_graph, "actions", "--host", "0.0.0.0")
