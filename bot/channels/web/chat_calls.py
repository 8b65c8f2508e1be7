"""The widget's calls. A session id travels in the body, never in a cookie or an address."""

import os
from functools import partial
from typing import Any

from sanic import Blueprint, HTTPResponse, Request, json
from sanic.exceptions import InvalidUsage, NotFound, Unauthorized

from actions.understanding.message import MAX_MESSAGE
from bot.channels.web.origins import is_allowed, parse_origins
from bot.channels.web.sessions import Sessions
from bot.channels.web.welcome import welcome
from bot.locks import Retries
from bot.reception import Reception
from bot.workers import LONGEST_WAIT_SECONDS, Worker

REMEMBERED_TURNS = 2000
_REMEMBERED_SECONDS = 30 * 60
_LONGEST_ID = 128


def add_chat_calls(routes: Blueprint, reception: Reception, reader: Worker) -> None:
    allowed = parse_origins(os.environ.get("CROPDOC_ALLOWED_ORIGINS", ""))
    sessions = Sessions()
    retries = Retries("web-answers", LONGEST_WAIT_SECONDS, _REMEMBERED_SECONDS, REMEMBERED_TURNS)

    @routes.before_server_start
    async def join_other_processes(*_: object) -> None:
        await sessions.agree_on_key()

    @routes.middleware("request")
    async def refuse_other_sites(request: Request) -> HTTPResponse | None:
        if request.path.startswith("/web/chat/") and not is_allowed(request, allowed):
            return json({"error": "This site is not in the server's CROPDOC_ALLOWED_ORIGINS."}, 403)
        return None

    @routes.middleware("response")
    async def let_the_page_read(request: Request, reply: HTTPResponse) -> None:
        # A site that is not allowed gets only the refusal, and may read why.
        if request.path.startswith("/web/chat/"):
            reply.headers["Access-Control-Allow-Origin"] = "*"

    @routes.get("/web/chat/welcome")
    async def greet(_: Request) -> HTTPResponse:
        return json(await welcome(reader))

    @routes.post("/web/chat/session")
    async def start(_: Request) -> HTTPResponse:
        return json({"session": await sessions.issue()})

    @routes.post("/web/chat/ask")
    async def ask(request: Request) -> HTTPResponse:
        session, turn, text = _fields(request, session=str, turn=str, text=str)
        if not await sessions.is_issued(session):
            raise Unauthorized("This server did not issue that session. Start a new one.")
        if len(turn) > _LONGEST_ID:
            raise InvalidUsage(f"A turn's id has at most {_LONGEST_ID} characters.")
        # One character past the limit is enough for the assistant to say that the message is too long.
        question = session, text[: MAX_MESSAGE + 1]
        return json(await retries.once(repr((turn, question)), partial(reception.ask, "web", *question)))

    @routes.post("/web/chat/rate")
    async def rate(request: Request) -> HTTPResponse:
        if not reception.rate(*_fields(request, answer=str, helpful=bool)):
            raise NotFound("There is no such answer.")
        return json({})


def _fields(request: Request, **types: type) -> list[Any]:
    body = request.json
    if not isinstance(body, dict) or not all(isinstance(body.get(key), kind) for key, kind in types.items()):
        wanted = ", ".join(f"{key} ({kind.__name__})" for key, kind in types.items())
        raise InvalidUsage(f"Send a JSON object with {wanted}.")
    return [body[key] for key in types]
