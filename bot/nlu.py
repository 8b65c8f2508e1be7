"""The NLU component: the builder's tagger, reading questions."""

from typing import Any

from rasa.engine.graph import GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.training_data.message import Message

from actions.understanding.message import Message as Reading
from actions.understanding.message import read_message


@DefaultV1Recipe.register(
    [DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR],
    is_trainable=False,
)
class CropdocReader(GraphComponent):
    @classmethod
    def create(cls, config: dict[str, Any], model_storage: Any, resource: Any, execution_context: Any) -> Any:
        return cls()

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            # A user's own metadata is JSON, and so can never pass for a reading.
            made = message.get("metadata")
            reading = made if isinstance(made, Reading) else read_message(message.get("text") or "")
            intent = "emergency" if reading.is_emergency else "consult"
            # The offsets are into the normalised text, so they stay with it under `reading`.
            entities = [
                {"entity": kind, "value": reading.text[start:end]} for start, end, kind in reading.spans
            ]
            message.set("intent", {"name": intent, "confidence": 1.0}, add_to_output=True)
            message.set("entities", entities, add_to_output=True)
            message.set("reading", vars(reading), add_to_output=True)
        return messages
