"""The networks against brute force and reference implementations, and their runners against each other."""

import itertools
from contextlib import nullcontext
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import torch
from torchcrf import CRF

from data import FOLDER
from models import bioes
from models.alphabet import OBJECT_MARKS, SPECIAL_TOKENS, SUBJECT_MARKS, Alphabet, entry_context
from models.config import ModelConfig, PairNetworkName
from models.crf_decoding import Transitions
from models.extractor import SHIPPED, Extractor, load_extractor
from models.known_names import KnownNames, name_hash
from models.networks.crf import Crf, by_halves, by_steps
from models.networks.encoders import Transformer
from models.networks.layers import BothWays
from models.networks.model import Model
from models.pair_reader import pair_inputs
from models.runners.onnx_runner import OnnxRunner
from models.spans import Piece, Span
from models.training.examples import Example, Label
from models.training.export import export
from models.training.loss import OnePassLoss, PairLoss
from models.training.recipe import Stage
from models.training.span_sets import read_rows

BERT = {
    "model_type": "bert",
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
CONFIG = ModelConfig([["Disease", "Pest"], ["Feature"]], {"symptom": ["Feature"]}, ["overview"], encoder=BERT)
PIECES = [
    Piece("叶片上出现褐色圆形病斑，后期穿孔。", "稻瘟病/症状", (Span(0, 11, "Feature"),)),
    Piece("稻瘟病斑", "稻瘟/简介", (Span(2, 4, "Feature"),)),
]
ALPHABET = Alphabet([*SPECIAL_TOKENS, *SUBJECT_MARKS, *OBJECT_MARKS, *"叶片上出现褐色病斑稻瘟/"])


@pytest.fixture
def crf():
    torch.manual_seed(0)
    crf = Crf(2, learned=True)
    for scores in crf.parameters():
        scores.data += torch.randn_like(scores)
    return crf.requires_grad_(False)


def reference(crf):
    theirs = CRF(9, batch_first=True)
    theirs.load_state_dict(crf.state_dict())
    return theirs.requires_grad_(False)


def every_path(crf, emissions):
    """All paths over one row's emissions, and the probability of each by adding up its scores."""
    paths = torch.tensor(list(itertools.product(range(9), repeat=len(emissions))))
    totals = (
        emissions[range(len(emissions)), paths].sum(1)
        + crf.start_transitions[paths[:, 0]]
        + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        + crf.end_transitions[paths[:, -1]]
    )
    return paths, totals.softmax(0)


def transitions(crf, library):
    return Transitions(*(library.asarray(scores.data) for scores in crf.parameters()), library=library)


def test_the_loss_sums_over_every_path_that_the_labels_allow_despite_padding(crf):
    example = Example("稻瘟病虫", [Label(0, 2, "Disease")], frozenset({"Disease"}))
    allowed, emissions = torch.from_numpy(example.allowed_tags(CONFIG.layers[0])), torch.randn(6, 9)
    paths, probabilities = every_path(crf, emissions[:4])
    kept = probabilities[allowed[range(4), paths].all(1)]
    padded = torch.cat([allowed, torch.zeros(2, 9, dtype=torch.bool)])
    assert crf.loss(emissions[None], padded[None]).item() == pytest.approx(-kept.sum().log().item(), abs=1e-3)
    # The last two characters are O or a pest: OO, OS, SO, SS and BE.
    assert (kept > 0).sum() == 5


def test_the_loss_of_whole_labels_and_its_gradient_are_pytorch_crfs(crf):
    emissions, mask = (
        (20 * torch.randn(30, 40, 9)).requires_grad_(),
        torch.arange(40) <= torch.arange(30)[:, None],
    )
    tags = transitions(crf, torch).best_paths(torch.randn(30, 40, 9), mask.sum(1))
    ours = crf.loss(emissions, torch.nn.functional.one_hot(tags, 9).bool() & mask[:, :, None])
    theirs = -reference(crf)(emissions, tags, mask)
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-3)
    assert torch.allclose(*(torch.autograd.grad(loss, emissions)[0] for loss in (ours, theirs)), atol=1e-2)


