"""Everything that cropdoc changes inside Rasa 3.6, which has no setting or hook for any of it."""

import copy
import logging
from collections.abc import Iterable
from functools import cache
from types import SimpleNamespace
from typing import Any

from rasa.core import processor
from rasa.core.actions import action as rasa_actions
from rasa.core.policies.rule_policy import RulePolicy
from rasa.engine.constants import PLACEHOLDER_MESSAGE, PLACEHOLDER_TRACKER
from rasa.engine.runner.dask import DaskGraphRunner
from rasa.engine.storage.storage import ModelMetadata
from rasa.nlu.classifiers.regex_message_handler import RegexMessageHandler
from rasa.shared.core.events import Event, deserialise_events
from rasa.shared.core.trackers import DialogueStateTracker, EventVerbosity

from actions.rasa_actions import executor, response
from actions.replies.fixed import unavailable
from bot.action_client import action_endpoint
from bot.reading_process import READING_PROCESS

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
    _run_own_actions()
    _ignore_typed_commands()
    _skip_needless_work()
    processor.MessageProcessor.parse_message = _parse_message


async def _parse_message(self: Any, message: Any, tracker: Any = None) -> Any:
    """Rasa's NLU graph cannot wait for another process, so the reading is made first and handed to it."""
    target, read = self.model_metadata.nlu_target, copy.copy(message)
    read.metadata = await READING_PROCESS.read(message.text or "")
    inputs = {PLACEHOLDER_MESSAGE: [read], PLACEHOLDER_TRACKER: None}
    [parsed] = self.graph_runner.run(inputs, [target])[target]
    return parsed.as_dict(only_output_properties=True)


def _run_own_actions() -> None:
    stock = rasa_actions.action_for_name_or_text

    def action_for_name_or_text(name: str, domain: Any, endpoint: Any) -> Any:
        if name in executor().actions:
            return CustomAction(name, action_endpoint(endpoint))
        return stock(name, domain, endpoint)

    rasa_actions.action_for_name_or_text = action_for_name_or_text


def _ignore_typed_commands() -> None:
    """Otherwise a typed /restart or /intent{...} would go around the NLU."""

    def process(self: Any, messages: list[Any], domain: Any = None) -> list[Any]:
        return messages

    process.__annotations__ = RegexMessageHandler.process.__annotations__
    RegexMessageHandler.process = process


def _skip_needless_work() -> None:
    """None of this changes what Rasa predicts."""
    read_metadata, find_rule = ModelMetadata.from_dict, RulePolicy._find_action_from_rules

    def find_by_intent(self: Any, tracker: Any, domain: Any, use_text_for_last_user_input: bool) -> Any:
        return (
            (None, None, False) if use_text_for_last_user_input else find_rule(self, tracker, domain, False)
        )

    async def unchanged(self: Any, output_channel: Any, tracker: Any) -> Any:
        return tracker

    # Loading a model imports every class that trained it, and with them TensorFlow.
    ModelMetadata.from_dict = lambda stored: read_metadata(stored | {"train_schema": {"nodes": {}}})
    # The policy first looks for rules on a message's exact text, and this project has none.
    RulePolicy._find_action_from_rules = find_by_intent
    # The processor deep-copies events and prints out slots, only to hand them to a log call.
    processor.copy = SimpleNamespace(deepcopy=lambda value: value)
    processor.MessageProcessor._log_slots = staticmethod(lambda tracker: None)
    # It replays the conversation to give each action its own copy, though none of ours changes it.
    DialogueStateTracker.copy = lambda tracker: tracker
    # Only the actions set slots, so no message fills one.
    processor.MessageProcessor.run_action_extract_slots = unchanged
    # Each event's class is searched for among all of them.
    Event.resolve_by_type = staticmethod(cache(Event.resolve_by_type))
    # Rasa's graphs are short chains, for which dask's scheduler costs more than the work.
    DaskGraphRunner.run = _run_graph


def _run_graph(self: Any, inputs: dict[str, Any], targets: Iterable[str]) -> dict[str, Any]:
    """Each node's output joins `inputs`, so that it runs once."""
    for target in targets:
        if target not in inputs:
            needed = _run_graph(self, inputs, self._graph_schema.nodes[target].needs.values())
            _, inputs[target] = self._instantiated_nodes[target](*needed.items())
    return {target: inputs[target] for target in targets}
