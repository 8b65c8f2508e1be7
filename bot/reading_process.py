"""A second process that reads a busy server's messages, so that the turns keep Python's lock to themselves.

Texts and readings are lines of JSON, in the same order. It ends when its input does, and so never outlives
the server.
"""

import asyncio
import json
import logging
import os
import socket
import subprocess
import sys
from collections import deque
from pathlib import Path

from actions.understanding.message import MAX_MESSAGE, Message, read_message, read_messages

logger = logging.getLogger(__name__)
# Decoding a group costs little more than decoding one, but no turn goes on until its group is read.
_GROUP = 4


class ReadingProcess(asyncio.Protocol):
    """For one event loop. Until it is started, and if it dies, messages are read in this process."""

    def __init__(self) -> None:
        self._unconnected: socket.socket | None = None
        self._transport: asyncio.Transport | None = None
        self._waiting: deque[asyncio.Future[bytes]] = deque()
        self._unsent = self._unfinished_line = b""

    def start(self) -> None:
        # Windows cannot give a process a socket as its input.
        if os.name == "nt":
            return
        self._unconnected, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-m", __name__],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                # Whatever goes wrong there recurs here, where it is logged without the user's text.
                stderr=subprocess.DEVNULL,
                cwd=Path(__file__).parents[1],
            )

    async def read(self, text: str) -> Message:
        loop = asyncio.get_running_loop()
        if ours := self._unconnected:
            self._unconnected = None
            transport, _ = await loop.create_connection(lambda: self, sock=ours)
            self._transport = transport
        if self._transport and self._transport.is_closing():
            # Not said as it happens, since Ctrl-C ends it a moment before the server.
            logger.error("The reading process has ended. The server carries on, more slowly.")
            self._transport = None
        # With no other turn to get on with, the journey would only add to the wait.
        if not self._transport or len(asyncio.all_tasks()) == 1:
            return read_message(text)
        self._waiting.append(reply := loop.create_future())
        if not self._unsent:
            loop.call_soon(self._send, self._transport)
        # One character over the limit is enough to show that a message is too long.
        self._unsent += json.dumps(text[: MAX_MESSAGE + 1]).encode() + b"\n"
        line = await reply
        return Message(**json.loads(line)) if line else read_message(text)

    def _send(self, transport: asyncio.Transport) -> None:
        """Texts that arrive together are read together."""
        transport.write(self._unsent)
        self._unsent = b""

    def data_received(self, data: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        for line in lines:
            self._answer_next(line)

    def connection_lost(self, exc: Exception | None) -> None:
        while self._waiting:
            self._answer_next(b"")

    def _answer_next(self, line: bytes) -> None:
        if not (reply := self._waiting.popleft()).cancelled():
            reply.set_result(line)


READING_PROCESS = ReadingProcess()


def _serve() -> None:
    # Loads the model before anyone waits for it.
    read_message("你好")
    with os.fdopen(sys.stdin.fileno(), "rb") as lines:
        while arrived := lines.peek():
            texts = [json.loads(lines.readline()) for _ in range(min(arrived.count(b"\n"), _GROUP) or 1)]
            print(*(json.dumps(vars(message)) for message in read_messages(texts)), sep="\n", flush=True)


if __name__ == "__main__":
    _serve()