@pytest.mark.parametrize("length", [1, 2, 7, 128])
def test_the_gpus_sum_over_paths_is_the_cpus(crf, length):
    weights = [scores.double().exp() + 1e-30 for scores in crf.parameters()]
    likely = (15 * torch.randn(6, length, 9)).double().softmax(-1).requires_grad_()
    mask = torch.arange(length) <= torch.randint(length, (6, 1))
    totals = [method(*weights, likely, mask) for method in (by_steps, by_halves)]
    assert torch.allclose(*totals)
    assert torch.allclose(
        *(torch.autograd.grad(total.sum(), likely)[0] * likely for total in totals), atol=1e-8
    )


@pytest.mark.parametrize("library", [np, torch])
def test_batched_viterbi_agrees_with_pytorch_crf(crf, library):
    emissions, lengths = 3 * torch.randn(40, 12, 9), torch.arange(40) % 12 + 1
    paths = np.asarray(transitions(crf, library).best_paths(*map(library.asarray, (emissions, lengths))))
    expected = reference(crf).decode(emissions, torch.arange(12) < lengths[:, None])
    assert [path[:length].tolist() for path, length in zip(paths, lengths, strict=True)] == expected
    rebuilt = np.zeros_like(paths)
    for row, start, end, index in bioes.decode(paths).T:
        rebuilt[row, start:end] = bioes.span_tags(index, end - start)
    assert (rebuilt == paths).all()


@pytest.mark.parametrize("library", [np, torch])
def test_the_best_path_and_the_marginals_agree_with_brute_force_despite_padding(crf, library):
    emissions = 2 * torch.randn(2, 5, 9)
    paths, probabilities = every_path(crf, emissions[0, :3])
    decoder, batch = transitions(crf, library), [*map(library.asarray, (emissions, torch.tensor([3, 5])))]
    assert decoder.best_paths(*batch)[0].tolist() == [*paths[probabilities.argmax()].tolist(), 0, 0]
    expected = (torch.nn.functional.one_hot(paths) * probabilities[:, None, None]).sum(0)
    assert np.allclose(decoder.marginals(*batch)[0, :3], expected, atol=1e-4)


