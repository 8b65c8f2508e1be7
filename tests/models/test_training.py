"""Whole small runs of `cropdoc train`, and what is done with their models."""

import json
import logging
import shutil

import numpy as np
import pytest
import torch

from kg.errors import CropdocError
from models.alphabet import Alphabet
from models.config import ModelConfig
from models.errors import ModelError
from models.extractor import Extractor, load_extractor
from models.networks.model import Model
from models.training import loop
from models.training.recipe import Recipe, presets
from tests.support.in_process import run
from tests.support.processes import cropdoc, json_lines

ROWS = [
    {
        "text": f"{pest}{verb}{crop}。",
        "subject": pest,
        "section": "简介",
        "spans": [[0, 3, "Pest", "none"], [6, 8, "Crop", relation]],
    }
    for crop in ("水稻", "小麦", "番茄", "玉米")
    for pest in ("二化螟", "棉铃虫", "灰飞虱")
    for verb, relation in (("常为害", "host"), ("不取食", "none"))
]
QUICK = ["--epochs", 12, "--batch-size", 4, "--encoder-rate", 3e-3, "--head-rate", 2e-2]
TAGGERS = ["bert", "bert-bilstm", "bert-crf", "bert-bilstm-crf", "bilstm-crf", "quick"]
RELATION_MODELS = ["bbcpf", "bert-cls", "bert-entity", "cnn", "pcnn", "rnn", "birnn"]


def written(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return written(tmp_path_factory.mktemp("labels") / "set.jsonl", ROWS)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, labels, encoder):
    """Gives the folder of a preset's model, training it once."""
    root = tmp_path_factory.mktemp("models")

    def train(preset):
        if not (root / preset).exists():
            start = ["--encoder", encoder] if Recipe.load(preset).encoder else []
            rates = ["--head-rate", 3e-3, "--optimizer", "adam"] if preset in RELATION_MODELS else []
            run("train", root / preset, "--recipe", preset, "--labels", labels, *start, *QUICK, *rates)
        return root / preset

    return train


def f1(report, table, label="all"):
    [lines] = [part.splitlines() for part in report.split("\n\n") if part.startswith(table)]
    return next(float(line.split()[-1]) for line in lines if line[:24].strip() == label)


def test_every_preset_loads():
    assert {*TAGGERS, *RELATION_MODELS} < set(presets())
    assert all(Recipe.load(name).stages for name in presets())
    assert Recipe.load("bbcpf").encoder == "hfl/chinese-pert-base"


@pytest.mark.parametrize("preset", TAGGERS)
def test_each_tagger_learns(preset, trained, labels):
    assert f1(run("evaluate", labels, "--model", trained(preset)), "entities") == 100
    assert "螟" in Alphabet.load(trained(preset)).tokens


@pytest.mark.parametrize("preset", RELATION_MODELS)
def test_each_relation_model_learns_what_types_alone_cannot_tell(preset, trained, labels):
    report = run("evaluate", labels, "--model", trained("bilstm-crf"), "--relation-model", trained(preset))
    assert f1(report, "relations of gold spans") == f1(report, "triples") == 100
    assert f1(report, "relations of gold spans", "all, from types only") == 75


def test_the_first_papers_two_models_build_a_graph(trained, tmp_path):
    (tmp_path / "二化螟.md").write_text(
        "# 二化螟\n\n## 简介\n\n二化螟常为害水稻。\n\n## 症状\n\n二化螟不取食番茄。\n"
    )
    models = ["--model", trained("bert-bilstm-crf"), "--relation-model", trained("bbcpf")]
    run("build", tmp_path / "二化螟.md", "--graph", tmp_path / "graph", *models)
    facts = json_lines(cropdoc("export", "--graph", tmp_path / "graph").stdout)
    assert [(fact["relation"], fact["object"]) for fact in facts] == [("host", "水稻")]
    with pytest.raises(ModelError, match="holds a relation model"):
        run("build", tmp_path / "二化螟.md", "--graph", tmp_path / "graph", "--model", trained("bbcpf"))


def test_a_tagger_of_other_types_is_trained_from_columns_but_builds_no_graph(tmp_path):
    sentence = "种 O\n郑 B-品种\n单 I-品种\n好 O\n\n"
    (tmp_path / "own.bio").write_text(sentence * 20, "gb18030")
    run("train", tmp_path / "m", "--recipe", "bilstm-crf", "--labels", tmp_path / "own.bio", *QUICK)
    [tagged] = json_lines(cropdoc("tag", "--model", tmp_path / "m", stdin='{"text": "种郑单好"}').stdout)
    assert tagged["spans"] == [[1, 3, "品种"]]
    with pytest.raises(CropdocError, match="knows none of the graph's types"):
        run("build", tmp_path / "own.bio", "--graph", tmp_path / "graph", "--model", tmp_path / "m")


