"""One turn of a consultation: a message and the conversation so far in, an answer out."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile

from actions.answer import Answer, Conversation, say
from actions.catalogue import Catalogue
from actions.knowledge import Knowledge, LiveKnowledge
from actions.query import Query
from actions.replies import asking_back, fixed, pesticide_questions
from actions.replies.dilution import dilution
from actions.replies.entries import about_entries
from actions.replies.listing import crop_problems
from actions.replies.safety import make_safe
from actions.understanding.interpretation import Interpretation
from actions.understanding.message import MAX_MESSAGE, Message, read_message
from actions.understanding.short_replies import chosen, is_number
from kg.crops import crops
from kg.database import Result, on_one_revision
from kg.errors import CropdocError
from kg.graph import Graph
from kg.home import configured_graph
from kg.pesticides import Rule, pesticide_list
from kg.schema import ENTRY_KINDS

logger = logging.getLogger(__name__)
_CHANGES_SUBJECT = ("smalltalk", "pesticide_status", "diagnose")
_WARM_CROPS = 8
_WARM_UP_SECONDS = 0.6
_SEARCHES = ("diagnose", "list", "pesticide_targets")


class TakesLong(Exception):
    """The reply may have to index much of the graph first."""


class Doctor:
    def __init__(self, graph: Graph) -> None:
        self._database, self._knowledge = graph.database, LiveKnowledge(graph)

    def catalogue(self) -> Catalogue:
        """Raises GraphUnavailable if the graph cannot be read."""
        return self._knowledge.current().catalogue

    def warm_up(self) -> None:
        """Does, before a server is ready, what the first users would otherwise wait for."""
        knowledge, deadline = self._knowledge.current(), time.monotonic() + _WARM_UP_SECONDS
        for subject in islice(knowledge.catalogue.by_subject, 1):
            self.reply(read_message(f"{subject}有什么症状，怎么防治"), Conversation())
        for crop in takewhile(lambda _: time.monotonic() < deadline, knowledge.catalogue.crops[:_WARM_CROPS]):
            knowledge.diagnostician.evidence(crop)

    def on_one_revision(self, work: Callable[[object], Result]) -> Result:
        return on_one_revision(self._database, work)

    def reply(self, message: Message, conversation: Conversation, only_if_quick: bool = False) -> Answer:
        """Raises TakesLong only with `only_if_quick`."""
        if message.is_emergency:
            return fixed.emergency(message.text)
        last = conversation.query
        # After a poisoning, 用什么药 is about the person until a plant or a pest is named again.
        is_about_plants = any(kind != "Pesticide" for _, _, kind in message.spans)
        if last.kinds == ["emergency"] and not is_about_plants and message.likeliest not in _CHANGES_SUBJECT:
            return fixed.emergency(f"{last.words} {message.text}"[-MAX_MESSAGE:])
        if not message.text:
            return fixed.smalltalk("")
        if message.is_too_long:
            return fixed.too_long()
        conversation = Conversation() if last.kinds == ["emergency"] else conversation
        try:
            return self.on_one_revision(partial(self._consult, message, conversation, only_if_quick))
        except CropdocError as error:
            logger.error("%s", error)
            return fixed.unavailable()

    def _consult(
        self, message: Message, conversation: Conversation, only_if_quick: bool, revision: object
    ) -> Answer:
        knowledge = self._knowledge.ready(revision)
        if not knowledge and only_if_quick:
            raise TakesLong
        knowledge = knowledge or self._knowledge.current()
        if query := chosen(message.text, conversation):
            # The graph may have been rebuilt since the choice was offered.
            known = [subject for subject in query.subjects if subject in knowledge.catalogue.by_subject]
            meaning = Interpretation(replace(query, subjects=known))
        elif is_number(message.text) and not pesticide_list().find(message.text):
            return fixed.no_such_choice()
        else:
            meaning = knowledge.interpreter.interpret(message, conversation.query)
        query = meaning.query
        if only_if_quick and query.kinds[0] in _SEARCHES:
            raise TakesLong
        named = pesticide_questions.rules_named(message.text)
        answer, withheld = self._sum(message.text, query, conversation.query) or self._answer(
            meaning, message.text, knowledge
        )
        answer.blocks[:0] = [say(note) for note in meaning.notes if answer.subjects]
        warned = {warning["pesticide"] for warning in answer.warnings}
        # Whatever else was asked, someone who names a barred pesticide must hear that it is.
        unwarned = [rule for rule in named if rule.bars(query.crop_in_law) and rule.name not in warned]
        return make_safe(answer, query.crop_in_law, withheld, unwarned)

    def _sum(self, text: str, query: Query, last: Query) -> tuple[Answer, list[Rule]] | None:
        """A dilution, unless it is of a barred pesticide, named now or just before."""
        worked_out = dilution(text, query, last)
        if not worked_out:
            return None
        meant = text if query.pesticides else " ".join([text, *last.pesticides])
        barred = [
            rule.name for rule in pesticide_questions.rules_named(meant) if rule.bars(query.crop_in_law)
        ]
        refusal = replace(query, kinds=["pesticide_status"], pesticides=barred, ratio="")
        return pesticide_questions.status(refusal) if barred else worked_out, []

    def _answer(self, meaning: Interpretation, text: str, knowledge: Knowledge) -> tuple[Answer, list[Rule]]:
        query, catalogue = meaning.query, knowledge.catalogue
        if query.kinds[0] not in ENTRY_KINDS:
            return self._general(query, text, knowledge), []
        ambiguous = [
            (name, link)
            for name, link in meaning.open_names
            if link.outcome == "several" and len(link.subjects) > 1
        ]
        if meaning.open_names and (ambiguous or not query.subjects):
            return asking_back.about_open_name(*(ambiguous or meaning.open_names)[0], query, catalogue), []
        if not query.subjects:
            is_unknown = query.crop and not catalogue.on_crop(query.crop)
            return asking_back.unknown_crop(query) if is_unknown else asking_back.which_problem(
                query, catalogue
            ), []
        answer, withheld = about_entries(query, catalogue)
        answer.blocks[:0] = [say(f"资料里没有“{name}”。") for name, _ in meaning.open_names]
        return answer, withheld

    def _general(self, query: Query, text: str, knowledge: Knowledge) -> Answer:
        catalogue = knowledge.catalogue
        match query.kinds[0]:
            case "smalltalk":
                return fixed.smalltalk(text)
            case "pesticide_status" | "pesticide_targets" if not query.pesticides:
                return pesticide_questions.which_pesticide(query)
            case "pesticide_status":
                return pesticide_questions.status(query)
            case "pesticide_targets":
                return pesticide_questions.targets(query, catalogue)
            case "list" | "diagnose" if not query.crop:
                return asking_back.which_crop(query, catalogue)
            case "diagnose" if (
                query.crop not in crops().broader and query.crop != text and not catalogue.on_crop(query.crop)
            ):
                # A word for a crop that nothing here knows is most often dialect.
                return asking_back.which_crop(replace(query, crop=""), catalogue)
            case "list" | "diagnose" if not catalogue.on_crop(query.crop):
                return asking_back.unknown_crop(query)
            case "list":
                return crop_problems(query, catalogue)
            case "diagnose":
                return knowledge.diagnostician.diagnose(query)
            case _:
                return fixed.out_of_scope()


@cache
def _doctor(address: str) -> Doctor:
    return Doctor(Graph(address))


def doctor() -> Doctor:
    """The process's doctor, on the graph that CROPDOC_GRAPH names."""
    return _doctor(configured_graph())
