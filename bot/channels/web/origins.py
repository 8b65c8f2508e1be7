"""Which sites' pages may hold a conversation."""

import re
from urllib.parse import urlsplit

from sanic import Request

from bot.access import listed
from kg.errors import CropdocError

ANY = "*"
_DEFAULT_PORTS = {"http": 80, "https": 443}


def parse_origins(setting: str) -> set[str]:
    """The origins in CROPDOC_ALLOWED_ORIGINS, spelled as browsers send them."""
    return {word if word == ANY else _origin(word) for word in listed(setting)}


def is_allowed(request: Request, allowed: set[str]) -> bool:
    origin = request.headers.get("origin")
    return (
        origin is None
        or not allowed.isdisjoint({origin, ANY})
        # Our own pages. The first holds behind a proxy that changes Host; the second over plain HTTP.
        or request.headers.get("sec-fetch-site") == "same-origin"
        or origin.partition("://")[2] == request.host
    )


def _origin(written: str) -> str:
    try:
        url = urlsplit(written)
        host = (url.hostname or "").encode("idna").decode()
        port = "" if url.port in (None, _DEFAULT_PORTS[url.scheme]) else f":{url.port}"
    except (ValueError, KeyError):
        host = ""
    if not re.fullmatch(r"[\w.:-]+", host) or url.path.strip("/") or url.query or url.username:
        raise CropdocError(
            f"CROPDOC_ALLOWED_ORIGINS holds {written!r}. "
            "Give each site as https://host or https://host:port, with no path or wildcard."
        )
    return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{port}"
