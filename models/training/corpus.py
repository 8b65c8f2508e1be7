"""Draws each epoch's examples from the sources of a recipe."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from models.config import ModelConfig
from models.errors import ModelError
from models.training.examples import Example
from models.training.labelled_documents import read_labelled_documents, vary_context
from models.training.questions import QuestionFiller, read_questions
from models.training.recipe import DEV, EVERY_TYPE, LABELS, Recipe, Source, Stage
from models.training.span_sets import HeldOut, Row, read_rows, span_examples


@dataclass
class Corpus:
    recipe: Recipe
    # The product's own types, relations and question kinds.
    schema: ModelConfig
    # What {data} and {project} stand for in the recipe's paths.
    data: Path
    project: Path
    # The sources that were given apart from the recipe, each as the rows of its files.
    files: dict[str, list[list[Row]]] = field(default_factory=dict)
    test_texts: list[str] = field(default_factory=list)
    _examples: dict[str, list[Example]] = field(default_factory=dict)

    def whole(self, name: str) -> list[Example]:
        """A source's texts as they were labelled."""
        if name in self.files:
            return [example for rows in self.files[name] for example in _fully_marked(rows, name)]
        if name not in self.recipe.sources:
            raise ModelError(f"This recipe needs your labelled text. Name it with --{LABELS}.")
        source = self.recipe.sources[name]
        path = Path(source.path.format(data=self.data, project=self.project))
        if source.format == "questions":
            return list(read_questions(path, self.schema.kinds))
        if source.format == "offsets":
            return list(read_labelled_documents(path, self.data, self.schema.types))
        complete = self.schema.types if source.complete == [EVERY_TYPE] else source.complete
        return list(span_examples(read_rows(path), replace(source, complete=complete)))

    def dev(self) -> list[Example]:
        return self.whole(DEV) if DEV in self.files or DEV in self.recipe.sources else []

    def prepare(self, config: ModelConfig) -> list[Example]:
        """Cuts the training sources as the model reads them, and returns every example."""
        tests = [self.whole(name) for name in self.recipe.sources if name.startswith("test")]
        held_out = HeldOut([*self.test_texts, *(example.text for test in tests for example in test)])
        for name in sorted(self.recipe.drawn_sources):
            examples = self.whole(name)
            if self._format(name) != "questions":
                parts = (part for example in examples for part in example.windowed(config.window))
                examples = [part for part in parts if part.text not in held_out]
            if config.pair_network:
                examples = [pair for example in examples for pair in example.pairs()]
            self._examples[name] = examples
        return [example for examples in self._examples.values() for example in examples]

    def contents(self) -> list[object]:
        """All that a run's result depends on in its data, once prepared."""
        examples = [e for some in (*self._examples.values(), self.dev()) for e in some]
        return [(e.text, e.context, e.labels, sorted(e.complete), e.kinds) for e in examples]

    def sample(self, stage: Stage, rng: random.Random) -> list[Example]:
        drawn: list[Example] = []
        for name, share in stage.shares.items():
            examples = self._examples[name]
            chosen = examples * int(share) + rng.sample(examples, round(share % 1 * len(examples)))
            match self._format(name):
                case "questions":
                    labelled = [e for source in stage.shares for e in self._examples[source] if e.labels]
                    fill = QuestionFiller.from_examples(labelled)
                    drawn += [fill(example, rng) for example in chosen]
                case "offsets" if not self.recipe.model.get("pair_network"):
                    drawn += [vary_context(example, rng) for example in chosen]
                case _:
                    drawn += chosen
        return drawn

    def _format(self, name: str) -> str:
        return "spans" if name in self.files else self.recipe.sources[name].format


def _fully_marked(rows: list[Row], name: str) -> Iterator[Example]:
    """A type that a file marks anywhere is taken to be marked everywhere in that file."""
    types = {span[2] for row in rows for span in row["spans"]}
    return span_examples(rows, Source(path=name, complete=sorted(types)))
