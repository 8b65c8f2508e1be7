import json
import os
import subprocess
import sys

ASSISTANT = """
import asyncio, json, sys
import bot
from bot.assistant import Assistant

answer = asyncio.run(Assistant().ask("ask", "farmer", "大豆灰斑病有什么症状"))
loaded = sorted({"tensorflow", "sklearn", "matplotlib", "aiogram", "apscheduler"} & set(sys.modules))

from rasa.core.channels import BUILTIN_CHANNELS
from rasa.core.featurizers.tracker_featurizers import ragged_array_to_ndarray

late = ["telegram" in BUILTIN_CHANNELS, ragged_array_to_ndarray([[1], [2]]).tolist()]
print(json.dumps([answer["subjects"], loaded, late]))
"""


def test_rasas_unused_parts_load_only_when_they_are_used(sample_graph):
    environment = os.environ | {"CROPDOC_GRAPH": sample_graph}
    done = subprocess.run([sys.executable, "-c", ASSISTANT], capture_output=True, env=environment, check=True)
    assert json.loads(done.stdout.splitlines()[-1]) == [["大豆灰斑病"], [], [True, [[1], [2]]]]
