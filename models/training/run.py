"""A whole training run: recipe in, model folder out."""

from functools import partial
from pathlib import Path

import torch

from models import evaluation
from models.extractor import Extractor
from models.networks.model import Model
from models.training.assembly import assemble, without_auxiliary
from models.training.corpus import Corpus
from models.training.examples import Example
from models.training.export import export
from models.training.loop import Training, identity_of
from models.training.loss import OnePassLoss, PairLoss


def train(corpus: Corpus, folder: Path, device: str) -> None:
    """Resumes from the checkpoint in `folder`, if there is one."""
    recipe = corpus.recipe
    torch.manual_seed(recipe.seed)
    model, dev = assemble(corpus), corpus.dev()
    loss = PairLoss(model) if model.config.pair_network else OnePassLoss(model)
    training = Training(
        model.network, loss, recipe, corpus.sample, partial(_score, model, dev) if dev else None
    )
    training.run(folder, device, identity_of(recipe, corpus.rows, model.config))
    export(without_auxiliary(model, recipe.auxiliary_types), folder)


def _score(model: Model, examples: list[Example]) -> float:
    extractor = Extractor(model.reader())
    compare = evaluation.relations_of_gold_spans if model.config.pair_network else evaluation.entities
    return evaluation.scores(compare(extractor, examples))[-1].f1
