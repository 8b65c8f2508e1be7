"""What the assistant's server and the action server share."""

import json
import logging
import socket

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from sanic import HTTPResponse, Request, Sanic, response
from sanic.exceptions import SanicException

from bot import metrics
from bot.access import require_trusted, trusted_proxies
from bot.errors import Busy
from bot.health import Health
from bot.sanic_patches import CheckedRequest
from bot.workers import LONGEST_WAIT_SECONDS, MAX_WAITING
from kg.errors import CropdocError

logger = logging.getLogger(__name__)
LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 64 << 10


def new_app(name: str, health: Health) -> Sanic:
    trusted_proxies()
    app = Sanic(name, configure_logging=False, dumps=_as_json, request_class=CheckedRequest)
    app.config.update(
        REQUEST_MAX_SIZE=MAX_REQUEST_BYTES,
        REQUEST_TIMEOUT=15,
        GRACEFUL_SHUTDOWN_TIMEOUT=LONGEST_WAIT_SECONDS + 5,
    )
    app.ctx.is_stopping = False
    metrics.GRAPH_ENTRIES.set_function(lambda: health.entries)

    @app.get("/health")
    async def ready(_: Request) -> HTTPResponse:
        return await readiness(health)

    @app.get("/health/live")
    async def live(_: Request) -> HTTPResponse:
        return response.json({"status": "ok"})

    @app.get("/metrics")
    async def measures(request: Request) -> HTTPResponse:
        require_trusted(request)
        return response.raw(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    @app.exception(Exception)
    async def explain(request: Request, error: Exception) -> HTTPResponse:
        return _refusal(request, error)

    @app.before_server_stop
    async def stop(*_: object) -> None:
        app.ctx.is_stopping = True

    @app.on_response
    async def finish(request: Request, reply: HTTPResponse) -> None:
        metrics.RESPONSES.labels(f"/{request.route.path}" if request.route else "other", reply.status).inc()
        # Sanic would go on taking requests over a busy connection, and cut it in the middle of one.
        if app.ctx.is_stopping and request.stream:
            request.stream.keep_alive = False

    return app


def _as_json(value: object) -> bytes:
    """Chinese stays readable. A lone surrogate, which UTF-8 cannot hold, becomes its JSON escape."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


async def readiness(health: Health) -> HTTPResponse:
    if away := await health.away():
        return response.json({"status": f"{', '.join(away)} unavailable", "away": away}, 503)
    return response.json({"status": "ok", "entries": health.entries})


def _refusal(request: Request, error: Exception) -> HTTPResponse:
    if isinstance(error, SanicException):
        return response.json({"error": str(error)}, error.status_code)
    # This method is Sanic's mark for a request that it could not parse.
    if request.method == "NONE":
        return response.json({"error": "The request is malformed."}, 400)
    if isinstance(error, Busy):
        return response.json({"error": str(error)}, 503, {"Retry-After": "1"})
    # Other messages may hold paths and addresses, which are for the operator alone.
    if isinstance(error, CropdocError):
        logger.error("%s", error)
        return response.json({"error": "The graph cannot be read just now."}, 503)
    logger.error("A request failed", exc_info=error)
    return response.json({"error": "Internal error."}, 500)


def listen(host: str, port: int) -> socket.socket:
    """Done before the slow part of starting, so that a taken port is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CropdocError(
            f"Cannot listen on {host}:{port} ({error}). Choose another with --port."
        ) from error


def run(app: Sanic, listener: socket.socket, what: str) -> None:
    host, port = listener.getsockname()[:2]

    @app.after_server_start
    async def announce(*_: object) -> None:
        logger.info("%s is at http://%s:%s/", what, f"[{host}]" if ":" in host else host, port)

    # To use more cores, run more processes with CROPDOC_REDIS: a fork would lose the workers' threads.
    app.run(sock=listener, workers=1, backlog=MAX_WAITING, access_log=False, motd=False)
