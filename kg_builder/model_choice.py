"""Which models a build uses, and where they run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kg.errors import CropdocError
from kg.schema import NAME_TYPES, PHRASE_TYPES, RELATIONS
from kg_builder.cluster import ClusterReader, joined
from kg_builder.extraction import RecordMaker
from kg_builder.subjects import SubjectFinder
from models.config import ModelConfig
from models.extractor import SHIPPED, Extractor, load_extractor
from models.loading import model_digest
from models.runners import Device, chosen_device

# A GPU wants as much text at once as this many cores do.
_GPU_AS_CORES = 16


@dataclass(frozen=True)
class ModelChoice:
    tagger: Path = SHIPPED
    relations: Path | None = None
    device: Device = "auto"
    # A Ray cluster's address.
    cluster: str = ""

    def digest(self) -> str:
        """Where the models run is no part of it."""
        return "".join(model_digest(folder) for folder in (self.tagger, self._relation_model()) if folder)

    @contextmanager
    def record_maker(self) -> Iterator[RecordMaker]:
        relations = self._relation_model()
        device = "cpu" if self.cluster else chosen_device(self.device)
        local = load_extractor(self.tagger, relations, self.device if device == "cuda" else "cpu")
        self._check(local)
        # Titles are too short to be worth sending anywhere.
        finder = SubjectFinder(local)
        if not self.cluster:
            yield RecordMaker(local, finder, _GPU_AS_CORES if device == "cuda" else 2)
            return
        with joined(self.cluster):
            tagger = ClusterReader(self.tagger, self.device)
            remote = Extractor(tagger, ClusterReader(relations, self.device) if relations else None)
            yield RecordMaker(remote, finder, 2 * tagger.workers)

    def _relation_model(self) -> Path | None:
        """A tagger that was taught no relations borrows the shipped model's."""
        return self.relations or (None if ModelConfig.load(self.tagger).relations else SHIPPED)

    def _check(self, extractor: Extractor) -> None:
        tagger, relater = extractor.tagger.config, (extractor.relation_model or extractor.tagger).config
        for folder, what, own, wanted in (
            (self.tagger, "types", tagger.types, NAME_TYPES + PHRASE_TYPES),
            (self.relations or self.tagger, "relations", relater.relations, RELATIONS),
        ):
            if set(own).isdisjoint(wanted):
                raise CropdocError(
                    f"The model in {folder} knows none of the graph's {what} ({', '.join(wanted)}). "
                    "Rename its labels with `cropdoc labels convert --rename`, and train it again."
                )
