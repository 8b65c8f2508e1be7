"""Neo4j through interrupted writes, changes under a reader, and a server that hangs or goes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from urllib.parse import urlsplit

import pytest

from kg import cypher
from kg.database import on_one_revision
from kg.errors import CropdocError, GraphUnavailable
from kg.graph import Graph
from kg.records import Correction
from kg_builder.workspace import exclusive
from tests.kg.documents import change, document
from tests.support.graphs import contents, everything
from tests.support.relay import Relay

OLD = [document("a"), document("b", "黄瓜霜霉病"), document("c")]
NEW = [document("a", symptom="叶片卷曲"), document("d", "稻瘟病", "梭形斑")]
VERDICTS = [
    Correction("c.md", "番茄叶霉病", "site", "叶片", verdict, "") for verdict in ("accepted", "added")
]


def to_old(graph):
    change(graph, OLD, remove="abcd", corrections=VERDICTS[:1])


def to_new(graph):
    change(graph, NEW, remove="ab", corrections=VERDICTS[1:])


def seen(graph):
    """What each of the graph's ways of reading gives."""
    sources = graph.sources()
    by_entry = [graph.entry_records([source]) for source in sources]
    sections = graph.section_records(sources, ["symptoms"])
    return contents(graph), graph.corrections(), graph.objects("symptom"), by_entry, sections


def stored(graph):
    """Counts of all that the server holds, hidden or not."""
    nodes = graph.database.read("MATCH (n) RETURN labels(n)[0], count(*)", {})
    return dict(nodes + graph.database.read("MATCH ()-[e]->() RETURN type(e), count(*)", {}))


@pytest.fixture
def graph(neo4j_address):
    with Graph(neo4j_address) as opened:
        opened.database.rows_at_once = 12
        yield opened


@pytest.fixture
def ends(tmp_path):
    """What is seen and stored before and after the change, according to the embedded database."""
    found = []
    with Graph(str(tmp_path / "graph")) as embedded:
        for step in to_old, to_new:
            step(embedded)
            found.append(
                (seen(embedded), {name: len(rows) for name, rows in everything(embedded).items() if rows})
            )
    return [(view, counts | {"CropdocGraph": 1}) for view, counts in found]


@contextmanager
def after_each_step(graph, action):
    steps = graph.database._steps

    @contextmanager
    def watched():
        with steps() as step:
            yield lambda query, **parameters: (step(query, **parameters), action(query))[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graph.database, "_steps", watched)
        yield


def test_after_each_step_a_reader_sees_the_old_graph_or_the_new(graph, neo4j_address, ends):
    (old, _), (new, counts) = ends
    to_old(graph)
    views = []
    with Graph(neo4j_address) as reader, after_each_step(graph, lambda _: views.append(seen(reader))):
        to_new(graph)
    switch = views.index(new)
    assert switch > 10
    assert views == [old] * switch + [new] * (len(views) - switch)
    assert stored(graph) == counts


@pytest.mark.parametrize(
    ("last", "is_new"),
    [
        ("SET g.outdated = []", False),
        ("MERGE (n:CropdocEntry", False),
        ("CREATE (:CropdocRecord", False),
        ("CREATE (a)-[:SHOWS", False),
        ("g.revision = $revision", True),
        ("[n:ALIAS|", True),
        ("(n:CropdocDocument|", True),
        ("(n:CropdocEntry)", True),
    ],
)
def test_the_next_build_clears_what_an_interrupted_one_left(graph, ends, last, is_new):
    def interrupt(query):
        if last in query:
            raise KeyboardInterrupt

    to_old(graph)
    with after_each_step(graph, interrupt), pytest.raises(KeyboardInterrupt):
        to_new(graph)
    assert seen(graph) == ends[is_new][0]
    # A build that finds nothing to change takes only the lock.
    with exclusive(graph.database):
        assert (seen(graph), stored(graph)) == ends[is_new]


def test_an_interrupted_first_build_leaves_no_graph(graph, ends):
    def failing():
        yield from NEW
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        change(graph, failing())
    assert stored(graph)["CropdocRecord"]
    assert not graph.database.exists()
    to_old(graph)
    assert (seen(graph), stored(graph)) == ends[0]


def test_a_graph_from_before_generations_is_read_and_changed(graph, ends):
    to_old(graph)
    for statement in (
        "MATCH (n) REMOVE n.generation",
        "MATCH ()-[e]->() REMOVE e.generation",
        "DROP INDEX CropdocRecordIndex",
        "CREATE CONSTRAINT CropdocRecordKey FOR (n:`CropdocRecord`) REQUIRE n.id IS UNIQUE",
    ):
        graph.database.read(statement, {})
    assert seen(graph) == ends[0][0]
    to_new(graph)
    assert (seen(graph), stored(graph)) == ends[1]


def test_reads_that_a_change_comes_between_are_done_again(graph_address):
    attempts = count()
    with Graph(graph_address) as writer, Graph(graph_address) as reader:
        to_old(writer)

        def two_reads(_):
            sources = reader.sources()
            if not next(attempts):
                to_new(writer)
                # As a health check would, on another thread.
                reader.database.revision()
            signs = reader.objects("symptom")
            return [signs[source.id] for source in sources]

        assert on_one_revision(reader.database, two_reads) == [["叶片卷曲"], ["叶背长霉"], ["梭形斑"]]


def test_a_reader_beside_a_writer_never_sees_a_mix(graph, neo4j_address, ends):
    to_old(graph)
    with Graph(neo4j_address) as reader, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [step(graph) for step in (to_new, to_old)])
        while not writing.done():
            assert on_one_revision(reader.database, lambda _: seen(reader)) in [view for view, _ in ends]
        writing.result()


@pytest.fixture
def relayed(graph, neo4j_address):
    to_old(graph)
    port = urlsplit(neo4j_address).port
    with Relay(port) as relay, Graph(neo4j_address.replace(f":{port}", f":{relay.port}")) as reader:
        assert len(reader.sources()) == len(OLD)
        yield relay, reader


def test_a_read_fails_while_the_server_hangs_and_works_afterwards(relayed):
    relay, reader = relayed
    with relay.hung(), pytest.raises(GraphUnavailable, match="Cannot use Neo4j"):
        reader.sources()
    assert len(reader.sources()) == len(OLD)


@pytest.mark.parametrize("password", ["Secr3t/x", "Secr3t#x", "Secr3t?x"])
def test_a_password_that_breaks_the_address_is_not_shown(password):
    with pytest.raises(CropdocError, match="CROPDOC_NEO4J_PASSWORD") as refusal:
        Graph(f"bolt://neo4j:{password}@127.0.0.1:7687")
    assert "Secr3t" not in str(refusal.value)


def test_the_first_read_after_a_restart_works(relayed):
    relay, reader = relayed
    relay.drop()
    assert len(reader.sources()) == len(OLD)


def test_a_slow_query_is_not_taken_for_a_hang(graph, monkeypatch):
    to_old(graph)
    monkeypatch.setattr("kg.neo4j_database._QUERY_SECONDS", 0.0001)
    assert graph.database.read(cypher.SOURCES, {}) == [list(d.records[0].source) for d in OLD]
