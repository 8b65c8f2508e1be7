"""Conversations: with the doctor itself, without Rasa's start-up, or with a server."""

import json

from actions.answer import Conversation
from actions.understanding.message import read_message
from tests.support.processes import request


def converse(doctor, *messages):
    """The answer to the last message."""
    conversation = Conversation()
    for message in messages:
        answer = doctor.reply(read_message(message), conversation)
        # The conversation passes through Rasa's slots between turns.
        conversation = Conversation.from_slots(conversation.after(answer).as_slots())
    return answer


def call(url, body=None, headers=None):
    """The status and the JSON of a reply."""
    status, reply = request(url, body, headers)
    return status, json.loads(reply)


def ask(server, session, text, headers=None):
    status, answer = call(f"{server}/api/ask", {"session": session, "text": text}, headers)
    assert status == 200, answer
    return answer
