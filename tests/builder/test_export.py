"""The export formats, and copying between the databases."""

import csv
import io
import shutil
from pathlib import Path
from unittest.mock import Mock

import networkx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kg.errors import CropdocError
from kg.graph import Graph
from kg.records import ACCEPTED, ADDED, REJECTED, Correction
from kg_builder.build import BuildOptions, build
from kg_builder.copying import copy_graph
from kg_builder.corrections import EDITED
from kg_builder.exports.graphml import graphml
from kg_builder.exports.lines import csv_lines
from kg_builder.output import NOT_XML, output_file
from tests.support.graphs import everything, manual, record, store
from tests.support.processes import SAMPLES, cropdoc, json_lines

TEXT = "叶片长出霉层，不同于根腐。"
STATED = [("site", "叶片"), ("symptom", "叶片长"), ("site", "根")]
CORRECTIONS = [
    Correction("a.md", "番茄叶霉病", relation, written, verdict, TEXT)
    for relation, written, verdict in [
        ("site", "根", REJECTED),
        ("symptom", "叶片长", EDITED),
        ("symptom", "叶片长出霉层", ADDED),
        ("region", "华北", ADDED),
    ]
]
STANDING = ["华北", "叶片", "叶片长出霉层", "白穗"]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("export") / "graph")
    with Graph(path) as graph:
        mould = record("番茄叶霉病", TEXT, *STATED)
        blast = record("稻瘟病", "形成白穗。", ("symptom", "白穗"), crop="水稻")
        store(graph, manual("a.md", mould, blast), corrections=CORRECTIONS)
    return path


def exported(writer, text):
    """What a format makes of one fact that has this text everywhere."""
    documents = [manual("a.md", record(text, text, ("site", text)))]
    return "".join(writer(Mock(read_documents=lambda _: documents))).encode()


def test_json_lines_are_the_default_and_hold_no_rejected_fact(address):
    facts = json_lines(cropdoc("export", "--graph", address).stdout)
    assert [fact["object"] for fact in facts] == STANDING
    assert (facts[2]["source"], facts[2]["part"]) == ({"document": "a.md", "quote": TEXT}, "叶片")


def test_csv_is_chosen_by_its_extension_and_marked_for_excel(address, tmp_path):
    assert cropdoc("export", "--graph", address, "--output", tmp_path / "facts.csv").returncode == 0
    content = (tmp_path / "facts.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["object"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))] == STANDING


@given(st.text("=+-@＝\t\r\n \",;'叶a1\0", min_size=1))
def test_no_csv_cell_is_a_formula_and_none_loses_text(text):
    [row] = csv.DictReader(io.StringIO(exported(csv_lines, text).decode("utf-8-sig"), newline=""))
    assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row.values())
    kept = text.replace("\0", " ")
    assert row["quote"] in (kept, f"'{kept}")


def test_graphml_has_an_edge_for_each_fact(address):
    network = networkx.parse_graphml(cropdoc("export", "--graph", address, "--format", "graphml").stdout)
    names = dict(network.nodes(data="label"))
    edges = {(names[tail], edge["relation"], names[head]) for tail, head, edge in network.edges(data=True)}
    assert {head for _, _, head in edges} == set(STANDING)
    assert ("稻瘟病", "symptom", "白穗") in edges


@given(st.text(min_size=1))
@example('</data>]]>&amp;"\r\n\x00\x1b\ufffe')
def test_graphml_is_valid_for_any_text(text):
    [(_, _, edge)] = networkx.read_graphml(io.BytesIO(exported(graphml, text))).edges(data=True)
    assert edge["quote"] == NOT_XML.sub(" ", text)


def test_training_gives_the_corrected_passages(address):
    rows = json_lines(cropdoc("export", "--graph", address, "--format", "training").stdout)
    spans = [[0, 2, "Part", "site"], [0, 6, "Feature", "symptom"], [10, 11, "Part", "none"]]
    assert rows == [{"text": TEXT, "subject": "番茄叶霉病", "section": "症状", "spans": spans}]


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "facts.csv"
    path.write_text("earlier")
    with pytest.raises(CropdocError, match="No space left"), output_file(path, "graph") as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("facts.csv", "earlier")]


def test_export_never_writes_over_the_graph(address):
    before = Path(address).read_bytes()
    result = cropdoc("export", "--graph", address, "--output", address)
    assert "what this command works on" in result.stderr
    assert Path(address).read_bytes() == before


def test_a_graph_goes_to_neo4j_and_back_whole(sample_graph, neo4j_address, tmp_path):
    start, end = str(shutil.copy(sample_graph, tmp_path)), str(tmp_path / "back")
    with Graph(start) as original, Graph(neo4j_address) as server, Graph(end) as back:
        verdict = Correction("vegetables.md", "番茄叶霉病", "host", "番茄", ACCEPTED, "")
        store(original, corrections=[verdict, *CORRECTIONS])
        result = cropdoc("copy", start, neo4j_address)
        assert result.returncode == 0
        assert "password" not in result.stderr
        copy_graph(server, back)
        assert everything(original) == everything(server) == everything(back)
        assert build([SAMPLES], back, BuildOptions()).built == 0


def test_a_target_that_holds_a_graph_is_replaced_only_on_request(address, graph_address):
    with Graph(address) as source, Graph(graph_address) as target:
        verdict = Correction("z.md", "黄瓜霜霉病", "site", "叶片", REJECTED, "")
        store(target, manual("z.md", record("黄瓜霜霉病", "叶片", ("site", "叶片"))), corrections=[verdict])
        revision = target.check()
        with pytest.raises(CropdocError, match="--replace"):
            copy_graph(source, target)
        with pytest.raises(CropdocError, match="same graph"):
            copy_graph(target, target, replace=True)
        assert target.check() == revision
        copy_graph(source, target, replace=True)
        assert everything(target) == everything(source)
