"""A whole training run: recipe in, model folder out."""

from collections.abc import Callable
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
from models.training.corpus import Corpus
from models.training.examples import Example
from models.training.export import export
from models.training.loop import Training, identity_of
from models.training.loss import OnePassLoss, PairLoss
from models.training.starts import start_folder

Judge = Callable[[Extractor, list[Example]], list[evaluation.Outcome]]


def train(corpus: Corpus, folder: Path, device: str) -> None:
    """Resumes from the checkpoint in `folder`, if there is one."""
    recipe = corpus.recipe
    if recipe.start and start_folder(recipe).resolve() == folder.resolve():
        raise ModelError(f"Training would overwrite {folder}, which it starts from. Name a new folder.")
    torch.manual_seed(recipe.seed)
    model, dev = assemble(corpus), corpus.dev()
    if dev and not _judges(model.config, dev):
        raise ModelError(
            "The dev labels hold no type, or no relation with its subject, that this model learns."
        )
    loss = PairLoss(model) if model.config.pair_network else OnePassLoss(model)
    training = Training(
        model.network, loss, recipe, corpus.sample, partial(_score, model, dev) if dev else None
    )
    training.run(folder, device, identity_of(recipe, corpus.contents(), model.config))
    export(without_auxiliary(model, recipe.auxiliary_types), folder)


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
