"""Makes a small encoder for the field: masked-language training of a large one, then distillation."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.alphabet import SPECIAL_TOKENS, Alphabet, token_of
from models.crf_decoding import Array
from models.errors import ModelError
from models.networks.layers import token_mask
from models.runners import padded
from models.training.examples import Example
from models.training.loop import Training, identity_of
from models.training.pretrained import read_masked_model, write_encoder
from models.training.recipe import Recipe, Stage
from models.training.starts import missing_tokens, start_as_unknown

POSITIONS = 256
_MASKED_SHARE = 0.15
_HEAD_WIDTH = 32
_BY_TOKEN = ("word_embeddings.weight", "decoder.weight", "decoder.bias", "predictions.bias")
# Which layers are matched, as shares of the student's and the teacher's depth.
_MATCHED_DEPTHS = [(1 / 2, 5 / 12), (1, 3 / 4), (1, 1)]


class _Masking(nn.Module):
    """Fills in masked characters. It is both the network and its loss."""

    def __init__(self, encoder: Any, alphabet: Alphabet) -> None:
        super().__init__()
        self.encoder, self._alphabet = encoder, alphabet

    def prepare(self, batch: list[Example], stage: Stage, rng: np.random.Generator) -> dict[str, Array]:
        rows = [self._alphabet.encode(example.text) for example in batch]
        ids, lengths = padded(rows).astype(np.int64), np.array([*map(len, rows)])
        positions, draws = np.arange(ids.shape[1]), rng.random(ids.shape) / _MASKED_SHARE
        chosen = (draws < 1) & (positions > 0) & (positions < lengths[:, None] - 1)
        # As in BERT, a tenth of the chosen become another character, and a tenth stay.
        others = rng.integers(len(SPECIAL_TOKENS), len(self._alphabet.tokens), ids.shape)
        shown = np.select(
            [chosen & (draws < 0.8), chosen & (draws < 0.9)], [self._alphabet["[MASK]"], others], ids
        )
        return {"ids": shown, "lengths": lengths, "chosen": chosen, "answers": ids[chosen]}

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        _, guesses = _read(self.encoder, batch)
        return functional.cross_entropy(guesses, batch["answers"], reduction="sum") / _MASKED_SHARE


class _Distilling(_Masking):
    def __init__(self, student: Any, teacher: Any, alphabet: Alphabet) -> None:
        super().__init__(student, alphabet)
        # In a list, it is neither trained nor saved.
        self._teacher = [teacher.eval()]
        widths = student.config.hidden_size, teacher.config.hidden_size
        self.maps = nn.ModuleList(nn.Linear(*widths) for _ in _MATCHED_DEPTHS)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        with torch.no_grad():
            wanted, teacher_guesses = _read(self._teacher[0], batch)
        layers, guesses = _read(self.encoder, batch)
        loss = functional.cross_entropy(guesses, teacher_guesses.softmax(-1), reduction="sum") / _MASKED_SHARE
        mask = token_mask(batch["ids"], batch["lengths"])
        for (own_depth, teacher_depth), mapping in zip(_MATCHED_DEPTHS, self.maps, strict=True):
            target = wanted[round(teacher_depth * (len(wanted) - 1))][mask]
            mapped = mapping(layers[round(own_depth * (len(layers) - 1))][mask])
            loss = loss + (mapped - functional.layer_norm(target, target.shape[-1:])).square().mean(-1).sum()
        return loss


def _read(model: Any, batch: dict[str, Tensor]) -> tuple[tuple[Tensor, ...], Tensor]:
    """The states of each layer, and the scores of every token at the chosen positions."""
    mask = token_mask(batch["ids"], batch["lengths"]).long()
    layers = model.bert(batch["ids"], attention_mask=mask, output_hidden_states=True).hidden_states
    return layers, model.cls(layers[-1][batch["chosen"]]).float()


def adapt(encoder: str, texts: list[str], recipe: Recipe, folder: Path, device: str) -> None:
    """The vocabulary becomes the characters of the texts and of GB2312, with the ones that it lacked."""
    torch.manual_seed(recipe.seed)
    stock, tokens = read_masked_model(encoder)
    wanted = {token_of(character) for character in set("".join(texts))}
    kept = [
        index
        for index, token in enumerate(tokens)
        if token in SPECIAL_TOKENS
        or token in wanted
        or (len(token) == 1 and token.encode("gb2312", "ignore"))
    ]
    known = [tokens[index] for index in kept]
    alphabet = Alphabet(known + missing_tokens(known, texts))
    rows = kept + [tokens.index("[UNK]")] * (len(alphabet.tokens) - len(kept))
    weights = {name: w[rows] if name.endswith(_BY_TOKEN) else w for name, w in stock.state_dict().items()}
    model = _resized(stock, vocab_size=len(rows))
    model.load_state_dict(weights)
    start_as_unknown(model.get_input_embeddings().weight, alphabet.unknown, len(kept))
    _fit(_Masking(model, alphabet), texts, recipe, folder, device, encoder)
    write_encoder(model, alphabet, folder)


def distil(
    teacher_name: str, texts: list[str], recipe: Recipe, layers: int, width: int, folder: Path, device: str
) -> None:
    torch.manual_seed(recipe.seed)
    teacher, tokens = read_masked_model(teacher_name)
    if "[SPACE]" not in tokens:
        raise ModelError(f"{teacher_name} has a stock vocabulary. Run `cropdoc pretrain adapt` on it first.")
    if width % _HEAD_WIDTH or width > teacher.config.hidden_size:
        raise ModelError(
            f"The width must be a multiple of {_HEAD_WIDTH}, up to {teacher.config.hidden_size}."
        )
    student = _resized(
        teacher,
        num_hidden_layers=layers,
        hidden_size=width,
        intermediate_size=4 * width,
        num_attention_heads=width // _HEAD_WIDTH,
        max_position_embeddings=POSITIONS,
    )
    # The student's embeddings start as the teacher's principal components.
    tables = teacher.bert.embeddings.word_embeddings, teacher.bert.embeddings.position_embeddings
    words, positions = (table.weight.data - table.weight.data.mean(0) for table in tables)
    components = torch.linalg.svd(words, full_matrices=False).Vh[:width].T
    student.bert.embeddings.word_embeddings.weight.data.copy_(words @ components)
    student.bert.embeddings.position_embeddings.weight.data.copy_(positions[:POSITIONS] @ components)
    alphabet = Alphabet(tokens)
    _fit(
        _Distilling(student, teacher.to(device), alphabet),
        texts,
        recipe,
        folder,
        device,
        (teacher_name, layers, width),
    )
    write_encoder(student.bert, alphabet, folder)


def _resized(model: Any, **sizes: int) -> Any:
    return type(model)(type(model.config)(**model.config.to_diff_dict() | sizes))


def _fit(task: _Masking, texts: list[str], recipe: Recipe, folder: Path, device: str, start: object) -> None:
    examples = [part for text in texts for part in Example(text, [], frozenset()).windowed(POSITIONS - 2)]
    Training(task, task, recipe, lambda *_: examples).run(folder, device, identity_of(start, recipe, texts))
