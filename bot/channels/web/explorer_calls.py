"""The explorer page's calls. They only read."""

import gzip
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import Any

from sanic import Blueprint, HTTPResponse, Request, json
from sanic.exceptions import InvalidUsage, NotFound

from actions.doctor import doctor
from actions.explorer import Explorer, Node
from actions.explorer_evidence import evidence
from actions.understanding.message import MAX_MESSAGE
from bot.channels.web.assets import accepts_gzip
from bot.workers import Worker

_SUGGESTIONS = 8
_explorer_of = lru_cache(1)(Explorer)


def add_explorer_calls(routes: Blueprint, reader: Worker) -> None:
    def add(name: str, call: Callable[[Request], HTTPResponse]) -> None:
        @routes.get(f"/web/graph/{name}", name=name)
        async def handler(request: Request) -> HTTPResponse:
            return await reader.call(lambda: doctor().on_one_revision(lambda _: call(request)))

    add("search", _search)
    add("node", _node)
    add("quotes", _quotes)


def _search(request: Request) -> HTTPResponse:
    catalogue, [text] = doctor().catalogue(), _arguments(request, "q")
    suggested = [Node("Crop", crop) for crop in catalogue.crops[:_SUGGESTIONS]]
    found = _explorer_of(catalogue).search(text) if text else suggested
    return json([node._asdict() for node in found])


def _node(request: Request) -> HTTPResponse:
    found = _explorer_of(doctor().catalogue()).neighbourhood(Node(*_arguments(request, "type", "name")))
    if not found:
        raise NotFound("The graph has no such node.")
    links = [vars(link) | {"node": link.node._asdict()} for link in found.links]
    return _compressed(request, vars(found) | {"links": links})


def _quotes(request: Request) -> HTTPResponse:
    catalogue, (entry, relation, term) = (
        doctor().catalogue(),
        _arguments(request, "entry", "relation", "term"),
    )
    subject = _explorer_of(catalogue).subjects.get(entry)
    if not subject:
        raise NotFound("The graph has no such entry.")
    return json(asdict(evidence(catalogue.records(subject, ""), relation, term)))


def _arguments(request: Request, *names: str) -> list[str]:
    values = [request.args.get(name, "") for name in names]
    if any(len(value) > MAX_MESSAGE for value in values):
        raise InvalidUsage(f"An argument has at most {MAX_MESSAGE} characters.")
    return values


def _compressed(request: Request, value: Any) -> HTTPResponse:
    """A crop or a part can have thousands of links."""
    reply = json(value)
    if reply.body and accepts_gzip(request):
        reply.body = gzip.compress(reply.body, 5)
        reply.headers["Content-Encoding"] = "gzip"
    return reply
