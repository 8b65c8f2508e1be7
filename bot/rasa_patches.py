"""Everything that cropdoc changes inside Rasa 3.6, which has no setting or hook for any of it."""

import logging
from functools import cache
from types import SimpleNamespace
from typing import Any

import dask.core
from rasa.core import processor
from rasa.core.actions import action as rasa_actions
from rasa.engine.runner import dask as dask_runner
from rasa.nlu.classifiers.regex_message_handler import RegexMessageHandler
from rasa.shared.core.events import deserialise_events
from rasa.shared.core.trackers import EventVerbosity

from actions.rasa_actions import executor, response
from actions.replies.fixed import unavailable
from bot.action_client import action_endpoint

logger = logging.getLogger(__name__)
_ACTION_SERVER_SECONDS = 4


class CustomAction(rasa_actions.RemoteAction):
    """Runs in this process, or on the action server if there is one. The user always gets a reply."""

    async def run(self, output_channel: Any, nlg: Any, tracker: Any, domain: Any) -> list[Any]:
        channel = tracker.get_latest_input_channel()
        # The actions read only the slots and the last message, so the history is not copied out.
        state = tracker.current_state(EventVerbosity.NONE) | {
            "events": [{"event": "user", "input_channel": channel}]
        }
        call = {"next_action": self.name(), "sender_id": tracker.sender_id, "tracker": state}
        try:
            # An emergency never waits for a network.
            if self.action_endpoint and self.name() != "action_emergency":
                result = await self.action_endpoint.request(json=call, timeout=_ACTION_SERVER_SECONDS)
            else:
                result = await executor().run(call)
        except Exception:
            logger.exception("%s failed", self.name())
            result = {"events": [], "responses": [response(unavailable(), channel)]}
        uttered = await self._utter_responses(result["responses"], output_channel, nlg, tracker)
        return [*uttered, *deserialise_events(result["events"])]


@cache
def apply_patches() -> None:
    stock = rasa_actions.action_for_name_or_text

    def action_for_name_or_text(name: str, domain: Any, endpoint: Any) -> Any:
        if name in executor().actions:
            return CustomAction(name, action_endpoint(endpoint))
        return stock(name, domain, endpoint)

    def process(self: Any, messages: list[Any], domain: Any = None) -> list[Any]:
        return messages

    rasa_actions.action_for_name_or_text = action_for_name_or_text
    # Otherwise a typed /restart or /intent{...} would go around the NLU.
    process.__annotations__ = RegexMessageHandler.process.__annotations__
    RegexMessageHandler.process = process
    # The processor deep-copies every event, answers included, only to hand it to a log call.
    processor.copy = SimpleNamespace(deepcopy=lambda value: value)
    # Rasa's graphs are short chains, for which dask's scheduler costs more than the work.
    dask_runner.dask = SimpleNamespace(get=dask.core.get)
