"""The Rasa custom actions. They only carry values between Rasa and the doctor."""

import asyncio
from functools import cache, partial
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import FollowupAction, SlotSet
from rasa_sdk.executor import ActionExecutor, CollectingDispatcher

from actions.answer import Answer, Conversation
from actions.doctor import TakesLong, doctor
from actions.replies.fixed import emergency
from actions.understanding.message import Message
from kg.background import in_background

Events = list[dict[str, Any]]


class ActionConsult(Action):
    def name(self) -> str:
        return "action_consult"

    async def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> Events:
        conversation = Conversation.from_slots(tracker.slots)
        reply = partial(doctor().reply, Message(**tracker.latest_message["reading"]), conversation)
        try:
            answer = reply(only_if_quick=True)
        except TakesLong:
            answer = await asyncio.wrap_future(in_background(reply))
        return _send(answer, conversation, dispatcher, tracker)


class ActionEmergency(Action):
    """Does not touch the graph, so it works when the graph does not."""

    def name(self) -> str:
        return "action_emergency"

    async def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: Any) -> Events:
        answer = emergency(tracker.latest_message["reading"]["text"])
        return _send(answer, Conversation(), dispatcher, tracker)


def _send(
    answer: Answer, conversation: Conversation, dispatcher: CollectingDispatcher, tracker: Tracker
) -> Events:
    dispatcher.messages.append(response(answer, tracker.get_latest_input_channel()))
    slots = [SlotSet(name, value) for name, value in conversation.after(answer).as_slots().items()]
    # An answer ends the turn. Saying so spares Rasa a second search of its rules.
    return [*slots, FollowupAction("action_listen")]


def response(answer: Answer, channel: str | None) -> dict[str, Any]:
    """Rasa's shell would print the answer's JSON, so it gets the text."""
    return {"text": answer.text} if channel == "cmdline" else {"custom": answer.as_dict()}


@cache
def executor() -> ActionExecutor:
    actions = ActionExecutor()
    for action in ActionConsult(), ActionEmergency():
        actions.register_action(action)
    return actions
