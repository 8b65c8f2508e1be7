"""What is said when a question cannot be answered just now."""

from actions.answer import Answer
from actions.replies import fixed
from actions.understanding.message import read_message


def unless_emergency(question: str, excuse: Answer) -> Answer:
    """Someone who may be poisoned is never told to wait."""
    message = read_message(question)
    return fixed.emergency(message.text) if message.is_emergency else excuse
