"""Starts a bot on loopback and times calls to it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import psutil
from aiohttp.test_utils import unused_port

CROPDOC = [sys.executable, "-m", "cropdoc"]
REST = "/webhooks/rest/webhook"
_START_SECONDS = 300


@dataclass
class Server:
    port: int
    processes: list[psutil.Popen]
    start_up_seconds: float = 0.0

    @cached_property
    def _connection(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port)

    def call(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        self._connection.request("GET" if body is None else "POST", path, data)
        reply = self._connection.getresponse()
        if reply.status != 200:
            raise RuntimeError(f"{path} answered {reply.status}: {reply.read()[:200]!r}")
        return json.load(reply)

    def say(self, sender: str, text: str) -> Any:
        return self.call(REST, {"sender": sender, "message": text})

    def reconnect(self) -> None:
        """Servers drop a connection that has been idle for a few seconds."""
        self._connection.close()

    def megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self._with_children()) / 2**20

    def processor_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self._with_children())

    def _with_children(self) -> list[psutil.Process]:
        return [each for process in self.processes for each in (process, *process.children(recursive=True))]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - start)


@contextmanager
def started(commands: list[list[str]], port: int, folder: str | None = None) -> Iterator[Server]:
    """Start-up lasts until a first message is answered."""
    start = time.perf_counter()
    with ExitStack() as stack:
        server = Server(port, [])
        for command in commands:
            process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.terminate)
            server.processes.append(process)
        while not server.start_up_seconds:
            try:
                server.say("first", "你好")
                server.start_up_seconds = time.perf_counter() - start
            except OSError:
                has_ended = any(process.poll() is not None for process in server.processes)
                if has_ended or time.perf_counter() - start > _START_SECONDS:
                    raise
                server.reconnect()
                time.sleep(0.05)
        yield server


@contextmanager
def cropdoc_serving(graph: str) -> Iterator[Server]:
    port = unused_port()
    with started([[*CROPDOC, "serve", "--graph", graph, "--port", str(port)]], port) as server:
        yield server


def use_cropdoc_once(graph: str, home: Path) -> None:
    """First use trains Rasa's rules, which is no part of a usual start."""
    os.environ.update(CROPDOC_HOME=str(home), CROPDOC_RATE_LIMIT="0")
    subprocess.run([*CROPDOC, "ask", "你好", "--graph", graph], stdout=subprocess.DEVNULL, check=True)
