"""Runs cropdoc as its users do."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
CROPDOC = [sys.executable, "-m", "cropdoc"]


def cropdoc(*words, stdin="", **environment):
    return subprocess.run(
        [*CROPDOC, *map(str, words)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | environment,
        timeout=300,
    )


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def require(program):
    """The program's path. Its absence skips the test, except in CI."""
    if path := shutil.which(program):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def request(url, body=None, headers=None):
    """The status and the bytes of a GET, or of a POST if there is a body."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(url, data, headers or {}), timeout=20) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


@contextmanager
def running(command, is_ready, cwd=None, **environment):
    """The process, whose `output()` is what it has written so far."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, cwd=cwd, env=os.environ | environment)
        process.output = lambda: os.pread(log.fileno(), 1 << 24, 0).decode(errors="replace")
        try:
            deadline = time.monotonic() + 180
            while not _succeeds(is_ready):
                if process.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"{command} did not start:\n{process.output()}")
                time.sleep(0.2)
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def server_process(graph, command="serve", **environment):
    """`cropdoc serve` on a free loopback port, with its `port` and `url`."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    words = [*CROPDOC, command, "--graph", str(graph), "--port", str(port)]
    with running(words, lambda: request(f"{url}/health"), **environment) as process:
        process.port, process.url = port, url
        yield process


@contextmanager
def served(graph, command="serve", **environment):
    """The address of `cropdoc serve` on a free loopback port."""
    with server_process(graph, command, **environment) as process:
        yield process.url


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.1)


def _succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
