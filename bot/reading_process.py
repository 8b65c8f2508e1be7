"""A second process that reads a busy server's messages, so that the turns keep Python's lock to themselves.

It ends when its input does, and so never outlives the server.
"""

import logging
import pickle
import subprocess
import sys
from pathlib import Path

from actions.understanding.message import Message, read_messages

logger = logging.getLogger(__name__)


class ReadingProcess:
    """For one thread at a time. Until it is started, and if it dies, messages are read in this process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Whatever goes wrong there recurs here, where it is logged without the user's text.
            stderr=subprocess.DEVNULL,
            cwd=Path(__file__).parents[1],
        )

    def read(self, texts: list[str]) -> list[Message]:
        if (process := self._process) and process.stdin and process.stdout:
            try:
                pickle.dump(texts, process.stdin)
                process.stdin.flush()
                messages: list[Message] = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                logger.error("The reading process has ended. The server carries on, more slowly.")
                self._process = None
                process.kill()
                process.wait()
            else:
                return messages
        return read_messages(texts)


READING_PROCESS = ReadingProcess()

if __name__ == "__main__":
    # Loads the model before anyone waits for it.
    read_messages(["你好"])
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        pickle.dump(read_messages(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
