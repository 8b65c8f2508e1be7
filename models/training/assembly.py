"""Makes the model that a recipe and its data call for, ready to train."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from models.alphabet import MAX_CONTEXT, OBJECT_MARKS, SUBJECT_MARKS, Alphabet
from models.config import NO_RELATION, ModelConfig
from models.errors import ModelError
from models.known_names import LONGEST, KnownNames, name_hash
from models.networks.model import Model
from models.pair_reader import MARKED_NETWORKS
from models.training.corpus import Corpus
from models.training.examples import Example
from models.training.recipe import LABELS
from models.training.starts import Start, missing_tokens, open_start, start_as_unknown

# [CLS], [SEP], the context, the four marks of a pair, and the two positions that RoBERTa skips.
_BESIDE_THE_TEXT = 2 + MAX_CONTEXT + 4 + 2


def assemble(corpus: Corpus) -> Model:
    start = open_start(corpus.recipe)
    config = _config(corpus, start)
    examples = corpus.prepare(config)
    if not examples:
        wanted = "spans with a relation to their row's subject" if config.pair_network else "text"
        raise ModelError(f"There is nothing to train on: the labels hold no {wanted}.")
    added = missing_tokens(start.tokens, (e.text + e.context for e in examples if e.kinds is None))
    if config.pair_network in MARKED_NETWORKS:
        added += [mark for mark in (*SUBJECT_MARKS, *OBJECT_MARKS) if mark not in start.tokens]
    alphabet = Alphabet(start.tokens + added)
    model = Model.new(
        config, alphabet, _known_names(examples, alphabet, config.known_name_types, start.names)
    )
    model.adopt(start.weights)
    if "model_type" in config.encoder:
        start_as_unknown(model.network.encoder.embeddings().weight, alphabet.unknown, len(start.tokens))
    return model


def without_auxiliary(model: Model, types: list[str]) -> Model:
    config = replace(model.config, layers=[layer for layer in model.config.layers if layer != types])
    kept = Model.new(config, model.alphabet, model.names)
    kept.adopt(model.network.state_dict())
    return kept


def _config(corpus: Corpus, start: Start) -> ModelConfig:
    recipe = corpus.recipe
    given = corpus.whole(LABELS) if LABELS in recipe.drawn_sources else []
    # A recipe with sources of its own adds to what is known. Any other learns only what the labels hold.
    base = (start.config or corpus.schema) if recipe.sources else ModelConfig([])
    if start.config and start.config.pair_network != recipe.model.get("pair_network"):
        raise ModelError(f"{recipe.start} is another kind of model. Name its own preset with --recipe.")
    phrase_types = corpus.schema.layers[-1]
    new = sorted({label.type for example in given for label in example.labels} - set(base.types))
    added = [[name for name in new if (name in phrase_types) == wanted] for wanted in (False, True)]
    layers = [layer for layer in (*base.layers, *added, recipe.auxiliary_types) if layer]
    if not layers:
        raise ModelError("There is nothing to train on: the labels hold no span.")
    known = list(start.config.known_name_types) if start.config else []
    if recipe.known_names or known:
        known += [name for layer in layers for name in layer if name not in known + phrase_types]
    taught = {"layers": layers, "relations": _relations(base, given), "kinds": base.kinds}
    config = replace(
        start.config or base,
        **{**taught, "encoder": start.encoder, "known_name_types": known, "companion": {}, **recipe.model},
    )
    positions = start.encoder.get("max_position_embeddings", config.window + _BESIDE_THE_TEXT)
    return replace(config, window=min(config.window, positions - _BESIDE_THE_TEXT))


def _relations(base: ModelConfig, examples: list[Example]) -> dict[str, list[str]]:
    """A relation in a row that has no subject teaches nothing, and is left out."""
    relations = defaultdict(list, {name: list(types) for name, types in base.relations.items()})
    for label in (label for example in examples if example.context for label in example.labels):
        if label.relation and label.relation != NO_RELATION and label.type not in relations[label.relation]:
            relations[label.relation].append(label.type)
    return dict(relations)


def _known_names(
    examples: list[Example], alphabet: Alphabet, types: list[str], old: KnownNames
) -> KnownNames:
    counts = Counter(key for example in examples for key in labelled_names(example, alphabet, types))
    hashes = np.union1d(old.hashes, np.array([name for name, _ in counts], dtype=np.uint64))
    table = np.zeros((len(hashes), len(types)), dtype=np.uint8)
    table[np.searchsorted(hashes, old.hashes), : old.counts.shape[1]] = old.counts[:, : len(types)]
    for (name, column), count in counts.items():
        # The old counts may come from these very examples, so they are not added.
        cell = np.searchsorted(hashes, np.uint64(name)), column
        table[cell] = max(table[cell], min(count, 255))
    return KnownNames(hashes, table)


def labelled_names(example: Example, alphabet: Alphabet, types: list[str]) -> set[tuple[int, int]]:
    """The hash and the column of each."""
    return {
        (name_hash([alphabet[character] for character in example.text[start:end]]), types.index(name))
        for start, end, name, _, precision in example.labels
        if precision == "exact" and name in types and end - start <= LONGEST
    }
