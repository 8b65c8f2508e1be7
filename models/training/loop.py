"""The training loop: seeded, batched by length, stopped early, and resumable after every epoch."""

import copy
import hashlib
import logging
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from rich.console import Console
from rich.progress import track
from torch import Tensor, nn

from models.batching import by_length, prefetched
from models.crf_decoding import Array
from models.errors import ModelError, explained_writing
from models.loading import explained_damage
from models.runners.torch_runner import explained_shortage
from models.training.examples import Example
from models.training.recipe import Recipe, Stage

logger = logging.getLogger(__name__)
CHECKPOINT = "checkpoint.pt"
WARM_UP = 0.04


class Loss(Protocol):
    def prepare(self, batch: list[Example], stage: Stage, rng: np.random.Generator) -> dict[str, Array]:
        """Runs on another thread, a step ahead."""

    def __call__(self, batch: dict[str, Tensor]) -> Tensor:
        """Summed over the batch."""


@dataclass
class Training:
    network: nn.Module
    loss: Loss
    recipe: Recipe
    sample: Callable[[Stage, random.Random], list[Example]]
    # The F1 on held-out text, if there is any.
    score: Callable[[], float] | None = None

    @explained_shortage()
    def run(self, folder: Path, device: str, identity: str) -> None:
        """Resumes from the checkpoint in `folder` if a run of the same `identity` left it."""
        recipe, network = self.recipe, self.network.to(device)
        with explained_writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        state = _saved_state(folder, identity)
        network.load_state_dict(state.get("network", {}), strict=bool(state["epochs"]))
        epochs = [(stage, epoch) for stage in recipe.stages for epoch in range(stage.epochs)]
        for number, (stage, epoch) in enumerate(epochs[state["epochs"] :], state["epochs"] + 1):
            if "best" in state and number - state["best_epoch"] > recipe.patience:
                logger.info("Stopping: no gain for %d epochs", recipe.patience)
                break
            optimizer = _optimizer(network, stage)
            if epoch:
                optimizer.load_state_dict(state["optimizer"])
            title = f"Epoch {number}/{len(epochs)}"
            report = f"{title}: loss {self._epoch(optimizer, stage, epoch, number, title):.4f}"
            if self.score:
                network.eval()
                score = self.score()
                report += f", dev F1 {score:.2f}"
                if recipe.patience and score > state.get("best_score", -1):
                    state.update(
                        best=copy.deepcopy(network.state_dict()), best_score=score, best_epoch=number
                    )
            logger.info("%s", report)
            state.update(network=network.state_dict(), optimizer=optimizer.state_dict(), epochs=number)
            unfinished = (folder / CHECKPOINT).with_suffix(".part")
            with explained_writing(folder):
                torch.save(state, unfinished)
                unfinished.replace(folder / CHECKPOINT)
        if "best" in state:
            logger.info("Keeping epoch %d", state["best_epoch"])
            network.load_state_dict(state["best"])
        network.cpu().eval()

    def _epoch(
        self, optimizer: torch.optim.Optimizer, stage: Stage, epoch: int, number: int, title: str
    ) -> float:
        rng = random.Random(f"{self.recipe.seed}/{number}")
        torch.manual_seed(rng.getrandbits(32))
        batches = _batches(self.sample(stage, rng), stage, rng)
        prepare = partial(self.loss.prepare, stage=stage, rng=np.random.default_rng(rng.getrandbits(32)))
        device = next(self.network.train().parameters()).device
        # bfloat16 has float32's range, so gradients need no scaling. Older GPUs train in float32.
        is_half = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        total = torch.zeros((), device=device)
        steps = track(prefetched(prepare, batches), title, len(batches), console=Console(stderr=True))
        for step, arrays in enumerate(steps):
            _set_rates(optimizer, stage, (epoch + (step + 0.5) / len(batches)) / stage.epochs)
            with torch.autocast(device.type, torch.bfloat16, enabled=is_half):
                loss = self.loss({name: torch.as_tensor(a, device=device) for name, a in arrays.items()})
            loss = loss / (stage.batch_size or stage.batch_tokens)
            loss.backward()
            nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.detach()
        if not total.isfinite():
            raise ModelError(f"{title}: the loss is no longer a number. Lower the learning rates.")
        return total.item() / len(batches)


def identity_of(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode()).hexdigest()


def _saved_state(folder: Path, identity: str) -> dict[str, Any]:
    if not (folder / CHECKPOINT).exists():
        return {"identity": identity, "epochs": 0}
    with explained_damage(folder / CHECKPOINT):
        state: dict[str, Any] = torch.load(folder / CHECKPOINT, map_location="cpu")
    if state.get("identity") != identity:
        raise ModelError(
            f"{folder} holds a run with other data or settings. Name another, or delete its {CHECKPOINT}."
        )
    return state


def _optimizer(network: nn.Module, stage: Stage) -> torch.optim.Optimizer:
    groups: list[dict[str, Any]] = [
        {"params": [], "peak": stage.encoder_rate},
        {"params": [], "peak": stage.head_rate},
        # Decay would wear away the scores that forbid illegal transitions.
        {"params": [], "peak": stage.crf_rate, "weight_decay": 0.0},
    ]
    for name, parameter in network.named_parameters():
        groups[0 if name.startswith("encoder.") else 2 if ".crf." in name else 1]["params"].append(parameter)
    kind = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam, "sgd": torch.optim.SGD}[stage.optimizer]
    decay = {} if stage.weight_decay is None else {"weight_decay": stage.weight_decay}
    optimizer: torch.optim.Optimizer = kind(groups, fused=True, **decay)
    return optimizer


def _set_rates(optimizer: torch.optim.Optimizer, stage: Stage, done: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * min(done / WARM_UP, 1 - done * (1 - stage.final_rate))


def _batches(examples: list[Example], stage: Stage, rng: random.Random) -> list[list[Example]]:
    if not examples:
        raise ModelError("A stage of the recipe has no examples. Check its sources and shares.")
    ordered = sorted(examples, key=lambda example: (len(example), rng.random()))
    if stage.batch_size:
        batches = [ordered[i : i + stage.batch_size] for i in range(0, len(ordered), stage.batch_size)]
    else:
        batches = by_length(ordered, [*map(len, ordered)], stage.batch_tokens)
    rng.shuffle(batches)
    return batches
