"""A diagnosis as a conversation: three candidates, why, and the question that best parts them."""

import re
import threading
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial

import numpy as np
from cachetools import LRUCache, cached

from actions.answer import Answer, Block, Choice, say
from actions.catalogue import Catalogue
from actions.diagnosis.evidence import CropEvidence
from actions.diagnosis.vocabulary import Examples, descriptions, signs_only, textbook_terms, tokens
from actions.query import Query
from actions.replies.citing import shown_fact, source_block
from actions.replies.entries import ask_about
from actions.replies.fixed import referral
from actions.replies.sentences import clipped, sentences
from actions.understanding.short_replies import with_sign
from kg.records import Fact, Record
from models.ranker import Ranker

_SHOWN = 3
_MOST_QUESTIONS = 3
_CACHED_CROPS = 24
_CACHED_SIGNS = 512
_DOUBTFUL = 0.3
# What can be checked by eye in a field.
_VISIBLE = re.compile("[白灰黑褐黄红紫绿粉霉斑点纹孔洞粪丝瘤脓胶臭卷裂]")
_TECHNICAL = re.compile(r"孢子|菌丝|子囊|组织|细胞|\d|mm|触角|腹节|背板")


@dataclass
class _Candidate:
    subject: str
    probability: float
    record: Record
    symptoms: str

    @cached_property
    def signs(self) -> list[Fact]:
        facts = self.record.facts_of("symptom")
        # Where the models found no sign, the passage's own clauses serve.
        return facts or [
            Fact("", clause, clause, sentence.text, 0.0)
            for sentence in sentences(self.record, "symptoms")
            for clause in re.findall("[^，。；：]{4,}", sentence.text)
        ]


class Diagnostician:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._ranker = Ranker.load()
        # With a condition, those who ask about a crop while it is being indexed wait for that index.
        once = cached(LRUCache(_CACHED_CROPS), condition=threading.Condition())
        self.evidence = once(partial(CropEvidence, catalogue, examples=_examples()))

    def diagnose(self, query: Query) -> Answer:
        if len(re.sub(r"\W|[病虫害有得生长看个这那]", "", signs_only(query.words))) < 2:
            question = f"请说说{query.crop}哪个部位出了问题、什么颜色和形状，有没有霉或虫。"
            return Answer("clarify", [say(question)], query.kinds, memory=query)
        candidates = self._candidates(query)
        matched = [_matching(candidate, query) for candidate in candidates]
        telling = [
            _telling(candidate, candidates, query, seen)
            for candidate, seen in zip(candidates, matched, strict=True)
        ]
        lead = (
            "都不是很像，比较接近的有："
            if candidates[0].probability < _DOUBTFUL
            else "按您说的，可能是下面这些："
        )
        blocks = [say(lead)]
        for place, (candidate, seen, sign) in enumerate(zip(candidates, matched, telling, strict=True)):
            lines = [f"对得上：{clipped('，'.join(fact.object for fact in seen), 40)}"] if seen else []
            lines += [f"再看看：{clipped(sign.object, 30)}"] if sign else []
            blocks.append(Block("card", f"{'也可能是' if place else '最像'}{candidate.subject}", lines))
        names = [candidate.subject for candidate in candidates]
        asked = _question(candidates, telling, query)
        memory = replace(query, subjects=names[:1], earlier=names[1:2], asked_sign=asked)
        blocks.append(
            say(f"光凭描述不能确诊，用药前{referral()}", *([f"有没有看到“{asked}”？"] if asked else []))
        )
        blocks.append(source_block([candidate.record.source for candidate in candidates]))
        choices = [Choice(word, word, with_sign(memory, word == "有")) for word in ("有", "没有") if asked]
        choices += [ask_about(name, "control", query.crop, f"{name}怎么治") for name in names]
        facts = [
            shown_fact(candidate.record, fact, query.crop)
            for candidate, seen, sign in zip(candidates, matched, telling, strict=True)
            for fact in [*seen, sign]
            if fact and fact.relation
        ]
        return Answer("diagnosis", blocks, query.kinds, [], names, facts, choices=choices, memory=memory)

    def _candidates(self, query: Query) -> list[_Candidate]:
        evidence = self.evidence(query.crop)
        belief = self._ranker.probabilities(evidence.features(query.words))
        # What someone went and looked at counts for more than their first words.
        belief = np.sqrt(belief) if query.signs else belief
        for sign, is_seen in query.signs.items():
            shown = np.array([_shown_in(sign, text) for text in evidence.symptoms]) ** 2
            belief = belief * (0.03 + 0.97 * shown if is_seen else 1 - 0.95 * shown)
        belief = belief / belief.sum()
        return [
            _Candidate(subject, belief[i], self._record(subject, query.crop), evidence.symptoms[i])
            for i in np.argsort(-belief, kind="stable")[:_SHOWN]
            for subject in [evidence.subjects[i]]
        ]

    def _record(self, subject: str, crop: str) -> Record:
        records = self._catalogue.records(subject, crop)
        return next((record for record in records if record.text_of("symptoms")), records[0])


