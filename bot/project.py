"""The Rasa project's trained model, made on first use and whenever its files change."""

import hashlib
import logging
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from kg.errors import CropdocError
from kg.home import home

FOLDER = Path(__file__).parent
ENDPOINTS = FOLDER / "endpoints.yml"
_INPUTS = [FOLDER / "config.yml", FOLDER / "domain.yml", *sorted((FOLDER / "data").glob("*.yml"))]


def trained_model() -> Path:
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in _INPUTS)).hexdigest()[:12]
    model = home() / f"rasa-{digest}.tar.gz"
    if model.exists():
        return model
    if not os.access(home(), os.W_OK):
        raise CropdocError(f"Cannot write in {home()}. Set CROPDOC_HOME to a folder that you can write in.")
    with FileLock(home() / "rasa.lock"):
        if not model.exists():
            print("First use: preparing the assistant's rules.", file=sys.stderr)
            _train(model)
    return model


def _train(model: Path) -> None:
    # In a process of its own, Rasa's training leaves no output, cache or memory behind.
    with tempfile.TemporaryDirectory(dir=model.parent) as scratch:
        # With config.yml in the working folder, cropdoc's Rasa plugin applies here too.
        shutil.copy(FOLDER / "config.yml", scratch)
        inputs = ["--domain", FOLDER / "domain.yml", "--data", FOLDER / "data"]
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "rasa",
                "train",
                *map(str, inputs),
                "--out",
                ".",
                "--fixed-model-name",
                "model",
            ],
            cwd=scratch,
            env={**os.environ, "RASA_MAX_CACHE_SIZE": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            raise CropdocError(f"Rasa cannot train the project in {FOLDER}:\n{output[-2000:]}")
        Path(scratch, "model.tar.gz").replace(model)


def skip_telemetry_set_up() -> None:
    """Even with telemetry off, Rasa's command line would save "on" in the user's own Rasa settings."""
    import rasa.telemetry

    rasa.telemetry.initialize_telemetry = lambda: False


def quieten() -> None:
    """Rasa's dependencies warn of their own age at every start. Errors still show."""
    import structlog

    # A filter would not do: some of them reset the filters as they are imported.
    logging.captureWarnings(True)
    for name in "py.warnings", "rasa", "rasa_sdk", "sanic", "sanic.root":
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger().setLevel(logging.WARNING)
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
