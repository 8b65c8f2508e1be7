"""A Rasa bot as its tutorials set one up: Jieba, character n-grams, DIET, TED and an action server."""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from aiohttp.test_utils import unused_port

from benchmarks.servers import Server, started
from data import FOLDER

RASA = [sys.executable, "-m", "rasa"]
_EXAMPLES_A_KIND = 20
_CONFIG = {
    "recipe": "default.v1",
    "assistant_id": "stock",
    "language": "zh",
    "pipeline": [
        {"name": "JiebaTokenizer"},
        {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
        # More epochs would make it more accurate and no faster or slower to serve.
        {"name": "DIETClassifier", "epochs": 3},
    ],
    "policies": [
        {"name": "MemoizationPolicy"},
        {"name": "RulePolicy"},
        {"name": "TEDPolicy", "epochs": 3, "max_history": 5},
    ],
}
_ACTION = """
from rasa_sdk import Action

class Reply(Action):
    def name(self):
        return "action_reply"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="fixed text, with no graph behind it")
        return []
"""


def trained(folder: Path) -> Callable[[], AbstractContextManager[Server]]:
    """Trains the bot, and returns what starts it."""
    os.environ.update(RASA_TELEMETRY_ENABLED="false", SANIC_HOST="127.0.0.1")
    port, action_port = unused_port(), unused_port()
    _write_project(folder, action_port)
    subprocess.run([*RASA, "train"], cwd=folder, capture_output=True, check=True)
    actions = [sys.executable, "-m", "rasa_sdk", "--actions", "stock_actions", "--port", str(action_port)]
    serve = [*RASA, "run", "--interface", "127.0.0.1", "--port", str(port)]
    return partial(started, [actions, serve], port, str(folder))


def _write_project(folder: Path, action_port: int) -> None:
    examples = defaultdict(list)
    for line in (FOLDER / "questions" / "entries.tsv").read_text("utf-8").splitlines():
        kinds, text = line.split("\t")
        examples[kinds.split(",")[0]].append(re.sub(r"\[. |\]", "", re.sub(r"\{.\}", "稻瘟病", text)))
    nlu = [
        {"intent": k, "examples": "".join(f"- {t}\n" for t in v[:_EXAMPLES_A_KIND])}
        for k, v in examples.items()
    ]
    steps = {kind: [{"intent": kind}, {"action": "action_reply"}] for kind in examples}
    files = {
        "config": _CONFIG,
        "domain": {"version": "3.1", "intents": list(examples), "actions": ["action_reply"]},
        "endpoints": {"action_endpoint": {"url": f"http://127.0.0.1:{action_port}/webhook"}},
        "credentials": {"rest": None},
    }
    for name, content in files.items():
        (folder / f"{name}.yml").write_text(json.dumps(content, ensure_ascii=False), "utf-8")
    (folder / "data").mkdir()
    for key, items in ("nlu", nlu), ("stories", [{"story": k, "steps": s} for k, s in steps.items()]):
        (folder / "data" / f"{key}.yml").write_text(
            f"{key}: {json.dumps(items, ensure_ascii=False)}\n", "utf-8"
        )
    (folder / "stock_actions.py").write_text(_ACTION)
