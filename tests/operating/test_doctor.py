"""`cropdoc doctor` on sound and unsound installations."""

import os
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from typer.testing import CliRunner

from bot.question_log import QuestionLog, log_path
from cropdoc.checks import installation, settings
from cropdoc.cli import app
from kg import cypher
from kg.graph import Graph
from tests.support.graphs import manual, record, store
from tests.support.processes import ROOT, cropdoc, free_port, served
from tests.support.redis_server import RedisServer

SECRET = "a-secret-that-is-long-enough"


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    """Gives each check's verdict and text."""
    monkeypatch.setenv("CROPDOC_HOME", str(tmp_path / "home"))
    # These would send the later tests' logs to a stream that has been closed.
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)
    monkeypatch.setattr("bot.project.quieten", lambda: None)

    def run(**given):
        environment = {f"CROPDOC_{name}": str(value) for name, value in given.items()}
        done = CliRunner().invoke(app, ["doctor"], env=environment, catch_exceptions=False)
        lines = {line[9:24].strip(): f"{line[:9].strip()}: {line[24:]}" for line in done.stdout.splitlines()}
        assert done.exit_code == any(line.startswith("FAULT") for line in lines.values())
        assert SECRET not in done.output
        return lines

    return run


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_a_new_installation_is_sound_and_is_left_alone(tmp_path):
    done = cropdoc("doctor", CROPDOC_HOME=str(tmp_path / "home"))
    assert (done.returncode, done.stderr) == (0, "")
    assert "first use builds it" in done.stdout
    assert not list(tmp_path.iterdir())


def test_an_installation_in_use_is_left_alone(doctor, sample_graph, tmp_path):
    with closing(QuestionLog(log_path(), 90)) as log:
        log.record("web", "a", "你好", {"id": "1", "status": "answered", "kinds": [], "subjects": []})
    shutil.copy(sample_graph, tmp_path / "home" / "graph")
    before = files_in(tmp_path)
    assert re.match("ok: .* has format .*, 2 documents", doctor()["graph"])
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("given", "check", "expected"),
    [
        ({"REDDIS": "x"}, "settings", "FAULT.*Did you mean CROPDOC_REDIS?"),
        ({"api_token": SECRET}, "settings", "FAULT.*Did you mean CROPDOC_API_TOKEN?"),
        ({"ZZZ": "x"}, "settings", "FAULT.*Unset it"),
        ({"LOG_DAYS": "soon"}, "question log", "FAULT.*number of days"),
        ({"LOG_FORMAT": "xml"}, "server", "FAULT.*text and json"),
        ({"RATE_LIMIT": "many"}, "server", "FAULT.*requests a minute"),
        ({"RATE_LIMIT": "0"}, "server", "warning.*limit requests"),
        ({"ALLOWED_ORIGINS": "example.org"}, "server", "FAULT.*https://host"),
        ({"ALLOWED_ORIGINS": "*", "API_TOKEN": "abc"}, "server", "warning.*can be guessed.*any site"),
        ({"TRUSTED_PROXIES": "nginx"}, "server", "FAULT.*addresses or networks"),
        ({"TRUSTED_PROXIES": "0.0.0.0/0"}, "server", "warning.*forge"),
        ({"TRUSTED_PROXIES": "127.0.0.1", "API_TOKEN": SECRET}, "server", "ok"),
        ({"WECHAT_TOKEN": SECRET}, "WeChat", "warning.*plain mode"),
        ({"WECHAT_TOKEN": SECRET, "WECHAT_AES_KEY": "k" * 43, "WECHAT_APP_ID": "wx1"}, "WeChat", "ok: safe"),
        ({"WECOM_TOKEN": SECRET}, "WeCom", "FAULT: Set CROPDOC_WECOM_AES_KEY"),
        ({"REDIS": SECRET}, "Redis", "FAULT.*must look like"),
        ({"ACTION_SERVER": "actions"}, "action server", "FAULT.*/webhook"),
    ],
)
def test_each_setting_is_checked(doctor, given, check, expected):
    assert re.match(expected, doctor(**given)[check])


