"""The same tests on the embedded database and on Neo4j."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kg import cypher
from kg.errors import CropdocError, GraphUnavailable
from kg.graph import Graph
from kg.graph_writer import write
from kg.records import Correction, Fact
from tests.kg.documents import change, document
from tests.support.graphs import everything
from tests.support.processes import ROOT, SAMPLES, cropdoc

HOSTILE = '叶\'片"}) DETACH DELETE n // \\ $rows `x` \U00020bb7 \0 \r\n,""\n'


@pytest.fixture
def graph(graph_address):
    with Graph(graph_address) as opened:
        yield opened


def test_documents_come_back_whole(graph):
    written = [document("a"), document("b", "黄瓜霜霉病")]
    correction = Correction("a.md", "番茄叶霉病", "site", "叶片", "accepted", "")
    change(graph, written, corrections=[correction])
    assert list(graph.read_documents(graph.documents())) == written
    assert graph.entry_records([written[0].records[0].source]) == written[0].records
    assert graph.corrections() == [correction]


def test_text_is_never_cypher(graph):
    written = document("a", HOSTILE, HOSTILE)
    change(graph, [written])
    assert graph.entry_records(graph.sources()) == written.records


def test_disease_part_symptom_is_a_path(graph):
    change(graph, [document("a"), document("b", "黄瓜霜霉病", "多角形斑")])
    path = """MATCH (e:CropdocEntry {name: $name})-[:SITE]->(p:CropdocTerm)-[s:SHOWS]->(t:CropdocTerm)
              WHERE s.entry = e.name RETURN p.name, t.name"""
    assert graph.database.read(path, {"name": "黄瓜霜霉病"}) == [["叶片", "多角形斑"]]


def test_the_documented_queries_find_something(graph):
    written = document("a")
    written.records[0].facts.append(Fact("host", "番茄", "番茄", "番茄叶霉病", 1.0))
    change(graph, [written])
    queries = re.findall("```cypher\n(.*?)```", (ROOT / "docs" / "graph.md").read_text("utf-8"), re.DOTALL)
    assert [len(graph.database.read(query, {})) for query in queries] == [1, 1]


def test_removing_a_document_keeps_what_others_share(graph):
    kept = document("b", "黄瓜霜霉病", "多角形斑")
    change(graph, [document("a"), kept])
    change(graph, remove=["a"])
    assert list(graph.read_documents(graph.documents())) == [kept]
    assert [key for key, _, _ in everything(graph)["CropdocTerm"]] == ["Feature:多角形斑", "Part:叶片"]
    assert everything(graph)["CropdocEntry"] == [["黄瓜霜霉病"]]


def test_a_part_that_only_symptoms_name_outlasts_a_removal(graph):
    kept = document("b")
    del kept.records[0].facts[0]
    change(graph, [document("a"), kept])
    change(graph, remove=["a"])
    shown = "MATCH (p:CropdocTerm)-[:SHOWS]->(t:CropdocTerm) RETURN p.name, t.name"
    assert graph.database.read(shown, {}) == [["叶片", "叶背长霉"]]


def test_a_long_read_never_mixes_two_revisions(neo4j_address, monkeypatch):
    monkeypatch.setattr("kg.graph._RECORDS_AT_ONCE", 1)
    with Graph(neo4j_address) as graph:
        change(graph, [document("a"), document("b")])
        reading = graph.read_documents(graph.documents())
        next(reading)
        change(graph, remove=["b"])
        with pytest.raises(GraphUnavailable, match="meanwhile"):
            next(reading)


def test_a_failed_change_leaves_the_graph_as_it_was(graph):
    change(graph, [document("a")])

    def failing():
        yield document("b")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        change(graph, failing(), remove=["a"])
    assert list(graph.read_documents(graph.documents())) == [document("a")]


def test_a_reader_sees_a_new_revision(graph, graph_address):
    change(graph, [document("a")])
    with Graph(graph_address) as reader:
        before = reader.database.revision()
        assert len(reader.sources()) == 1
        change(graph, [document("b")])
        assert reader.database.revision() != before
        assert len(reader.sources()) == 2


def test_a_change_planned_on_an_older_graph_is_refused(graph):
    change(graph, [document("a")])
    planned_on = graph.check()
    change(graph, [document("b")])
    with pytest.raises(CropdocError, match="Another build"):
        write(graph.database, planned_on, ["a"], [], [])


def test_of_two_writers_at_once_the_second_is_refused(neo4j_address):
    with Graph(neo4j_address) as first, Graph(neo4j_address) as second, ThreadPoolExecutor(1) as pool:
        change(first, [document("a")])
        planned_on, attempts = first.check(), []
        waiting = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"

        def overtaken():
            attempts.append(pool.submit(write, second.database, planned_on, ["a"], [], []))
            while not (attempts[0].done() or first.database.read(waiting, {})):
                time.sleep(0.05)
            yield document("b")

        change(first, overtaken())
        with pytest.raises(CropdocError, match="Another build"):
            attempts[0].result()
        assert len(first.documents()) == 2


def test_a_missing_or_newer_graph_says_what_to_do(graph, monkeypatch):
    with pytest.raises(GraphUnavailable, match="cropdoc build"):
        graph.check()
    with monkeypatch.context() as later_release:
        later_release.setattr(cypher, "FORMAT_VERSION", cypher.FORMAT_VERSION + 1)
        change(graph, [document("a")])
    with pytest.raises(GraphUnavailable, match="Upgrade"):
        graph.check()


@pytest.mark.parametrize("name", ["植保 [1]*?", "it's", "a\\b", "a\\[b]"])
def test_a_graph_can_have_any_name(tmp_path, name):
    with Graph(str(tmp_path / name)) as graph:
        change(graph, [document("a")])
        assert list(graph.read_documents(graph.documents())) == [document("a")]


def test_another_kind_of_file_is_not_taken_for_a_graph(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a graph" * 1000)
    with Graph(str(path)) as graph, pytest.raises(GraphUnavailable, match="not a cropdoc graph"):
        change(graph, [document("a")])
    assert path.read_text() == "not a graph" * 1000


def test_neo4j_keeps_other_nodes_and_has_indexes(neo4j_address):
    with Graph(neo4j_address) as graph:
        graph.database.read(
            "CREATE (:Disease {name: '番茄叶霉病', document_id: 'a'})-[:SITE {document_id: 'a'}]->(:Part)", {}
        )
        change(graph, [document("a")])
        change(graph, remove=["a"])
        assert graph.database.read("MATCH (:Disease)-[r:SITE]->(:Part) RETURN count(r)", {}) == [[1]]
        left = graph.database.read("MATCH (n) RETURN labels(n)[0] AS label ORDER BY label", {})
        assert left == [["CropdocGraph"], ["Disease"], ["Part"]]
        indexed = graph.database.read(
            "SHOW INDEXES YIELD labelsOrTypes, type WHERE type = 'RANGE' RETURN labelsOrTypes", {}
        )
    assert {labels[0] for (labels,) in indexed} == set(cypher.NODES)


def test_a_wrong_neo4j_password_is_explained_and_not_shown(neo4j_address):
    with (
        Graph(neo4j_address.replace("a-test", "a-wrong")) as graph,
        pytest.raises(GraphUnavailable) as raised,
    ):
        graph.check()
    assert "CROPDOC_NEO4J_PASSWORD" in str(raised.value)
    assert "a-wrong" not in str(raised.value)


def test_py2neo_reads_a_built_graph(neo4j_address):
    import py2neo

    assert cropdoc("build", SAMPLES, "--graph", neo4j_address).returncode == 0
    client = py2neo.Graph(neo4j_address)
    entry = client.nodes.match("CropdocEntry", name="大豆灰斑病").first()
    assert "叶片" in {edge.end_node["name"] for edge in client.match((entry,), "SITE")}