def test_fine_tuning_adds_a_type_and_keeps_what_the_shipped_model_knew(tmp_path):
    rows = [
        {"text": f"{verb}{name}等品种。", "spans": [[2, 2 + len(name), "Variety"]]}
        for verb in ("选用", "种植", "推广")
        for name in ("郑单958", "扬麦20", "中黄13", "汕优63")
    ]
    recipe = {"start": "shipped", "sources_of": "fine-tune", "stages": [{"epochs": 25, "encoder_rate": 1e-5}]}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    own = ["--labels", written(tmp_path / "own.jsonl", rows), "--head-rate", 4e-3, "--batch-size", 4]
    run("train", tmp_path / "m", "--recipe", tmp_path / "recipe.json", *own)
    new, old = load_extractor(tmp_path / "m").read([("选用先玉335等品种。", ""), ("稻瘟病打什么药", "")])
    assert (2, 7, "Variety") in [span[:3] for span in new.spans]
    assert (0, 3, "Disease") in [span[:3] for span in old.spans]
    assert max(old.kinds, key=old.kinds.get) == "chemical"


@pytest.mark.parametrize(("own_rate", "companion_rate"), [(0, 0.04), (0.02, 0)])
def test_a_companion_is_kept_only_if_it_helps(own_rate, companion_rate, labels, tmp_path):
    def recipe(name, rate, **settings):
        stage = {"epochs": 15, "batch_size": 4, "encoder_rate": rate, "head_rate": rate, "crf_rate": rate}
        (tmp_path / name).write_text(json.dumps({"stages": [stage], "patience": 0, **settings}))
        return str(tmp_path / name)

    second = recipe("second.json", companion_rate, vector_width=16, model={"lstm_width": 24})
    first = recipe("first.json", own_rate, known_names=True, companion=second)
    run("train", tmp_path / "m", "--recipe", first, "--labels", labels, "--dev", labels)
    assert bool(ModelConfig.load(tmp_path / "m").companion) == bool(companion_rate)
    assert f1(run("evaluate", labels, "--model", tmp_path / "m"), "entities") == 100
    in_torch = Extractor(Model.load(tmp_path / "m").on("cpu", half=False).reader())
    assert [span[:3] for span in in_torch.read([(ROWS[0]["text"], "")])[0].spans] == [
        (0, 3, "Pest"),
        (6, 8, "Crop"),
    ]


def test_a_companion_with_an_encoder_is_refused_before_any_training(labels, tmp_path):
    (tmp_path / "own.json").write_text(json.dumps({"stages": [{"epochs": 1}], "companion": "bert"}))
    with pytest.raises(ModelError, match="must start from nothing"):
        run("train", tmp_path / "m", "--recipe", tmp_path / "own.json", "--labels", labels)
    assert not (tmp_path / "m").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(trained, labels, tmp_path, monkeypatch):
    command = ["train", tmp_path, "--recipe", "bilstm-crf", "--labels", labels, *QUICK]
    epoch, done = loop.Training._epoch, []

    def interrupted(self, optimizer, stage, index, *rest):
        done.append(index)
        if len(done) == 4:
            raise ModelError("The power failed.")
        return epoch(self, optimizer, stage, index, *rest)

    monkeypatch.setattr(loop.Training, "_epoch", interrupted)
    with pytest.raises(ModelError, match="power"):
        run(*command)
    run(*command)
    assert done == [0, 1, 2, 3, *range(3, 12)]
    resumed, unbroken = (
        Model.load(folder).network.state_dict() for folder in (tmp_path, trained("bilstm-crf"))
    )
    assert all(torch.equal(resumed[name], unbroken[name]) for name in unbroken)
    with pytest.raises(ModelError, match="other data or settings"):
        run(*command, "--seed", 1)


def test_training_stops_early_and_keeps_the_best_epoch(labels, tmp_path, caplog):
    caplog.set_level(logging.INFO, "models")
    run(
        "train",
        tmp_path,
        "--recipe",
        "bilstm-crf",
        "--labels",
        labels,
        "--dev",
        labels,
        *QUICK,
        "--epochs",
        40,
    )
    scores = [float(message.split()[-1]) for message in caplog.messages if "dev F1" in message]
    assert len(scores) == scores.index(100) + 1 + 5 < 40
    assert caplog.messages[-1] == f"Keeping epoch {scores.index(100) + 1}"


@pytest.mark.parametrize("header", ["", "3 4\n"], ids=["GloVe", "Word2Vec"])
def test_character_vectors_are_the_start(header, labels, tmp_path):
    (tmp_path / "v.txt").write_text(header + "稻 1 0 0 1\n水稻 9 9 9 9\n荞 0 2 -2 0 \n", "utf-8")
    run(
        "train",
        tmp_path,
        "--recipe",
        "cnn",
        "--labels",
        labels,
        "--vectors",
        tmp_path / "v.txt",
        "--epochs",
        1,
    )
    model = Model.load(tmp_path)
    unused = model.network.encoder.embeddings().weight[model.alphabet["荞"]].detach().numpy()
    assert np.allclose(unused / unused[1], [0, 1, -1, 0])
    assert "水稻" not in model.alphabet.tokens


