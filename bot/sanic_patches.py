"""Refuses malformed requests that Sanic 21.12, the release that Rasa needs, does not survive."""

from typing import Any

from sanic import Request
from sanic.exceptions import InvalidUsage
from sanic.http import Http


class CheckedRequest(Request):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        # With a negative length, Sanic's reader would spin for ever and take the whole server with it.
        if int(self.headers.get("content-length", 0)) < 0:
            raise InvalidUsage("Content-Length is negative.")


_stock_empty_request = Http.create_empty_request


def _create_empty_request(self: Http) -> None:
    """To refuse an address, Sanic would parse it again and fail in the same way."""
    self.url = None
    _stock_empty_request(self)


Http.create_empty_request = _create_empty_request  # type: ignore[method-assign]
