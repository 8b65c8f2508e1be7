"""The pages, and the calls that their scripts make."""

from sanic import Blueprint, HTTPResponse, Request, json

from bot.access import client_of
from bot.channels.web.assets import add_assets
from bot.channels.web.chat_calls import add_chat_calls
from bot.channels.web.explorer_calls import add_explorer_calls
from bot.rate_limit import RateLimit
from bot.reception import Reception

_CALLS = ("/web/chat/", "/web/graph/")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would give our own pages' Origin as null.
    "Referrer-Policy": "same-origin",
}


def web_blueprint(reception: Reception) -> Blueprint:
    routes = Blueprint("web")
    add_assets(routes)
    # The pages read the graph on a thread of their own, so that a slow search delays no turn.
    reader = reception.health.graph_reader("pages")
    add_chat_calls(routes, reception, reader)
    add_explorer_calls(routes, reader)
    limit = RateLimit("web")

    @routes.middleware("request")
    async def limit_calls(request: Request) -> HTTPResponse | None:
        if request.path.startswith(_CALLS) and (seconds := await limit.seconds_to_wait(client_of(request))):
            return json({"error": "Too many requests from this address."}, 429, {"Retry-After": str(seconds)})
        return None

    @routes.middleware("response")
    async def protect(_: Request, reply: HTTPResponse) -> None:
        reply.headers.update(_HEADERS)
        reply.headers.setdefault("Cache-Control", "no-store")

    return routes
