"""`cropdoc backup` and `cropdoc restore`, on both databases."""

import io
import json
import subprocess
import threading
import time
import zipfile
from contextlib import closing
from itertools import count, takewhile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from actions.doctor import Doctor
from bot.question_log import QuestionLog, log_path, read_turns
from cropdoc.backup import archive
from cropdoc.backup.restoring import restore
from cropdoc.backup.saving import back_up
from kg.errors import CropdocError, GraphUnavailable
from kg.graph import Graph
from kg.neo4j_database import Neo4jDatabase
from kg.records import REJECTED, Correction
from tests.support.chat import converse
from tests.support.graphs import contents, everything, manual, record, store
from tests.support.processes import CROPDOC, cropdoc

MOULD = manual(
    "a.md", record("番茄叶霉病", '叶背长霉\n"层"\u2028🍅', ("symptom", "叶背长霉"), ("site", "叶背"))
)
BLIGHT = manual("b.md", record("番茄早疫病", "有同心轮纹", ("symptom", "同心轮纹")))
WILT = manual("c.md", record("番茄青枯病", "中午萎蔫", ("symptom", "中午萎蔫")))
VERDICT = Correction("a.md", "番茄叶霉病", "site", "叶背", REJECTED, "叶背长霉")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CROPDOC_HOME", str(tmp_path / "home"))