@cache
def _examples() -> Examples:
    return Examples(descriptions())


@lru_cache(_CACHED_SIGNS)
def _sign_tokens(sign: str) -> list[str]:
    return tokens(sign)


def _shown_in(sign: str, text: str) -> float:
    """The share of a sign's character pairs that a text has."""
    pairs = [token for token in _sign_tokens(sign) if len(token) == 2]
    return sum(pair in text for pair in pairs) / max(len(pairs), 1)


def _matching(candidate: _Candidate, query: Query) -> list[Fact]:
    said = " ".join([signs_only(query.words), *(sign for sign, is_seen in query.signs.items() if is_seen)])
    wanted = set(tokens(" ".join([said, *(word for words in textbook_terms(query.words) for word in words)])))
    facts = [
        f
        for f in candidate.signs + candidate.record.facts_of("morphology")[:30]
        if query.signs.get(f.object, True)
    ]
    chosen = []
    for _ in range(2):
        shared = {fact: wanted.intersection(_sign_tokens(fact.object)) for fact in facts}
        scores = {
            fact: sum(map(len, found)) - len(fact.object) / 5 - 3 * (fact.relation == "morphology")
            for fact, found in shared.items()
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < 2.5:
            break
        chosen.append(best)
        wanted -= shared[best]
    return chosen


def _telling(
    candidate: _Candidate, candidates: list[_Candidate], query: Query, seen: list[Fact]
) -> Fact | None:
    """The sign that the others lack and that the user has not spoken of."""
    others = [other.symptoms for other in candidates if other is not candidate]

    def worth(place: int, fact: Fact) -> float:
        sign = fact.object
        shared = max((_shown_in(sign, text) for text in [*others, query.words]), default=0)
        is_plain = 5 <= len(sign) <= 20 and not _TECHNICAL.search(sign)
        return -2 * shared + is_plain + 0.25 * min(len(_VISIBLE.findall(sign)), 2) - 0.02 * place

    unasked = [fact for fact in candidate.signs if fact.object not in query.signs and fact not in seen]
    return max(enumerate(unasked), key=lambda pair: worth(*pair), default=(0, None))[1]


def _question(candidates: list[_Candidate], telling: list[Fact | None], query: Query) -> str:
    """The sign whose presence is least certain tells the most. `page` counts questions passed over."""
    total = sum(candidate.probability for candidate in candidates)

    def certainty(sign: str) -> float:
        return abs(sum(c.probability * _shown_in(sign, c.symptoms) ** 2 for c in candidates) / total - 0.5)

    # Near certainty either way, confirming the likeliest is worth most.
    signs = sorted((fact.object for fact in telling if fact), key=lambda sign: min(certainty(sign), 0.4))[
        query.page :
    ]
    is_settled = query.signs and candidates[0].probability > 0.9
    is_enough = len(candidates) < 2 or len(query.signs) + query.page >= _MOST_QUESTIONS
    return "" if is_settled or is_enough or not signs else signs[0]
