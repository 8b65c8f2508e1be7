"""The addresses that WeChat and WeCom call. Each exists only once its secrets are set."""

import logging
from functools import partial

from cachetools import TTLCache, cached
from sanic import Blueprint, HTTPResponse, Request
from sanic.response import raw

from bot.channels.wechat.account import CHANNELS, Account, configured_account
from bot.channels.wechat.chat import Chat
from bot.channels.wechat.envelope import opened, sealed, verification_echo
from bot.channels.wechat.errors import Malformed, NotAuthentic
from bot.channels.wechat.messages import NO_REPLY, addressed
from bot.reception import Reception

logger = logging.getLogger(__name__)


def wechat_blueprint(reception: Reception) -> Blueprint:
    routes = Blueprint("wechat")
    for account in filter(None, map(configured_account, CHANNELS)):
        _add_webhook(routes, account, Chat(account.channel, partial(reception.ask, account.channel)))
    return routes


def _add_webhook(routes: Blueprint, account: Account, chat: Chat) -> None:
    @routes.route(account.path, methods=["GET", "POST"], name=account.channel)
    async def webhook(request: Request) -> HTTPResponse:
        query = dict(request.query_args)
        try:
            if request.method == "GET":
                return _text(verification_echo(account, query))
            message = opened(account, query, request.body)
        except (Malformed, NotAuthentic) as error:
            _log_refusal(account.path, str(error))
            return _text(str(error).encode(), 400 if isinstance(error, Malformed) else 403)
        if not (text := await chat.reply(message)):
            # WeCom is acknowledged with an empty body.
            return _text(NO_REPLY if account.channel == "wechat" else b"")
        reply = addressed(message["ToUserName"], message["FromUserName"], "text", Content=text)
        return raw(sealed(account, query, reply), content_type="application/xml; charset=utf-8")


def _text(body: bytes, status: int = 200) -> HTTPResponse:
    # No signature covers an Official Account's echo, so a browser must never take it for a page.
    return raw(body, status, {"X-Content-Type-Options": "nosniff"}, "text/plain; charset=utf-8")


@cached(TTLCache(maxsize=64, ttl=60))
def _log_refusal(path: str, reason: str) -> None:
    """WeChat's console never shows the reason. Once a minute, so that strangers cannot fill the log."""
    logger.warning("Refused a request to %s: %s", path, reason)
