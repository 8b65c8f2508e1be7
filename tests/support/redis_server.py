"""A real Redis server with a password, which keeps nothing on disk."""

from contextlib import ExitStack
from socket import create_connection

from tests.support.processes import free_port, require, running

PASSWORD = "a-redis-password"


class RedisServer(ExitStack):
    """`close` stops it, and `start` brings it back empty at the same address."""

    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", PASSWORD, "--save", ""]
        self.process = self.enter_context(
            running(
                [require("redis-server"), *options],
                lambda: create_connection(("127.0.0.1", self.port)).close(),
            )
        )
