import json
from dataclasses import replace

import pytest
from defusedxml import ElementTree

from kg.schema import SECTIONS
from kg_builder.labels import read_labels
from kg_builder.labels.checks import find_faults
from kg_builder.labels.suggestions import doubt
from tests.support.processes import SAMPLES, cropdoc


def labels(*words):
    result = cropdoc("labels", *words)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def suggested(tmp_path_factory):
    path = tmp_path_factory.mktemp("suggested") / "all.jsonl"
    labels("suggest", SAMPLES, "--out", path)
    return path


def test_suggestions(suggested):
    rows = read_labels(suggested)
    assert len({row.text for row in rows}) == len(rows)
    assert all(row.subject and row.document and row.section in SECTIONS.values() for row in rows)
    assert all(span.relation and 0 <= span.confidence <= 1 for row in rows for span in row.spans)
    hosts = {row.text[span.start : span.end] for row in rows for span in row.spans if span.relation == "host"}
    assert "棉花" in hosts
    assert not any(fault.is_error for fault in find_faults({"all": rows}))


def test_sample_and_least_sure(tmp_path):
    (tmp_path / "empty.txt").touch()
    common = "suggest", SAMPLES, tmp_path / "empty.txt", "--sample", 9, "--out"
    assert "empty.txt: it is empty" in labels(*common, tmp_path / "sample").stderr
    labels(*common, tmp_path / "doubtful", "--least-sure", 3)
    sample = read_labels(tmp_path / "sample")
    assert len(sample) == 9
    assert read_labels(tmp_path / "doubtful") == sorted(sample, key=doubt, reverse=True)[:3]


def test_correcting_in_label_studio(suggested, tmp_path):
    config = ElementTree.fromstring(labels("convert", suggested, tmp_path / "tasks.json").stdout)
    offered = {label.get("value") for label in config.iter("Label")}
    rows = read_labels(suggested)
    assert offered >= {"Pest→similar", *(span.name for row in rows for span in row.spans)}
    assert read_labels(tmp_path / "tasks.json") == rows

    tasks = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    exported = [task | {"annotations": task["predictions"] * (index < 5)} for index, task in enumerate(tasks)]
    (tmp_path / "export.json").write_text(json.dumps(exported))
    assert read_labels(tmp_path / "export.json") == [
        replace(row, spans=[span._replace(confidence=None) for span in row.spans]) for row in rows[:5]
    ]


def test_rename(tmp_path):
    (tmp_path / "in.ann").write_text("[@叶#部位→reside_in*]", "utf-8")
    common = "convert", tmp_path / "in.ann", tmp_path / "out"
    labels(*common, "--rename", "部位=Part", "--rename", "reside_in=site")
    assert read_labels(tmp_path / "out")[0].as_json()["spans"] == [[0, 1, "Part", "site"]]
    assert "one of reside_in, 部位" in cropdoc("labels", *common, "--rename", "部分=Part").stderr


def test_split_then_check(suggested, tmp_path):
    labels("split", suggested, tmp_path / "sets", "--shares", "2:1:1")
    files = [tmp_path / "sets" / f"{name}.jsonl" for name in ("train", "dev", "test")]
    assert sum(len(read_labels(file)) for file in files) == len(read_labels(suggested))
    report = labels("check", *files).stdout
    assert "relation chemical_control" in report and "shared" not in report

    before = files[0].read_bytes()
    assert "also the input" in cropdoc("labels", "split", files[0], tmp_path / "sets").stderr
    assert files[0].read_bytes() == before
    assert "three numbers" in cropdoc("labels", "split", suggested, tmp_path, "--shares", "8:-1:3").stderr


def test_check_fails_on_errors(tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "叶", "spans": [[0, 2, "Part"]]}\n' * 12, "utf-8")
    result = cropdoc("labels", "check", tmp_path / "bad.jsonl")
    assert result.returncode == 1
    assert "bad.jsonl, line 2: bad offsets" in result.stdout and "bad offsets: 2 more" in result.stdout
