"""Rasa's view of conversations, in bounded space and at the same cost on every turn.

The shell and `cropdoc ask` leave theirs here. The server puts one in for a turn and takes it out again.
"""

import time
from collections import OrderedDict
from collections.abc import Iterable
from typing import Any

from rasa.core.tracker_store import TrackerStore
from rasa.shared.core.events import ActionExecuted, SessionStarted, SlotSet
from rasa.shared.core.trackers import DialogueStateTracker

MAX_CONVERSATIONS = 50_000
Slots = dict[str, Any]


class RecentSlotStore(TrackerStore):
    """Keeps only slots, since no rule looks further back. Rasa's own store never forgets anything."""

    def __init__(self, domain: Any, event_broker: Any = None, **_: Any) -> None:
        super().__init__(domain, event_broker)
        self._conversations: OrderedDict[str, tuple[float, Slots]] = OrderedDict()

    async def save(self, tracker: DialogueStateTracker) -> None:
        await self.stream_events(tracker)
        slots = {name: value for name, value in tracker.current_slot_values().items() if value is not None}
        self.put(tracker.sender_id, slots)

    def put(self, sender_id: str, slots: Slots) -> None:
        self._conversations[sender_id] = time.time(), slots
        self._conversations.move_to_end(sender_id)
        if len(self._conversations) > MAX_CONVERSATIONS:
            self._conversations.popitem(last=False)

    def take(self, sender_id: str) -> Slots:
        return self._conversations.pop(sender_id)[1]

    async def retrieve(self, sender_id: str) -> DialogueStateTracker:
        saved, slots = self._conversations.get(sender_id, (0.0, {}))
        if time.time() - saved > 60 * self.domain.session_config.session_expiration_time:
            slots = {}
        events = [
            ActionExecuted("action_session_start"),
            SessionStarted(),
            *(SlotSet(name, value) for name, value in slots.items()),
            ActionExecuted("action_listen"),
        ]
        return DialogueStateTracker.from_events(sender_id, events, self.domain.slots)

    async def keys(self) -> Iterable[str]:
        return self._conversations.keys()