def test_it_knows_every_setting_that_the_code_or_the_docs_name():
    sources = [
        path
        for name in "actions bot cropdoc kg kg_builder models".split()
        for path in (ROOT / name).rglob("*.py")
    ]
    texts = (path.read_text("utf-8") for path in [*sources, *ROOT.glob("docs/*.md"), ROOT / ".env.example"])
    assert set(re.findall(r"CROPDOC_\w*[A-Z]\b", " ".join(texts))) == set(settings.KNOWN)


def test_a_newer_graph_is_a_fault_on_either_database(doctor, graph_address):
    assert re.match("FAULT.*cropdoc build", doctor(GRAPH=graph_address)["graph"])
    with Graph(graph_address) as graph:
        store(graph, manual("a.md", record("番茄叶霉病", "叶背长霉")))
        assert re.match("ok.*1 documents and 1 entries", doctor(GRAPH=graph_address)["graph"])
        with pytest.MonkeyPatch.context() as later_release:
            later_release.setattr(cypher, "FORMAT_VERSION", cypher.FORMAT_VERSION + 1)
            store(graph)
    assert re.match("FAULT.*Upgrade cropdoc", doctor(GRAPH=graph_address)["graph"])


def test_bad_files_are_each_reported(doctor, tmp_path):
    log_path().write_bytes(b"\xff" * 5000)
    found = doctor(GRAPH=log_path(), PESTICIDES=tmp_path / "absent.csv")
    assert {name for name in found if found[name].startswith("FAULT")} == {
        "graph",
        "pesticides",
        "question log",
    }
    assert re.match("FAULT.*CROPDOC_HOME", doctor(HOME=log_path() / "home")["home"])
    refused = cropdoc("report", CROPDOC_HOME=str(log_path() / "home"))
    assert "Set CROPDOC_HOME" in refused.stderr and "Traceback" not in refused.stderr
    log_path().unlink()
    with closing(sqlite3.connect(log_path())) as connection:
        connection.execute("PRAGMA user_version = 99")
    assert re.match("FAULT.*Upgrade cropdoc", doctor()["question log"])


@pytest.mark.parametrize(("days", "verdict"), [(365, "ok"), (366, "warning")])
def test_a_pesticide_list_ages(doctor, tmp_path, days, verdict):
    rows = f"name,other_names,status,restricted_on,as_of\n六六六,,banned,,{date.today() - timedelta(days)}\n"
    (tmp_path / "list.csv").write_text(rows, "utf-8")
    assert doctor(PESTICIDES=tmp_path / "list.csv")["pesticides"].startswith(verdict)


@pytest.mark.parametrize(("megabytes", "verdict"), [(50, "FAULT"), (500, "warning"), (5000, "ok")])
def test_a_disk_fills(doctor, monkeypatch, megabytes, verdict):
    usage = shutil.disk_usage(os.curdir)._replace(free=megabytes << 20)
    monkeypatch.setattr(installation.shutil, "disk_usage", lambda _: usage)
    assert doctor()["disk"].startswith(verdict)


def test_servers_that_answer_refuse_or_are_gone(doctor, sample_graph):
    with RedisServer() as redis, served(sample_graph, "actions", CROPDOC_API_TOKEN=SECRET) as url:
        given = {"REDIS": redis.url, "ACTION_SERVER": f"{url}/webhook", "API_TOKEN": SECRET}
        assert not [line for line in doctor(**given).values() if line.startswith("FAULT")]
        wrong = doctor(REDIS=f"redis://:{SECRET}@127.0.0.1:{redis.port}", ACTION_SERVER=f"{url}/webhook")
        assert re.match("FAULT.*password", wrong["Redis"])
        assert re.match("FAULT.*same CROPDOC_API_TOKEN", wrong["action server"])
        assert re.match("FAULT.*end in /webhook", doctor(ACTION_SERVER=url)["action server"])
    gone = doctor(**given, GRAPH=f"bolt://neo4j:{SECRET}@127.0.0.1:{free_port()}")
    assert all(gone[name].startswith("FAULT") for name in ("graph", "Redis", "action server"))