def test_both_ways_is_torchs_bidirectional_lstm_and_never_reads_padding():
    ours, theirs = BothWays(torch.nn.LSTM, 4, 3), torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    backwards = {f"{name}_reverse": weight for name, weight in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    states = torch.randn(1, 7, 4)
    assert torch.allclose(ours(states, torch.arange(7)[None] < 4)[:, :4], theirs(states[:, :4])[0], atol=1e-6)


ARCHITECTURES = [
    {"known_name_types": ["Disease"]},
    {"lstm_width": 0, "crf": False},
    {"encoder": {"hidden_size": 16}},
    {"companion": {"encoder": {"vocab_size": len(ALPHABET.tokens), "hidden_size": 16}, "lstm_width": 8}},
    {"encoder": BERT | {"model_type": "roberta"}},
    {"encoder": BERT | {"model_type": "electra", "embedding_size": 16}, "known_name_types": ["Disease"]},
    *({"pair_network": name} for name in get_args(PairNetworkName)[:3]),
    *({"pair_network": name, "encoder": {"hidden_size": 16}} for name in get_args(PairNetworkName)[3:]),
]


@pytest.mark.parametrize("settings", ARCHITECTURES, ids=lambda settings: "-".join(settings))
def test_onnx_on_one_row_agrees_with_torch_on_a_padded_batch(settings, tmp_path):
    torch.manual_seed(0)
    config, names = replace(CONFIG, **settings), KnownNames.none()
    if config.known_name_types:
        names = KnownNames(
            np.array([name_hash([ALPHABET["稻"], ALPHABET["瘟"]])], np.uint64), np.uint8([[3]])
        )
    model = Model.new(config, ALPHABET, names).on("cpu", half=False)
    if config.known_name_types:
        torch.nn.init.normal_(model.network.known_names.weight)
    inputs = pair_inputs(PIECES, ALPHABET, config) if config.pair_network else model.reader()._encode(PIECES)
    assert inputs.hints.any() == bool(config.known_name_types or config.pair_network)
    exact = model.network(*map(torch.from_numpy, inputs))
    for quantise, tolerance in (False, 1e-4), (True, 0.2):
        export(model, tmp_path, quantise)
        for row, (ids, hints, length) in enumerate(zip(*inputs, strict=True)):
            outputs = OnnxRunner(tmp_path, config)._call(ids=ids[:length], hints=hints[:length])
            for given, wanted in zip(outputs, exact, strict=True):
                assert np.abs(given - wanted[row, : len(given)].detach().numpy()).max() < tolerance


@pytest.mark.parametrize("device", ["cpu", *(["cuda"] if torch.cuda.is_available() else [])])
def test_the_gpus_code_in_half_precision_finds_what_the_cpus_does(device):
    rows = read_rows(FOLDER / "labels" / "handbook.jsonl")[::14]
    passages = [(row["text"], entry_context(row["subject"], row["section"])) for row in rows]
    batched = Extractor(Model.load(SHIPPED).on(device, half=True).reader())
    in_onnx, in_torch = (
        {(row, *span[:5]) for row, reading in enumerate(extractor.read(passages)) for span in reading.spans}
        for extractor in (load_extractor(), batched)
    )
    assert len(in_onnx) > 200
    assert 2 * len(in_onnx & in_torch) / (len(in_onnx) + len(in_torch)) > 0.98


@pytest.mark.parametrize("settings", ARCHITECTURES, ids=lambda settings: "-".join(settings))
def test_training_and_decoding_make_no_tensor_off_the_networks_device(settings, monkeypatch):
    """Like a GPU, the meta device refuses to mix its tensors with the CPU's."""
    monkeypatch.setattr("models.networks.crf.by_steps", by_halves)
    # Transformers reads the mask's values, which this device does not hold, and it has no autocast.
    monkeypatch.setattr(Transformer, "forward", lambda self, x, mask: x.new_zeros(*mask.shape, self.width))
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    config = replace(CONFIG, **settings)
    names = KnownNames(np.ones(1, np.uint64), np.ones((1, len(config.known_name_types)), np.uint8))
    model = Model.new(config, ALPHABET, names)
    model.network.to("meta")
    loss = (PairLoss if config.pair_network else OnePassLoss)(model)
    batch = [
        Example(p.text, [Label(*s[:3], "none") for s in p.spans], frozenset(), p.context) for p in PIECES
    ]
    arrays = loss.prepare(batch, Stage(1), np.random.default_rng(0))
    inputs = {name: torch.as_tensor(values, device="meta") for name, values in arrays.items()}
    results = [loss(inputs)]
    for layer in [] if config.pair_network else model.reader().transitions:
        scores = torch.zeros(len(batch), 5, len(layer.end), device="meta")
        results += [layer.best_paths(scores, inputs["lengths"]), layer.marginals(scores, inputs["lengths"])]
    assert all(result.is_meta for result in results)


def test_a_name_is_no_hint_in_its_own_example_even_under_an_inherited_type():
    alphabet = Alphabet([*SPECIAL_TOKENS, *"稻瘟病"])
    names = KnownNames(np.array([name_hash([alphabet[c] for c in "稻瘟病"])], np.uint64), np.uint8([[1, 1]]))
    config = ModelConfig([["DIS"]], encoder={"hidden_size": 4}, known_name_types=["Disease", "DIS"])
    loss, rng = OnePassLoss(Model.new(config, alphabet, names)), np.random.default_rng(0)
    for labels, is_hinted in ([], True), ([Label(0, 3, "DIS")], False):
        batch = [Example("稻瘟病", labels, frozenset(["DIS"]))] * 10
        assert loss.prepare(batch, Stage(1), rng)["hints"].any() == is_hinted
