"""Where a trained network runs: ONNX Runtime on a CPU, or torch on a GPU."""

import shutil
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from types import ModuleType
from typing import Literal, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from models.crf_decoding import Array
from models.errors import ModelError
from models.spans import Piece

Device = Literal["auto", "cpu", "cuda"]
Result = TypeVar("Result")


class Inputs(NamedTuple):
    """A padded batch."""

    ids: NDArray[np.int64]
    # What else the network is told of each token: (batch, length, ...).
    hints: NDArray[np.uint8]
    lengths: NDArray[np.int64]


Encode = Callable[[Sequence[Piece]], Inputs]
# Takes a batch and the network's outputs for it, padded.
Decode = Callable[[Sequence[Piece], list[Array]], list[Result]]


class Runner(Protocol):
    # NumPy or torch: whose arrays the outputs are.
    library: ModuleType

    def run(self, pieces: Sequence[Piece], encode: Encode, decode: Decode[Result]) -> list[Result]:
        """`pieces` come longest first, and their results in the same order."""

    def relate(self, pairs: Array, types: Array) -> Array:
        """The one-pass network's relation head."""

    def put(self, values: NDArray[np.generic]) -> Array: ...

    def get(self, values: Array) -> Array: ...


def padded(rows: Sequence[Array]) -> Array:
    """Stacks rows of different lengths, with zeros after each."""
    first = np.asarray(rows[0])
    if len(rows) == 1:
        return first[None]
    batch = np.zeros((len(rows), max(map(len, rows)), *first.shape[1:]), dtype=first.dtype)
    for index, row in enumerate(rows):
        batch[index, : len(row)] = row
    return batch


def chosen_device(device: Device) -> Literal["cpu", "cuda"]:
    # Importing torch takes seconds, so it is asked only where NVIDIA's driver is installed.
    if device != "cpu" and find_spec("torch") and (device == "cuda" or shutil.which("nvidia-smi")):
        from models.runners.torch_runner import has_cuda

        if has_cuda():
            return "cuda"
    if device == "cuda":
        raise ModelError("CUDA needs an NVIDIA GPU of 2018 or later, and the train extra. Use --device cpu.")
    return "cpu"
