"""`import cropdoc` gives what the commands give."""

import json
import re
import shutil
import subprocess
import sys

import pytest

import cropdoc
from tests.support import processes
from tests.support.processes import ROOT, SAMPLES, json_lines


def test_importing_loads_no_library():
    script = "import sys; before = set(sys.modules); import cropdoc; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {
        "cropdoc",
        "kg",
        "models",
    }


def test_build_gives_the_facts_that_export_writes(sample_graph, tmp_path, monkeypatch):
    monkeypatch.setenv("CROPDOC_GRAPH", str(tmp_path / "graph"))
    (tmp_path / "empty.txt").touch()
    shares = []
    report = cropdoc.build(str(SAMPLES), tmp_path / "empty.txt", on_progress=lambda _, s: shares.append(s))
    assert (report.built, list(report.failed), shares[-1]) == (2, ["empty.txt"], 1)
    exported = json_lines(processes.cropdoc("export", "--graph", sample_graph).stdout)
    assert exported and list(cropdoc.facts()) == exported


def test_columns_can_be_named(tmp_path):
    table, graph = tmp_path / "table.csv", tmp_path / "graph"
    table.write_text("甲,乙\n番茄叶霉病,叶背长出灰紫色霉层。\n", "utf-8")
    assert cropdoc.build(table, graph=graph, columns={"甲": "name", "乙": "symptoms"}).entries == 1
    assert {fact["subject"] for fact in cropdoc.facts(graph)} == {"番茄叶霉病"}


def test_tag_gives_the_spans_that_the_command_writes():
    text = "番茄叶霉病主要危害叶片，叶背长出灰紫色霉层，可用百菌清防治。"
    for options in [], ["--nested"]:
        [line] = json_lines(processes.cropdoc("tag", *options, stdin=json.dumps({"text": text})).stdout)
        spans = cropdoc.tag(text, nested=bool(options))
        assert spans and [[span.start, span.end, span.type] for span in spans] == line["spans"]


def test_chat_answers_as_the_rasa_agent_does(sample_graph):
    turns = [
        ("a", "大豆灰斑病有什么症状"),
        ("b", "番茄有哪些病"),
        ("a", "怎么防治"),
        ("b", "1"),
        ("a", "孩子喝了农药"),
        ("a", "用什么药"),
        ("c", "怎么防治"),
    ]
    lines = "".join(json.dumps({"session": session, "text": text}) + "\n" for session, text in turns)
    expected = json_lines(processes.cropdoc("ask", "--json", "--graph", sample_graph, stdin=lines).stdout)
    with cropdoc.Chat(sample_graph) as chat:
        answers = [chat.ask(text, session) for session, text in turns]
    assert [a.as_dict() | {"id": e["id"]} for a, e in zip(answers, expected, strict=True)] == expected
    assert answers[2].subjects == ["大豆灰斑病"]


def test_bad_input_raises_with_the_fix(tmp_path):
    graph = tmp_path / "graph"
    for call, reason in [
        (lambda: cropdoc.build(graph=graph), "Name the files"),
        (lambda: cropdoc.build(tmp_path / "absent", graph=graph), "No such file"),
        (lambda: cropdoc.build(SAMPLES, graph=graph, columns={"甲": "colour"}), "The roles are"),
        (lambda: next(cropdoc.facts(graph)), "no graph"),
        (lambda: cropdoc.Chat(graph), "no graph"),
    ]:
        with pytest.raises(cropdoc.CropdocError, match=reason):
            call()
    with pytest.raises(cropdoc.ModelError):
        cropdoc.tag("稻瘟病", model=tmp_path)


def test_the_documented_example_runs(tmp_path, monkeypatch, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.S)
    shutil.copytree(SAMPLES, tmp_path / "manuals")
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "多菌灵" in capsys.readouterr().out
