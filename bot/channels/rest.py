"""Rasa's REST channel, for programs that the operator trusts to name their senders."""

from sanic import Blueprint, HTTPResponse, Request, json
from sanic.exceptions import InvalidUsage

from bot.access import require_trusted
from bot.reception import Reception

MAX_SENDER = 128


def rest_blueprint(reception: Reception) -> Blueprint:
    routes = Blueprint("rest")

    @routes.post("/webhooks/rest/webhook")
    async def webhook(request: Request) -> HTTPResponse:
        sender, text = _trusted_message(request, "sender", "message")
        answer = await reception.ask("rest", sender, text)
        buttons = [{"title": choice["label"], "payload": choice["text"]} for choice in answer["choices"]]
        return json([{"recipient_id": sender, "text": answer["text"], "buttons": buttons}])

    @routes.post("/api/ask")
    async def ask(request: Request) -> HTTPResponse:
        return json(await reception.ask("rest", *_trusted_message(request, "session", "text")))

    return routes


def _trusted_message(request: Request, sender_key: str, text_key: str) -> tuple[str, str]:
    require_trusted(request)
    body = request.json
    sender, text = (
        (body.get(sender_key, "default"), body.get(text_key)) if isinstance(body, dict) else ("", None)
    )
    if not isinstance(text, str) or not isinstance(sender, str | int) or len(str(sender)) > MAX_SENDER:
        raise InvalidUsage(
            f'Send {{"{sender_key}": "ID", "{text_key}": "..."}}; an ID has up to {MAX_SENDER} characters.'
        )
    return str(sender), text
