"""The Rasa agent that every channel talks to."""

import gc
import secrets
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels.channel import CollectingOutputChannel, UserMessage
from rasa.core.utils import AvailableEndpoints

from actions.doctor import doctor
from bot.action_client import action_endpoint
from bot.project import ENDPOINTS, trained_model
from bot.rasa_patches import apply_patches
from bot.tracker_store import RecentSlotStore, Slots
from kg.errors import CropdocError
from models.extractor import load_extractor

# An `actions.answer.Answer`, as its `as_dict` gives it, with an `id` by which to rate it.
AnswerJson = dict[str, Any]


class Assistant:
    """Its turns block while they read the graph. The server reaches it through `bot.reception`."""

    def __init__(self) -> None:
        """Loads the model and the graph that CROPDOC_GRAPH names, so that the first turn is quick."""
        apply_patches()
        load_extractor()
        doctor().catalogue()
        self.action_server = action_endpoint(AvailableEndpoints.read_endpoints(str(ENDPOINTS)).action)
        self._trackers, rules = RecentSlotStore(None), trained_model()
        try:
            self.agent = Agent.load(
                str(rules), tracker_store=self._trackers, action_endpoint=self.action_server
            )
        # Rasa passes on whatever tarfile, gzip or json raise.
        except Exception as error:
            raise CropdocError(
                f"Rasa cannot load {rules} ({error}). Delete it, and the next start makes it again."
            ) from error
        self.memory_seconds: float = 60 * self.agent.domain.session_config.session_expiration_time
        # What is loaded by now lives for good, and the collector need not walk it on later turns.
        gc.freeze()

    async def ask(self, channel: str, sender: str, text: str) -> AnswerJson:
        """A turn of a conversation that Rasa remembers."""
        return await self._turn(channel, f"{channel}:{sender}", text)

    async def reply(self, channel: str, text: str, slots: Slots) -> tuple[AnswerJson, Slots]:
        """A turn of a conversation that the caller remembers. Rasa and the actions learn no user's id."""
        conversation = secrets.token_hex(8)
        self._trackers.put(conversation, slots)
        try:
            answer = await self._turn(channel, conversation, text)
        finally:
            slots = self._trackers.take(conversation)
        return answer, slots

    async def _turn(self, channel: str, conversation: str, text: str) -> AnswerJson:
        output = CollectingOutputChannel()
        # The agent would only add a lock, and no conversation here has two turns at once.
        message = UserMessage(text, output, conversation, input_channel=channel)
        await self.agent.processor.handle_message(message)
        return with_id(output.messages[-1]["custom"])


def with_id(answer: dict[str, Any]) -> AnswerJson:
    return {**answer, "id": secrets.token_urlsafe(16)}
