import json
import random
from itertools import pairwise

import pytest

from data import FOLDER
from kg.schema import NAME_TYPES, PHRASE_TYPES, QUESTION_KINDS, RELATIONS
from models.errors import ModelError
from models.training.examples import Example, Label
from models.training.labelled_documents import fingerprint, read_labelled_documents
from models.training.questions import QuestionFiller, read_questions
from models.training.span_sets import HeldOut, read_rows

RANDOM, HARD, TEST = (read_rows(FOLDER / "labels" / f"{name}.jsonl") for name in ("train", "hard", "test"))
TRAIN = RANDOM + HARD


def test_labels_are_offsets_in_the_schema_on_both_publishers():
    for row in TRAIN + TEST:
        for passage in row["passages"]:
            assert set(passage) == {"field", "start", "end", "section", "sha256", "spans"}
            for start, end, kind, relation in passage["spans"]:
                assert 0 <= start < end <= passage["end"] - passage["start"]
                assert relation == "none" or kind in RELATIONS[relation]
            for layer in NAME_TYPES, PHRASE_TYPES:
                assert all(a[1] <= b[0] for a, b in pairwise(s for s in passage["spans"] if s[2] in layer))
    assert all(sum(publisher in row["file"] for row in TRAIN) > 150 for publisher in ("ahnw/", "articles/"))
    assert not {(row["file"], row["record"]) for row in TRAIN} & {
        (row["file"], row["record"]) for row in TEST
    }


def test_offsets_are_refused_on_another_text(tmp_path):
    passage = {
        "field": "text",
        "start": 1,
        "end": 3,
        "section": "症状",
        "sha256": fingerprint("叶片"),
        "spans": [[0, 2, "Part", "site"]],
    }
    labels = tmp_path / "labels.jsonl"
    labels.write_text(
        json.dumps({"file": "d.jsonl", "record": 0, "subject": "稻瘟病", "passages": [passage]})
    )
    for folder, text in ("same", "害叶片"), ("other", "害果实"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "d.jsonl").write_text(json.dumps({"text": text}))
    [example] = read_labelled_documents(labels, tmp_path / "same", ["Part"])
    assert (example.text, example.context) == ("叶片", "稻瘟病/症状")
    with pytest.raises(ModelError, match="not the text that was labelled"):
        list(read_labelled_documents(labels, tmp_path / "other", ["Part"]))


def test_every_written_question_fills_into_plain_text():
    names = [("番茄早疫病", "Disease"), ("二化螟", "Pest"), ("番茄", "Crop"), ("多菌灵", "Pesticide")]
    fill = QuestionFiller.from_examples(
        [Example(n, [Label(0, len(n), kind)], frozenset()) for n, kind in names]
    )
    rng = random.Random(0)
    questions = [fill(template, rng) for template in read_questions(FOLDER / "questions", QUESTION_KINDS)]
    assert len(questions) > 3000
    assert {kind for question in questions for kind in question.kinds} == set(QUESTION_KINDS)
    assert not [question.text for question in questions if set("{}") & set(question.text)]
    assert all(label.end <= len(question.text) for question in questions for label in question.labels)


def test_text_that_overlaps_a_test_file_is_held_out():
    sentence = "叶片上先出现水渍状小点后扩大成圆形或不规则形的褐色病斑并有轮纹"
    held_out = HeldOut([sentence])
    assert f"症状：{sentence[:9]}，{sentence[9:]}。" in held_out
    assert sentence[:12] not in held_out
