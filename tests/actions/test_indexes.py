"""The indexes give what a plain search would, and nobody waits while one is made for someone else."""

import asyncio
import gc
import math
import threading
import weakref
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from actions import rasa_actions
from actions.answer import Conversation
from actions.catalogue import Catalogue
from actions.diagnosis.field import Field
from actions.diagnosis.vocabulary import tokens
from actions.doctor import Doctor, TakesLong
from actions.understanding.message import read_message
from actions.understanding.names import Names
from kg.errors import GraphUnavailable
from kg.graph import Graph
from kg.schema import QUESTION_KINDS
from tests.support.chat import converse
from tests.support.graphs import manual, record, store

# The first and last Chinese characters, some between, and what parts them.
TEXTS = st.text("一鿿叶斑霉黄，a 🍅", max_size=12)
OLD = manual("old.txt", record("番茄叶霉病", "叶背长出灰紫色霉层。", ("symptom", "灰紫色霉层")))
NEW = manual("new.txt", record("番茄早疫病", "叶片有同心轮纹。", ("symptom", "同心轮纹")))


class HeldGraph(Graph):
    """Its reads of many entries' passages wait for `released`, as they would in a large graph."""

    def __init__(self, address):
        super().__init__(address)
        self.released, self.failure = threading.Event(), None
        self.released.set()

    def section_records(self, sources, sections):
        assert self.released.wait(20)
        if self.failure:
            raise self.failure
        return super().section_records(sources, sections)


@pytest.fixture
def graph(graph_address):
    with HeldGraph(graph_address) as held:
        add(graph_address, OLD)
        yield held
        held.released.set()


def add(address, document):
    with Graph(address) as writer:
        store(writer, document)


def plain_bm25(texts, token):
    counts = [Counter(tokens(text)) for text in texts]
    lengths = [count.total() for count in counts]
    mean = sum(lengths) / max(np.count_nonzero(lengths), 1) or 1
    rarity = math.log((len(texts) + 8) / (sum(token in count for count in counts) + 0.5))
    return [rarity * c[token] / (c[token] + 1.2 * (0.3 + 0.7 * c.total() / mean)) for c in counts]


@given(st.lists(TEXTS, min_size=1, max_size=5), TEXTS)
def test_a_field_weighs_tokens_as_bm25_does(texts, description):
    wanted = tokens(description)
    for token, weights in zip(wanted, Field(texts).weights(wanted), strict=True):
        assert list(weights) == pytest.approx(plain_bm25(texts, token))


@pytest.fixture(scope="module")
def names(sample_graph):
    with Graph(sample_graph) as opened:
        return Names(Catalogue(opened))


@given(st.data())
def test_every_name_one_edit_away_is_found(names, data):
    name = data.draw(st.sampled_from([key for key in names.keys if len(key) > 2]))
    at = data.draw(st.integers(0, len(name) - 2))
    head, (first, second), tail = name[:at], name[at : at + 2], name[at + 2 :]
    for middle in second, second + first, "菌" + second, "菌" + first + second:
        typed = head + middle + tail
        near = {key for key in names.keys if len(key) > 2 and OSA.distance(typed, key) <= 1}
        assert name in near <= set(names._one_edit_from(typed))


def test_after_a_rebuild_a_turn_waits_for_the_new_index_away_from_the_others(graph, graph_address):
    doctor, question = Doctor(graph), read_message("番茄早疫病有什么症状")
    doctor.catalogue()
    add(graph_address, NEW)
    with pytest.raises(TakesLong):
        doctor.reply(question, Conversation(), only_if_quick=True)
    assert "同心轮纹" in doctor.reply(question, Conversation()).text
    assert "同心轮纹" in doctor.reply(question, Conversation(), only_if_quick=True).text


def test_a_turn_that_a_rebuild_overtakes_is_answered_again(graph, graph_address, monkeypatch):
    doctor, read = Doctor(graph), graph.entry_records
    doctor.catalogue()

    def overtaken(sources):
        monkeypatch.undo()
        add(graph_address, NEW)
        return read(sources)

    monkeypatch.setattr(graph, "entry_records", overtaken)
    assert "同心轮纹" in converse(doctor, "番茄叶霉病和番茄早疫病有什么症状").text


def test_replaced_indexes_are_freed_without_the_collector(graph, graph_address):
    doctor = Doctor(graph)
    converse(doctor, "番茄叶霉病怎么治", "番茄叶子背面长了灰毛是什么病")
    replaced = weakref.ref(doctor.catalogue())
    # As the server does once it has started.
    gc.freeze()
    try:
        add(graph_address, NEW)
        doctor.catalogue()
        assert replaced() is None
    finally:
        gc.unfreeze()


def test_indexing_that_fails_is_reported_and_tried_again(graph):
    doctor, graph.failure = Doctor(graph), GraphUnavailable("The graph went away.")
    assert "暂时打不开" in converse(doctor, "番茄叶霉病有什么症状").text
    graph.failure = None
    assert "灰紫色霉层" in converse(doctor, "番茄叶霉病有什么症状").text


def test_a_first_diagnosis_holds_up_nobody_else(graph, monkeypatch):
    doctor = Doctor(graph)
    doctor.catalogue()
    monkeypatch.setattr(rasa_actions, "doctor", lambda: doctor)
    graph.released.clear()

    async def turn(text, kind):
        reading = {"text": text, "spans": [], "kinds": dict.fromkeys(QUESTION_KINDS, 0.0) | {kind: 1.0}}
        tracker = {"sender_id": kind, "latest_message": {"reading": reading}}
        result = await rasa_actions.executor().run({"next_action": "action_consult", "tracker": tracker})
        return result["responses"][0]["custom"]["status"]

    async def both():
        diagnosis = asyncio.create_task(turn("番茄叶子背面长了灰毛", "diagnose"))
        other = await asyncio.create_task(turn("番茄叶霉病有什么症状", "symptoms"))
        assert not diagnosis.done()
        graph.released.set()
        return other, await diagnosis

    assert asyncio.run(both()) == ("answered", "diagnosis")


def test_a_doctor_that_has_warmed_up_diagnoses_its_main_crop_without_indexing(sample_graph, monkeypatch):
    with Graph(sample_graph) as graph:
        doctor = Doctor(graph)
        doctor.warm_up()
        monkeypatch.setattr(graph, "section_records", None)
        question = read_message(f"{doctor.catalogue().crops[0]}叶子上长了褐色的斑点，是什么病")
        assert doctor.reply(question, Conversation()).status == "diagnosis"
