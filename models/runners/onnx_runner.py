"""Runs a model's int8 ONNX files on all cores, without torch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import ModuleType

import numpy as np
import onnxruntime

from models.config import ModelConfig
from models.crf_decoding import Array
from models.runners import Decode, Encode, Result, padded
from models.spans import Piece

RELATION_HEAD_FILE = "relations.onnx"
_BATCH = 32
_TOO_LITTLE_FOR_THREADS = 128


def network_file(config: ModelConfig) -> str:
    return "pairs.onnx" if config.pair_network else "tagger.onnx"


class OnnxRunner:
    library: ModuleType = np

    def __init__(self, folder: Path, config: ModelConfig) -> None:
        self._network = _session(folder / network_file(config))
        self._input_names = [given.name for given in self._network.get_inputs()]
        if config.relations and not config.pair_network:
            self._relation_head = _session(folder / RELATION_HEAD_FILE)

    def run(self, pieces: Sequence[Piece], encode: Encode, decode: Decode[Result]) -> list[Result]:
        def run_batch(batch: Sequence[Piece]) -> list[Result]:
            # int8 scales are set by all the values in a call. One call a window is as fast on a CPU
            # as a padded batch, and a text's spans then never depend on what it was batched with.
            rows = [
                self._call(ids=ids[:length], hints=hints[:length])
                for ids, hints, length in zip(*encode(batch), strict=True)
            ]
            return decode(batch, [padded(output) for output in zip(*rows, strict=True)])

        if sum(len(piece.text) for piece in pieces) <= _TOO_LITTLE_FOR_THREADS:
            return run_batch(pieces) if pieces else []
        cores = _cores()
        size = min(_BATCH, len(pieces) // cores + 1)
        with ThreadPoolExecutor(cores) as pool:
            batches = pool.map(run_batch, (pieces[i : i + size] for i in range(0, len(pieces), size)))
            return [result for batch in batches for result in batch]

    def _call(self, **inputs: Array) -> Array:
        return self._network.run(None, {name: inputs[name] for name in self._input_names})

    def relate(self, pairs: Array, types: Array) -> Array:
        return self._relation_head.run(None, {"pairs": pairs, "types": types})[0]

    def put(self, values: Array) -> Array:
        return values

    get = put


def _cores() -> int:
    """Ray, like other schedulers, says through OMP_NUM_THREADS how many a task was given."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(given), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _session(path: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Batches run side by side, which keeps every core busy through the Python between calls.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
