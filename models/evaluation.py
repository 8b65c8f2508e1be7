"""Compares a model with labelled examples, and scores the result."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from models.config import NO_RELATION
from models.errors import ModelError
from models.extractor import Extractor, Passage
from models.spans import Reading, Span
from models.training.examples import Example, Label

ALL = "all"
GOLD_SPANS = "relations of gold spans"
# The example's index, the start, the end, and a type or a relation.
Item = tuple[int, int, int, str]


class Outcome(NamedTuple):
    """One span. A missed one has no `found`, and one that should not be there no `gold`."""

    example: int
    start: int
    end: int
    gold: str | None
    found: str | None


class Score(NamedTuple):
    label: str
    gold: int
    precision: float
    recall: float
    f1: float


def compare(extractor: Extractor, examples: list[Example]) -> dict[str, list[Outcome]]:
    """Whatever both the examples and the models allow, by title."""
    types = extractor.tagger.config.types
    has_relations = (
        related_labels(examples) and (extractor.relation_model or extractor.tagger).config.relations
    )
    marked = {label.type for i, label in _exact_labels(examples) if label.type in examples[i].complete}
    if marked.isdisjoint(types) and not has_relations:
        raise ModelError(f"The labels hold none of the model's types as whole spans: {', '.join(types)}.")
    readings = extractor.read(_passages(examples))
    comparisons = {"entities": _entities(readings, examples, types)}
    if has_relations:
        comparisons[GOLD_SPANS] = relations_of_gold_spans(extractor, examples)
        comparisons["triples, end to end"] = _triples(readings, examples)
    return comparisons


def entities(extractor: Extractor, examples: list[Example]) -> list[Outcome]:
    """Exact spans, of the types that the examples mark everywhere."""
    return _entities(extractor.read(_passages(examples)), examples, extractor.tagger.config.types)


def _entities(readings: list[Reading], examples: list[Example], types: list[str]) -> list[Outcome]:
    judged = [example.complete.intersection(types) for example in examples]
    return _paired(
        ((i, *label[:3]) for i, label in _exact_labels(examples) if label.type in judged[i]),
        ((i, *span[:3]) for i, (spans, _) in enumerate(readings) for span in spans if span.type in judged[i]),
    )


def _triples(readings: list[Reading], examples: list[Example]) -> list[Outcome]:
    """End to end: both the span and its relation must be found."""
    gold = [(i, s.start, s.end, str(s.relation)) for i, s in related_labels(examples)]
    found = [
        (i, s.start, s.end, s.relation)
        for i, (example, reading) in enumerate(zip(examples, readings, strict=True))
        for s in reading.spans
        # Only where the labels would have said so can a triple be wrong.
        if s.type in example.complete and all(label.relation for label in example.labels)
    ]
    return _paired(*([item for item in items if item[3] != NO_RELATION] for items in (gold, found)))


def relations_of_gold_spans(extractor: Extractor, examples: list[Example]) -> list[Outcome]:
    """As the papers score a relation model, with `none` as one more relation."""
    labelled = related_labels(examples)
    spans: list[list[Span]] = [[] for _ in examples]
    for index, label in labelled:
        spans[index].append(Span(*label[:3]))
    related = extractor.relate(_passages(examples), spans)
    found = (span.relation for some in related for span in some)
    return [Outcome(i, s.start, s.end, s.relation, f) for (i, s), f in zip(labelled, found, strict=True)]


def types_only(examples: list[Example]) -> list[Outcome]:
    """The best that a span's type alone can do: each type's commonest relation in these very examples."""
    labelled = related_labels(examples)
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for _, label in labelled:
        counts[label.type][label.relation] += 1
    return [Outcome(i, s.start, s.end, s.relation, counts[s.type].most_common(1)[0][0]) for i, s in labelled]


def scores(outcomes: list[Outcome]) -> list[Score]:
    """For each label, and last for all of them together."""
    wanted, given, right = (
        Counter(key for label in labels if label for key in (label, ALL))
        for labels in (
            [outcome.gold for outcome in outcomes],
            [outcome.found for outcome in outcomes],
            [outcome.gold for outcome in outcomes if outcome.gold == outcome.found],
        )
    )
    return [
        Score(
            label,
            wanted[label],
            100 * right[label] / max(given[label], 1),
            100 * right[label] / max(wanted[label], 1),
            200 * right[label] / max(given[label] + wanted[label], 1),
        )
        for label in [*sorted({*wanted, *given} - {ALL}), ALL]
    ]


def _passages(examples: list[Example]) -> list[Passage]:
    return [(example.text, example.context) for example in examples]


def _exact_labels(examples: list[Example]) -> list[tuple[int, Label]]:
    return [(i, label) for i, e in enumerate(examples) for label in e.labels if label.precision == "exact"]


def related_labels(examples: list[Example]) -> list[tuple[int, Label]]:
    return [(i, label) for i, label in _exact_labels(examples) if label.relation and examples[i].context]


def _paired(gold_items: Iterable[Item], found_items: Iterable[Item]) -> list[Outcome]:
    """A wrong label on the right characters is one confusion, not a miss and an extra."""
    gold, found = set(gold_items), set(found_items)
    outcomes = [Outcome(*item, item[3]) for item in gold & found]
    extra: dict[tuple[int, int, int], list[str | None]] = defaultdict(list)
    for item in sorted(found - gold):
        extra[item[:3]].append(item[3])
    outcomes += [Outcome(*item, (extra[item[:3]] or [None]).pop()) for item in sorted(gold - found)]
    outcomes += [Outcome(*place, None, label) for place, labels in extra.items() for label in labels]
    return sorted(outcomes, key=lambda outcome: outcome[:3])
