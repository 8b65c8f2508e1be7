"""Takes a loopback server away from its clients, without the cost of starting it again."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, target_port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self._target_port = self.server_address[1], target_port
        self._is_cut, self._flowing = False, threading.Event()
        self._clients = []
        self._flowing.set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @contextmanager
    def hung(self):
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    @contextmanager
    def stopped(self):
        self._is_cut = True
        try:
            yield
        finally:
            self._is_cut = False

    def drop(self):
        """Ends the connections that are open, as a restart does."""
        for client in self._clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def finish_request(self, client, _):
        self._clients.append(client)
        with socket.create_connection(("127.0.0.1", self._target_port)) as server, suppress(OSError):
            other = {client: server, server: client}
            while (
                data := (end := select.select(list(other), [], [])[0][0]).recv(1 << 16)
            ) and not self._is_cut:
                self._flowing.wait()
                other[end].sendall(data)
