"""Spreads the models' work over a Ray cluster. Files are still read, and the graph written, here."""

import logging
import os
import socket
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from kg.errors import CropdocError
from models.config import ModelConfig
from models.loading import Reader, model_digest, model_files, open_reader
from models.runners import Device
from models.spans import Piece, Reading

# A dead worker's pieces go to another. Ray retries no error of our own.
_RETRIES = 5
# Usage reports, and a notice about a later Ray.
_TURNED_OFF = ("RAY_USAGE_STATS_ENABLED", "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO")
_MOST_IN_A_TASK = {"CPU": 64, "GPU": 2048}
# What this process has opened as a worker, by the model's digest.
_readers: dict[str, Reader] = {}


class ClusterReader:
    """The model's files travel with the work, so workers need only cropdoc itself."""

    def __init__(self, folder: Path, device: Device) -> None:
        import ray

        self.config = ModelConfig.load(folder)
        resources = ray.cluster_resources()
        kind = "GPU" if device != "cpu" and resources.get("GPU") else "CPU"
        if not resources.get(kind) or (device == "cuda" and kind == "CPU"):
            raise CropdocError(f"The Ray cluster has no {'GPU' if device == 'cuda' else 'CPU'} to work on.")
        self.workers, self._most = max(int(resources[kind]), 1), _MOST_IN_A_TASK[kind]
        files = ray.put({path.name: path.read_bytes() for path in model_files(folder)})
        # In a list, the files are fetched only by a worker that asks for them.
        self._model = model_digest(folder), [files], device if kind == "GPU" else "cpu", version("cropdoc")
        # Without max_calls, Ray would start a new process for each task on a GPU.
        options = {"num_gpus": int(kind == "GPU"), "max_calls": 0, "max_retries": _RETRIES}
        self._task = ray.remote(**options)(_read_on_worker)

    def read(self, pieces: Sequence[Piece]) -> list[Reading]:
        import ray

        size = min(self._most, len(pieces) // (2 * self.workers) + 1)
        tasks = [self._task.remote(pieces[i : i + size], *self._model) for i in range(0, len(pieces), size)]
        try:
            return [reading for readings in ray.get(tasks) for reading in readings]
        except (ray.exceptions.RayError, ConnectionError) as error:
            cause = getattr(error, "cause", error)
            cause = str(cause).strip().rpartition("\n")[2] or repr(cause)
            raise CropdocError(
                f"The Ray cluster failed: {cause} The same command resumes the build."
            ) from error


def _read_on_worker(
    pieces: Sequence[Piece], digest: str, files: list[Any], device: Device, wanted_version: str
) -> list[Reading]:
    import ray

    if digest not in _readers:
        if version("cropdoc") != wanted_version:
            raise CropdocError(f"A worker has cropdoc {version('cropdoc')}. Install {wanted_version} on all.")
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in ray.get(files[0]).items():
                Path(scratch, name).write_bytes(content)
            _readers[digest] = open_reader(Path(scratch), device)
    return _readers[digest].read(pieces)


@contextmanager
def joined(address: str) -> Iterator[None]:
    if not find_spec("ray"):
        raise CropdocError("--ray needs the ray extra: `uv run --extra ray`, or install cropdoc[ray].")
    _reach(address)
    os.environ.update(dict.fromkeys(_TURNED_OFF, "0"))
    import ray

    # Under `uv run`, Ray would start each worker in a new environment, made from a copy of this folder.
    ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise CropdocError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


def _reach(address: str) -> None:
    """Ray itself keeps trying a wrong address for many minutes."""
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        if not place.hostname or not place.port:
            raise ValueError("write it as HOST:PORT or ray://HOST:PORT")
        socket.create_connection((place.hostname, place.port), timeout=5).close()
    except (OSError, ValueError) as error:
        raise CropdocError(f"No Ray cluster answers at {address}: {error}.") from error