@pytest.fixture
def graph(graph_address):
    with Graph(graph_address) as opened:
        yield opened


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A backup of two documents, a correction and two questions, and the graph that it was made of."""
    folder = tmp_path_factory.mktemp("saved")
    with Graph(str(folder / "graph")) as graph, closing(QuestionLog(folder / "log", 90)) as log:
        store(graph, MOULD, BLIGHT, corrections=[VERDICT])
        ask(log, "一", "二")
        back_up(graph, folder / "log", folder / "backup.zip")
        return folder / "backup.zip", everything(graph)


def ask(log, *questions):
    for question in questions:
        log.record("web", "a", question, {"id": question, "status": "answered", "kinds": [], "subjects": []})


def logged():
    return [turn.question for turn in read_turns(log_path())]


def put_back(path, graph, replace=False):
    with path.open("rb") as file:
        return restore(file, graph, replace)


def repacked(path, member, change):
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as original, zipfile.ZipFile(packed, "w") as copy:
        for name in original.namelist():
            copy.writestr(name, (change if name == member else bytes)(original.read(name)))
    return packed.getvalue()


def test_a_backup_goes_into_either_database_and_out_again(saved, graph, graph_address, tmp_path):
    path, original = saved
    done = cropdoc("restore", path, "--graph", graph_address)
    assert "2 documents, 1 corrections, 2 questions" in done.stderr
    assert everything(graph) == original and original["CropdocCorrection"] and original["REJECTED"]
    assert logged() == ["一", "二"]
    piped = subprocess.run([*CROPDOC, "backup", "-", "--graph", graph_address], capture_output=True).stdout
    subprocess.run([*CROPDOC, "restore", "-", "--graph", tmp_path / "again"], input=piped, check=True)
    with Graph(str(tmp_path / "again")) as again:
        assert everything(again) == original
    assert [file.stat().st_mode & 0o777 for file in (path, log_path())] == [0o600, 0o600]


def test_a_graph_is_replaced_only_on_request_and_a_running_bot_sees_it(saved, graph, graph_address):
    store(graph, WILT)
    before = everything(graph)
    with Graph(graph_address) as served:
        bot = Doctor(served)
        assert converse(bot, "番茄青枯病有什么症状").subjects == ["番茄青枯病"]
        with pytest.raises(CropdocError, match="--replace"):
            put_back(saved[0], graph)
        assert everything(graph) == before and not logged()
        put_back(saved[0], graph, replace=True)
        # On a busy machine, the old graph answers until the new one is indexed.
        answers = (time.sleep(wait) or converse(bot, "番茄早疫病有什么症状") for wait in range(12))
        assert any("同心轮纹" in answer.text for answer in answers)
    assert everything(graph) == saved[1]


def test_a_damaged_graph_can_be_replaced(saved, tmp_path):
    (tmp_path / "graph").write_bytes(b"\xff" * 10_000)
    with Graph(str(tmp_path / "graph")) as graph:
        put_back(saved[0], graph, replace=True)
        assert everything(graph) == saved[1]


def test_a_live_log_keeps_its_own_questions_and_drops_the_restored_ones_first(saved, tmp_path):
    with Graph(str(tmp_path / "graph")) as graph, closing(QuestionLog(log_path(), 90, max_rows=4)) as log:
        ask(log, "二", "三", "四")
        assert [put_back(saved[0], graph, replace=True).questions for _ in range(2)] == [1, 0]
        assert logged() == ["一", "二", "三", "四"]
        ask(log, "五")
    assert logged() == ["二", "三", "四", "五"]


def test_no_questions_are_restored_where_none_are_kept(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("CROPDOC_LOG_DAYS", "0")
    with Graph(str(tmp_path / "graph")) as graph:
        assert put_back(saved[0], graph).documents == 2
    assert not log_path().exists()


def test_a_restore_that_fails_midway_loses_nothing(saved, graph, monkeypatch):
    store(graph, WILT, corrections=[VERDICT._replace(document="c.md")])
    before = contents(graph), graph.corrections()
    # So that Neo4j has taken some of the rows by then.
    monkeypatch.setattr(Neo4jDatabase, "rows_at_once", 8)
    documents, readings = archive.Archive.documents, count()

    def breaking(self):
        yield from documents(self)
        if next(readings) == 1:
            raise GraphUnavailable("The connection broke.")

    monkeypatch.setattr(archive.Archive, "documents", breaking)
    with pytest.raises(CropdocError, match="connection broke"):
        put_back(saved[0], graph, replace=True)
    assert (contents(graph), graph.corrections()) == before and not logged()


def test_a_backup_holds_one_revision_though_a_build_lands_in_it(graph, graph_address, tmp_path, monkeypatch):
    store(graph, MOULD)
    revisions, corrections = [everything(graph)], graph.corrections

    def after_a_build():
        if len(revisions) == 1:
            with Graph(graph_address) as builder:
                store(builder, BLIGHT, corrections=[VERDICT])
                revisions.append(everything(builder))
        return corrections()

    monkeypatch.setattr(graph, "corrections", after_a_build)
    back_up(graph, log_path(), tmp_path / "backup.zip")
    with Graph(str(tmp_path / "restored")) as restored:
        put_back(tmp_path / "backup.zip", restored)
        assert everything(restored) in revisions


def test_a_backup_holds_the_questions_so_far_while_more_arrive(saved, tmp_path):
    has_begun, is_over = threading.Event(), threading.Event()

    def serve():
        with closing(QuestionLog(tmp_path / "live", 90)) as log:
            for number in takewhile(lambda _: not is_over.is_set(), count()):
                ask(log, str(number))
                has_begun.set()

    server = threading.Thread(target=serve)
    server.start()
    try:
        has_begun.wait()
        with Graph(str(saved[0].with_name("graph"))) as graph:
            questions = back_up(graph, tmp_path / "live", tmp_path / "backup.zip").questions
    finally:
        is_over.set()
        server.join()
    with Graph(str(tmp_path / "restored")) as restored:
        put_back(tmp_path / "backup.zip", restored)
    assert questions and logged() == list(map(str, range(questions)))


@pytest.mark.parametrize(
    "damage",
    [lambda content: content[:5000], lambda content: content.replace(b"[][]", b"[[[[")],
    ids=["cut", "within a row"],
)
def test_a_damaged_log_is_left_out_with_a_warning(saved, tmp_path, damage):
    log_path().write_bytes(damaged := damage(archive.Archive(saved[0], "").log))
    done = cropdoc("backup", tmp_path / "backup.zip", "--graph", saved[0].with_name("graph"))
    assert done.returncode == 0 and "the question log is left out" in done.stderr
    with Graph(str(tmp_path / "restored")) as restored:
        assert put_back(tmp_path / "backup.zip", restored).questions == 0
        assert everything(restored) == saved[1]
    assert log_path().read_bytes() == damaged


def test_a_backup_replaces_only_a_backup_and_only_when_it_succeeds(saved, tmp_path):
    earlier, notes = tmp_path / "earlier.zip", tmp_path / "notes.md"
    earlier.write_bytes(saved[0].read_bytes())
    notes.write_text("notes")
    with Graph(str(tmp_path / "graph")) as graph:
        with pytest.raises(CropdocError, match="no graph"):
            back_up(graph, log_path(), earlier)
        assert earlier.read_bytes() == saved[0].read_bytes()
        store(graph, WILT)
        for path, reason in (notes, "not a cropdoc backup"), (tmp_path / "no" / "a.zip", "Cannot write"):
            with pytest.raises(CropdocError, match=reason):
                back_up(graph, log_path(), path)
        back_up(graph, log_path(), earlier)
        assert list(archive.Archive(earlier, "").documents()) == contents(graph)
    assert notes.read_text() == "notes" and not list(tmp_path.glob(".*"))


@pytest.mark.parametrize(
    ("member", "change", "reason"),
    [
        (archive.MANIFEST, lambda text: json.dumps(json.loads(text) | {"format": 2}), "Upgrade cropdoc"),
        (archive.MANIFEST, lambda _: "[]", "not a cropdoc backup"),
        (archive.DOCUMENTS, lambda text: text.splitlines()[0], "manifest lists"),
        (archive.DOCUMENTS, lambda text: text.replace(b'"symptom"', b'"sign"'), "'sign' is not a relation"),
        (archive.DOCUMENTS, lambda text: text.replace(b"false", b"null"), "wrong fields"),
        (archive.QUESTIONS, lambda content: content[:5000], "damaged"),
    ],
)
def test_a_bad_archive_is_refused_before_anything_changes(saved, tmp_path, member, change, reason):
    (tmp_path / "bad.zip").write_bytes(repacked(saved[0], member, change))
    with Graph(str(tmp_path / "graph")) as graph:
        with pytest.raises(CropdocError, match=reason):
            put_back(tmp_path / "bad.zip", graph, replace=True)
        assert not graph.database.exists() and not logged()


@given(st.data())
def test_a_changed_byte_or_a_cut_is_either_refused_or_harmless(saved, data):
    content, damaged = bytearray(saved[0].read_bytes()), saved[0].with_name("damaged.zip")
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    damaged.write_bytes(content[: data.draw(st.sampled_from([None, None, place]))])
    try:
        read = archive.Archive(damaged, "damaged.zip")
    except CropdocError as error:
        assert "damaged.zip is damaged" in str(error)
    else:
        whole = archive.Archive(saved[0], "")
        assert [read.log, read.corrections, *read.documents()] == [whole.log, [VERDICT], *whole.documents()]
