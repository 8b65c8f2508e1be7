"""An embedded graph's file after accidents."""

import random
import shutil

import ladybug
import pytest

from kg import checksum
from kg.errors import GraphUnavailable
from kg.graph import Graph
from tests.kg.documents import change, document
from tests.support.graphs import contents
from tests.support.processes import cropdoc

DOCUMENTS = [document("a"), document("b", "黄瓜霜霉病", "多角形斑")]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with Graph(str(path := tmp_path_factory.mktemp("whole") / "graph")) as graph:
        change(graph, DOCUMENTS)
    return path


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / "graph")


def read(path):
    with Graph(str(path)) as graph:
        return contents(graph)


@pytest.mark.parametrize("share", [0.00001, 0.001, 0.5, 0.99])
def test_a_file_cut_short_is_refused(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(GraphUnavailable, match="Restore a copy"):
        read(path)


@pytest.mark.parametrize("filler", [bytes, random.Random(4).randbytes], ids=["zeros", "garbage"])
def test_an_overwritten_part_is_refused_or_was_unused(path, filler):
    content, refusals = path.read_bytes(), []
    size = len(content) // 16 + 1
    for start in range(0, len(content), size):
        path.write_bytes((content[:start] + filler(size) + content[start + size :])[: len(content)])
        try:
            assert read(path) == DOCUMENTS
        except GraphUnavailable as error:
            refusals.append(str(error))
    assert len(refusals) > 8
    assert all("Restore a copy" in refusal for refusal in refusals)


def test_one_changed_character_stops_reading_and_building(path):
    content = path.read_bytes().replace("多角形斑".encode(), "多角形班".encode())
    path.write_bytes(content)
    result = cropdoc("export", "--graph", path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    with Graph(str(path)) as graph, pytest.raises(GraphUnavailable, match="damaged"):
        change(graph, [document("c")])
    assert path.read_bytes() == content


def test_a_graph_from_before_checksums_is_read_and_changed(path):
    checksum.unseal(path)
    with Graph(str(path)) as graph:
        change(graph, remove=["a"])
    assert read(path) == DOCUMENTS[1:]


@pytest.mark.parametrize("statement", ["RETURN 1", "CREATE NODE TABLE Note(id STRING, PRIMARY KEY(id))"])
def test_its_owner_may_open_it_with_ladybug(path, statement):
    with ladybug.Database(path, max_db_size=1 << 30) as database, ladybug.Connection(database) as connection:
        connection.execute(statement)
    assert read(path) == DOCUMENTS
