"""The NLU component: the builder's tagger, reading questions."""

from typing import Any

from rasa.engine.graph import GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.training_data.message import Message

from actions.understanding.message import read_messages
from bot.reading_process import READING_PROCESS


@DefaultV1Recipe.register(
    [DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR],
    is_trainable=False,
)
class CropdocReader(GraphComponent):
    @classmethod
    def create(cls, config: dict[str, Any], model_storage: Any, resource: Any, execution_context: Any) -> Any:
        return cls()

    def process(self, messages: list[Message]) -> list[Message]:
        # Only a busy server's queue brings several messages at once.
        read = READING_PROCESS.read if len(messages) > 1 else read_messages
        readings = read([message.get("text") or "" for message in messages])
        for message, reading in zip(messages, readings, strict=True):
            intent = "emergency" if reading.is_emergency else "consult"
            # The offsets are into the normalised text, so they stay with it under `reading`.
            entities = [
                {"entity": kind, "value": reading.text[start:end]} for start, end, kind in reading.spans
            ]
            message.set("intent", {"name": intent, "confidence": 1.0}, add_to_output=True)
            message.set("entities", entities, add_to_output=True)
            message.set("reading", vars(reading), add_to_output=True)
        return messages
