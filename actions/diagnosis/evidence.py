"""How well a description fits each of a crop's diseases and pests, measured in several ways."""

import math
import re
from collections import Counter
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from actions.catalogue import Catalogue
from actions.diagnosis.field import Field
from actions.diagnosis.vocabulary import Examples, family, signs_only, textbook_terms, tokens
from kg.crops import crops
from kg.parts import parts_in

Vector = NDArray[np.float64]
_SECTIONS = ["intro", "symptoms", "morphology", "cycle", "conditions"]
_RECORDS_READ = 2
_BUG_SEEN = re.compile("[虫蛾蛆蝶蚜虱螺蛛卵茧]|[啃咬蛀钻吃爬蹦]|粪|屎")
_MOULD_SEEN = re.compile("霉|[白灰黑绿紫]毛|病斑|[烂腐臭脓]|轮纹")


class CropEvidence:
    def __init__(self, catalogue: Catalogue, crop: str, examples: Examples) -> None:
        self.subjects = catalogue.on_crop(crop)
        chosen = {
            subject: catalogue.ranked_sources(subject, crop)[:_RECORDS_READ] for subject in self.subjects
        }
        read = catalogue.graph.section_records([s for sources in chosen.values() for s in sources], _SECTIONS)
        records = {record.source.id: record for record in read}

        def texts(*sections: str) -> list[str]:
            passages = (
                [records[source.id].text_of(*sections) for source in chosen[s]] for s in self.subjects
            )
            return ["\n".join(dict.fromkeys(map(_compact, group))) for group in passages]

        # An article without headings has its symptoms in the introduction.
        self.symptoms = [own or intro for own, intro in zip(texts("symptoms"), texts("intro"), strict=True)]
        names = [{crops().identity(source.subject) for source in catalogue.sources(s)} for s in self.subjects]
        own = [[example for name in group for example in examples.by_name.get(name, [])] for group in names]
        kin = [examples.by_family.get(family(subject), []) for subject in self.subjects]
        self._fields = [
            Field(self.symptoms),
            Field(texts("morphology")),
            Field(texts("cycle", "conditions", "intro")),
            Field([" ".join([crops().split(s)[1], *sorted(catalogue.aliases[s])]) for s in self.subjects]),
            Field([" ".join(example.text for example in group) for group in own]),
            Field([" ".join(example.text for example in group) for group in kin]),
        ]
        counts = [Counter(parts_in(text)) for text in self.symptoms]
        self._parts = {part: np.array([each[part] for each in counts]) for part in set().union(*counts)}
        self._part_totals = np.array([each.total() for each in counts])
        self._is_pest = np.array([catalogue.is_pest(subject) for subject in self.subjects], dtype=float)
        closeness = np.array([catalogue.closeness(subject, crop) for subject in self.subjects])
        self._priors = [
            np.array([catalogue.commonness[subject] for subject in self.subjects]),
            closeness == 3,
            closeness == 1,
            self._is_pest,
            np.log1p([sum(example.crop == crop for example in group) for group in own]),
            np.array([bool(group) for group in own]),
            np.array([bool(group) for group in kin]),
        ]

    def features(self, description: str) -> Vector:
        """(subjects, features)"""
        text = signs_only(description)
        wanted, terms = tokens(text), textbook_terms(description)
        singles, pairs = ([token for token in wanted if len(token) == size] for size in (1, 2))
        words = {word: tokens(word) for group in terms for word in group}
        known = list(dict.fromkeys(chain(wanted, *words.values())))
        # For each token: (subjects, fields).
        weights = dict(zip(known, np.dstack([field.weights(known) for field in self._fields]), strict=True))
        nothing = np.zeros((len(self.subjects), len(self._fields)))

        def scores(sought: list[str]) -> Vector:
            return sum((weights[token] for token in dict.fromkeys(sought)), nothing)

        # Each everyday word counts once, by whichever of its textbook words fits best.
        best = (np.max([scores(words[word]) / len(word) for word in group], axis=0) for group in terms)
        matches = np.dstack([scores(singles), scores(pairs), sum(best, nothing)]) / math.sqrt(
            len(singles) + 4
        )
        parts = set(parts_in(text))
        named = np.array([self._parts[part] for part in parts if part in self._parts]).reshape(
            -1, len(nothing)
        )
        share, cover = named.sum(0) / (self._part_totals + 1), (named > 0).sum(0) / max(len(parts), 1)
        kinds = [self._is_pest * bool(seen.search(text)) for seen in (_BUG_SEEN, _MOULD_SEEN)]
        return np.column_stack(
            [matches.reshape(len(nothing), -1), share, cover, *kinds, *self._priors]
        ).astype(float)


def _compact(text: str) -> str:
    return "".join(text.split())
