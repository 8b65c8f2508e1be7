"""Opens a model folder on a device."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import numpy as np

from models.alphabet import Alphabet
from models.config import ModelConfig
from models.crf_decoding import Transitions
from models.errors import ModelError
from models.known_names import KnownNames
from models.one_pass_reader import OnePassReader
from models.pair_reader import PairReader
from models.runners import Device, Runner, chosen_device
from models.runners.onnx_runner import OnnxRunner
from models.spans import Piece, Reading

SHIPPED = Path(__file__).parent / "shipped"
TRANSITIONS_FILE = "transitions.npz"
TRANSITION_NAMES = ("start_transitions", "transitions", "end_transitions")
WEIGHTS_FILE = "weights.npz"


class Reader(Protocol):
    config: ModelConfig

    def read(self, pieces: Sequence[Piece]) -> list[Reading]:
        """`pieces` come longest first, and either all have spans or none has."""


def open_reader(folder: Path, device: Device = "cpu") -> Reader:
    config = ModelConfig.load(folder)
    # A folder of format 1 holds no weights for torch.
    on_gpu = chosen_device(device) == "cuda" and (device == "cuda" or bool(config.encoder))
    if not on_gpu:
        with explained_damage(folder):
            return _onnx_reader(folder, config)
    from models.networks.model import Model

    with explained_damage(folder):
        model = Model.load(folder)
    return model.on("cuda", half=True).reader()


@contextmanager
def explained_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    # The errors of ONNX Runtime, NumPy and torch have no narrower base class.
    except Exception as error:
        raise ModelError(f"{path} is damaged ({error}). Copy, install or train the model again.") from error


def model_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in (".json", ".txt", ".onnx", ".npz"))


def model_digest(folder: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in model_files(folder))).hexdigest()


def _onnx_reader(folder: Path, config: ModelConfig) -> Reader:
    alphabet = Alphabet.load(folder)
    runner: Runner = OnnxRunner(folder, config)
    if config.pair_network:
        return PairReader(config, alphabet, runner)
    with np.load(folder / TRANSITIONS_FILE) as stored:
        transitions = [
            Transitions(*(stored[f"{layer}.{name}"] for name in TRANSITION_NAMES))
            for layer in range(len(config.layers))
        ]
    names = KnownNames.load(folder) if config.known_name_types else KnownNames.none()
    return OnePassReader(config, alphabet, runner, names, transitions)
