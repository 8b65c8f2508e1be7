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
    """A recipe with sources of its own teaches the whole schema. Any other learns what the labels hold."""
    recipe, schema = corpus.recipe, corpus.schema
    given = corpus.whole(LABELS) if LABELS in recipe.drawn_sources else []
    labels = [label for example in given for label in example.labels]
    types = sorted({label.type for label in labels})
    phrase_types = schema.layers[-1]
    if recipe.sources:
        base = start.config if start.config and set(schema.types) <= set(start.config.types) else schema
        layers = [*base.layers, [name for name in types if name not in base.types]]
    elif not types:
        raise ModelError("There is nothing to train on: the labels hold no span.")
    else:
        base = ModelConfig([])
        layers = [[name for name in types if (name in phrase_types) == wanted] for wanted in (False, True)]
    relations = defaultdict(list, {name: list(fitting) for name, fitting in base.relations.items()})
    for label in labels:
        if label.relation not in (None, NO_RELATION) and label.type not in relations[str(label.relation)]:
            relations[str(label.relation)].append(label.type)
    layers = [layer for layer in [*layers, recipe.auxiliary_types] if layer]
    known = (
        list(start.config.known_name_types) if start.config and not recipe.model.get("pair_network") else []
    )
    if recipe.known_names or known:
        known += [name for layer in layers for name in layer if name not in known + phrase_types]
    config = replace(
        start.config or base,
        **{
            "layers": layers,
            "relations": dict(relations),
            "kinds": base.kinds,
            "encoder": start.encoder,
            "known_name_types": known,
            **recipe.model,
        },
    )
    positions = start.encoder.get("max_position_embeddings", config.window + _BESIDE_THE_TEXT)
    return replace(config, window=min(config.window, positions - _BESIDE_THE_TEXT))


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
