"""The custom actions as a server of their own, speaking Rasa's action protocol."""

from functools import partial
from ipaddress import ip_address

from sanic import HTTPResponse, Request, json
from sanic.exceptions import InvalidUsage

from actions.rasa_actions import executor
from bot.access import api_token, require_trusted
from bot.health import Health
from bot.logs import set_up_logs
from bot.sanic_app import listen, new_app, readiness, run
from kg.errors import CropdocError


def serve_actions(host: str, port: int) -> None:
    listener = listen(host, port)
    if not (api_token() or ip_address(listener.getsockname()[0]).is_loopback):
        raise CropdocError(
            f"To listen on {host}, set CROPDOC_API_TOKEN, to the same value as for the assistant."
        )
    set_up_logs()
    health = Health({})
    app, worker = new_app("cropdoc_actions", health), health.graph_reader("actions")

    @app.route("/webhook", methods=["GET", "POST"])
    async def webhook(request: Request) -> HTTPResponse:
        require_trusted(request)
        if request.method == "GET":
            return await readiness(health)
        try:
            if request.json["next_action"] in executor().actions:
                with worker.place_in_line():
                    return json(await worker.run(partial(executor().run, request.json)))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InvalidUsage(f"This is not a Rasa action call: {error!r}") from error
        raise InvalidUsage(f"The actions are {', '.join(executor().actions)}.")

    run(app, listener, "The action server")