def test_evaluate_draws_the_confusions_and_lists_the_mistakes(tmp_path):
    rows = [{"text": "稻瘟病为害水稻。", "spans": [[0, 3, "Pest"], [3, 5, "Disease"], [5, 7, "Crop"]]}]
    files = ["--plot", tmp_path / "plot.png", "--errors", tmp_path / "errors.jsonl"]
    report = run("evaluate", written(tmp_path / "set.jsonl", rows), *files)
    assert (f1(report, "entities", "Crop"), f1(report, "entities")) == (100, 40)
    mistakes = json_lines((tmp_path / "errors.jsonl").read_text("utf-8"))
    assert [(m["span"], m["gold"], m["found"]) for m in mistakes] == [
        ("稻瘟病", "Pest", "Disease"),
        ("为害", "Disease", None),
    ]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("spans", "options", "message"),
    [
        ([[0, 9, "Crop"]], [], "bad offsets"),
        ([[0, 2, "Crop"], [1, 3, "Pest"]], [], "overlap"),
        ([], ["--recipe", "bilstm-crf"], "hold no span"),
        ([[0, 2, "Crop"]], ["--recipe", "cnn"], "no spans with a relation"),
        ([[0, 2, "Crop"]], ["--recipe", "berth"], "neither a file nor a preset"),
        ([[0, 2, "Crop"]], ["--recipe", "base"], "does not draw from --labels"),
        ([[0, 2, "Crop"]], ["--encoder", "/no/such/folder"], "Cannot load the encoder"),
        ([[0, 2, "Crop"]], ["--vectors", "/no/such/file"], "Word2Vec or GloVe"),
    ],
)
def test_bad_input_is_explained_before_anything_is_written(spans, options, message, tmp_path):
    labels = written(tmp_path / "set.jsonl", [{"text": "水稻螟虫", "spans": spans}])
    with pytest.raises((CropdocError, ModelError), match=message):
        run("train", tmp_path / "model", "--labels", labels, *options)
    assert not (tmp_path / "model").exists()


def test_a_folder_of_format_1_still_reads(trained, tmp_path):
    folder = shutil.copytree(trained("bert-bilstm-crf"), tmp_path / "old")
    kept = ("layers", "relations", "kinds", "lstm_width", "relation_width", "window")
    settings = {name: getattr(ModelConfig.load(folder), name) for name in kept}
    (folder / "config.json").write_text(json.dumps({"format_version": 1, **settings}))
    for name in "weights.npz", "names.npz":
        (folder / name).unlink()
    [(spans, _)] = load_extractor(folder).read([("灰飞虱常为害小麦。", "灰飞虱/简介")])
    assert [span.relation for span in spans] == ["none", "host"]


def test_what_would_train_the_wrong_model_or_overwrite_one_is_refused(trained, labels, tmp_path):
    bare = written(tmp_path / "bare.jsonl", [{"text": "水稻", "spans": [[0, 2, "Crop"]]}])
    (tmp_path / "cut").mkdir()
    (tmp_path / "cut" / "checkpoint.pt").write_bytes(b"PK")
    for out, options, message in (
        (tmp_path / "m", ["--recipe", "cnn", "--dev", bare], "dev labels hold no"),
        (tmp_path / "m", ["--recipe", "bert-crf", "--start", trained("cnn")], "another kind of model"),
        (trained("cnn"), ["--recipe", "cnn", "--start", trained("cnn")], "would overwrite"),
        (trained("bilstm-crf"), ["--recipe", "bilstm-crf", *QUICK, "--dev", labels], "other data"),
        (bare, ["--recipe", "cnn"], "Cannot write"),
        (tmp_path / "cut", ["--recipe", "cnn"], "is damaged"),
    ):
        with pytest.raises(ModelError, match=message):
            run("train", out, "--labels", labels, *options)


def test_each_file_speaks_only_for_its_own_types_and_a_relation_needs_a_subject(tmp_path):
    crops = written(tmp_path / "a.jsonl", [{"text": "水稻叶片", "spans": [[0, 2, "Crop", "host"]]}] * 9)
    parts = written(tmp_path / "b.jsonl", [{"text": "水稻叶片", "spans": [[2, 4, "Part"]]}] * 9)
    run("train", tmp_path / "m", "--recipe", "bilstm-crf", "--labels", crops, "--labels", parts, *QUICK)
    extractor = load_extractor(tmp_path / "m")
    assert [span[:3] for span in extractor.read([("水稻叶片", "")])[0].spans] == [
        (0, 2, "Crop"),
        (2, 4, "Part"),
    ]
    assert extractor.tagger.config.relations == {}


def test_triples_are_judged_only_on_the_types_that_the_file_marks(tmp_path):
    row = {
        "text": "为害水稻的叶片。",
        "subject": "稻瘟病",
        "section": "症状",
        "spans": [[2, 4, "Crop", "host"]],
    }
    assert f1(run("evaluate", written(tmp_path / "set.jsonl", [row])), "triples") == 100


def test_fine_tuning_ones_own_tagger_keeps_its_types(trained, labels, tmp_path):
    run("train", tmp_path, "--start", trained("bilstm-crf"), "--labels", labels, "--epochs", 1)
    assert ModelConfig.load(tmp_path).layers == [["Crop", "Pest"]]
    assert f1(run("evaluate", labels, "--model", tmp_path), "entities") == 100
