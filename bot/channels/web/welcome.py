"""What the chat shows before the first question."""

import os
from typing import Any

from actions.catalogue import Catalogue
from actions.doctor import doctor
from actions.explorer_evidence import usable_facts
from actions.replies.entries import ask_about
from bot.question_log import retention_days
from bot.workers import Worker
from kg.errors import CropdocError
from kg.parts import parts_in

_EXAMPLE_SIGN_LENGTHS = range(7, 15)


def service_name() -> str:
    return os.environ.get("CROPDOC_NAME", "").strip() or "作物病虫害助手"


async def welcome(reader: Worker) -> dict[str, Any]:
    try:
        crops, examples = await reader.call(_from_the_graph)
    except CropdocError:
        # The chat still opens: an emergency is answered without the graph.
        crops, examples = [], []
    return {
        "name": service_name(),
        "contact": os.environ.get("CROPDOC_CONTACT", ""),
        "crops": crops,
        "examples": [*examples, "克百威还能用吗"],
        "ratings": retention_days() > 0,
    }


def _from_the_graph() -> tuple[list[str], list[str]]:
    catalogue = doctor().catalogue()
    return catalogue.crops, _examples(catalogue)


def _examples(catalogue: Catalogue) -> list[str]:
    """Questions that this graph can answer: a description, then one by name on another crop."""
    common = [
        (crop, subject)
        for crop in catalogue.crops[:2]
        for subject in sorted(catalogue.on_crop(crop), key=catalogue.is_pest)[:1]
    ]
    if not common:
        return []
    crop, subject = common[0]
    signs = [
        f"{crop}{fact.object}是怎么了"
        for fact in usable_facts(catalogue.records(subject, crop)[0])
        # Only a sign that starts with its part reads as a sentence.
        if fact.relation == "symptom"
        and parts_in(fact.object[:2])
        and len(fact.object) in _EXAMPLE_SIGN_LENGTHS
    ]
    crop, subject = common[-1]
    return [*signs[:1], ask_about(subject, "control", crop).text]
