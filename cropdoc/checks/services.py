"""Checks of the graph and of the servers that the settings name. None of them writes."""

import asyncio
import os
from urllib.parse import urlsplit

from bot.store import redis_url
from cropdoc.checks import Caution
from kg import cypher
from kg.errors import CropdocError
from kg.graph import Graph
from kg.home import home_path


def graph(address: str | None) -> str:
    with Graph(address or str(home_path() / "graph")) as source:
        if not address and not source.database.exists():
            return "none yet; the first use builds it from the starter handbook"
        source.check()
        [(form, _)] = source.database.read(cypher.FORMAT, {})
        entries = {record.entry for record in source.sources()}
        where = source.database.address
        found = f"{'Neo4j at ' if '://' in where else ''}{where} has format {form}"
        if not entries:
            raise Caution(f"{found} and no entries. Add documents with `cropdoc build`.")
        return f"{found}, {len(source.documents()):,} documents and {len(entries):,} entries"


def redis() -> str:
    if not (url := redis_url()):
        return "not set; conversations stay in one process"
    from bot.redis_table import RedisLink

    RedisLink(url)
    parts = urlsplit(url)
    found = f"{parts.netloc.rpartition('@')[2]} answers"
    if not parts.password and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise Caution(f"{found} without a password, so others can read conversations. Set its requirepass.")
    return found


def action_server() -> str:
    if not os.environ.get("CROPDOC_ACTION_SERVER"):
        return "not set; the actions run inside the assistant"
    from bot.project import quieten

    quieten()
    from aiohttp import ClientError, ClientResponseError

    from bot.action_client import action_endpoint, check_action_server

    try:
        asyncio.run(check_action_server(action_endpoint(None)))
    except ClientResponseError as error:
        advice = {
            403: "Give it and the assistant the same CROPDOC_API_TOKEN.",
            503: "It cannot read its graph: run `cropdoc doctor` there.",
        }.get(error.status, "CROPDOC_ACTION_SERVER must name `cropdoc actions`, and end in /webhook.")
        raise CropdocError(f"It replies with status {error.status}. {advice}") from error
    except (ClientError, asyncio.TimeoutError) as error:
        raise CropdocError(
            "It does not answer. Start `cropdoc actions`, and set CROPDOC_ACTION_SERVER "
            "as in http://127.0.0.1:5055/webhook."
        ) from error
    return "answers, and can read its graph"
