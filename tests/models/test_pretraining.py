"""From a stock BERT to a tagger, with the project's own commands."""

import json
import logging

from models.alphabet import Alphabet
from models.config import ModelConfig
from tests.support.in_process import run
from tests.support.processes import SAMPLES


def test_an_encoder_is_adapted_distilled_and_trained_on(encoder, tmp_path, caplog):
    caplog.set_level(logging.INFO, "models")
    row = {"text": "二化螟 和三化螟 为害水稻。", "spans": [[0, 3, "Pest"]]}
    (tmp_path / "text.jsonl").write_text(json.dumps(row))
    shared = [
        SAMPLES,
        "--text",
        tmp_path / "text.jsonl",
        "--epochs",
        3,
        "--batch-tokens",
        600,
        "--rate",
        5e-3,
    ]
    run("pretrain", "adapt", tmp_path / "large", "--encoder", encoder, *shared)
    run("pretrain", "distil", tmp_path / "small", "--teacher", tmp_path / "large", "--width", 32, *shared)
    losses = [float(message.split()[-1]) for message in caplog.messages if "loss" in message]
    assert losses[2] < losses[0]
    assert losses[5] < losses[3]
    tokens = set(Alphabet.load(tmp_path / "small").tokens)
    assert {"螟", "[SPACE]", "稻"} < tokens
    assert not {"##ing", "龘"} & tokens
    start = ["--recipe", "bert-crf", "--encoder", tmp_path / "small", "--epochs", 1]
    run("train", tmp_path / "model", "--labels", tmp_path / "text.jsonl", *start)
    settings = ModelConfig.load(tmp_path / "model").encoder
    assert (settings["hidden_size"], settings["num_hidden_layers"]) == (32, 4)
