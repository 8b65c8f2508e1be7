"""A whole training run: recipe in, model folder out."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import torch

from models import evaluation
from models.config import ModelConfig
from models.errors import ModelError
from models.extractor import Extractor
from models.networks.model import Model
from models.training.assembly import assemble, without_auxiliary
from models.training.companion import accompanied, companion_of, companion_recipe
from models.training.corpus import Corpus
from models.training.examples import Example
from models.training.export import export
from models.training.loop import Training, identity_of
from models.training.loss import OnePassLoss, PairLoss
from models.training.recipe import Recipe
from models.training.starts import start_folder

logger = logging.getLogger(__name__)
Judge = Callable[[Extractor, list[Example]], list[evaluation.Outcome]]


def train(corpus: Corpus, folder: Path, device: str) -> None:
    """Resumes from the checkpoint in `folder`, if there is one."""
    recipe = corpus.recipe
    if recipe.start and start_folder(recipe).resolve() == folder.resolve():
        raise ModelError(f"Training would overwrite {folder}, which it starts from. Name a new folder.")
    companion = companion_recipe(recipe)
    torch.manual_seed(recipe.seed)
    model, dev = assemble(corpus), corpus.dev()
    if dev and not _judges(model.config, dev):
        raise ModelError(
            "The dev labels hold no type, or no relation with its subject, that this model learns."
        )
    _fit(model, recipe, corpus, dev, folder, device)
    model = without_auxiliary(model, recipe.auxiliary_types)
    if companion and dev:
        logger.info("Training a companion, by the recipe %s", recipe.companion)
        torch.manual_seed(recipe.seed)
        joined = accompanied(model, companion)
        seeded = replace(companion, seed=recipe.seed)
        _fit(companion_of(joined), seeded, corpus, dev, folder / "companion", device)
        alone, together = (_score(each.on(device, half=False), dev) for each in (model, joined))
        logger.info("Dev F1 %.2f alone and %.2f with the companion. Keeping the better", alone, together)
        model = (joined if together > alone else model).on("cpu", half=False)
    export(model, folder)


def _fit(model: Model, recipe: Recipe, corpus: Corpus, dev: list[Example], folder: Path, device: str) -> None:
    loss = PairLoss(model) if model.config.pair_network else OnePassLoss(model)
    score = partial(_score, model, dev) if dev else None
    training = Training(model.network, loss, recipe, corpus.sample, score)
    training.run(folder, device, identity_of(recipe, corpus.contents(), model.config))


def _judges(config: ModelConfig, examples: list[Example]) -> list[Judge]:
    judges: list[Judge] = []
    if not config.pair_network and any(s.type in config.types for e in examples for s in e.labels):
        judges.append(evaluation.entities)
    if config.relations and evaluation.related_labels(examples):
        judges.append(evaluation.relations_of_gold_spans)
    return judges


def _score(model: Model, examples: list[Example]) -> float:
    """The mean F1 of whichever of spans and relations the model learns and the examples hold."""
    extractor = Extractor(model.reader())
    return fmean(
        evaluation.scores(judge(extractor, examples))[-1].f1 for judge in _judges(model.config, examples)
    )
