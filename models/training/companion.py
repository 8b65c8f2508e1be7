"""A second tagger with no encoder. Trained apart, it makes other mistakes, and an average mends many."""

from dataclasses import replace

from models.errors import ModelError
from models.networks.model import Model
from models.networks.one_pass import OnePassNetwork
from models.training.recipe import Recipe


def companion_recipe(recipe: Recipe) -> Recipe | None:
    if not recipe.companion:
        return None
    companion = Recipe.load(recipe.companion)
    if (
        companion.start
        or companion.encoder
        or companion.vectors
        or companion.drawn_sources - recipe.drawn_sources
    ):
        raise ModelError(f"The companion {recipe.companion} must start from nothing and add no source.")
    if any(each.model.get("pair_network") for each in (recipe, companion)):
        raise ModelError("Only a tagger can have or be a companion.")
    return companion


def accompanied(model: Model, companion: Recipe) -> Model:
    """The model, with an untrained companion that shares its alphabet and known names."""
    vectors = {"vocab_size": len(model.alphabet.tokens), "hidden_size": companion.vector_width}
    config = replace(model.config, companion={**companion.model, "encoder": vectors})
    joined = Model.new(config, model.alphabet, model.names)
    joined.adopt(model.network.state_dict())
    return joined


def companion_of(model: Model) -> Model:
    """Training it trains the model's own."""
    assert isinstance(model.network, OnePassNetwork) and model.network.companion
    return replace(model, config=model.config.of_companion(), network=model.network.companion)
