"""A network in torch together with all that it needs to read text."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.alphabet import Alphabet
from models.config import ModelConfig
from models.crf_decoding import Transitions
from models.errors import ModelError
from models.known_names import KnownNames
from models.loading import WEIGHTS_FILE, Reader
from models.networks.one_pass import OnePassNetwork
from models.networks.pairs import PairNetwork
from models.one_pass_reader import OnePassReader
from models.pair_reader import PairReader
from models.runners.torch_runner import TorchRunner

# Smaller matrices are not worth rounding, and the CRF's must not be.
_ROUNDED_FROM = 20_000
_SCALES = ":scales"


@dataclass
class Model:
    config: ModelConfig
    alphabet: Alphabet
    names: KnownNames
    network: OnePassNetwork | PairNetwork

    @classmethod
    def new(cls, config: ModelConfig, alphabet: Alphabet, names: KnownNames) -> "Model":
        config = replace(config, encoder={**config.encoder, "vocab_size": len(alphabet.tokens)})
        return cls(config, alphabet, names, (PairNetwork if config.pair_network else OnePassNetwork)(config))

    @classmethod
    def load(cls, folder: Path) -> "Model":
        config = ModelConfig.load(folder)
        if not (folder / WEIGHTS_FILE).is_file():
            raise ModelError(
                f"{folder} has no {WEIGHTS_FILE}, so it only runs on a CPU and cannot be trained."
            )
        model = cls.new(config, Alphabet.load(folder), KnownNames.load(folder))
        with np.load(folder / WEIGHTS_FILE) as stored:
            weights = {
                name: torch.from_numpy(stored[name] * stored.get(name + _SCALES, np.float32(1)))
                for name in model.network.state_dict()
            }
        model.network.load_state_dict(weights)
        return model

    def save(self, folder: Path) -> None:
        """Large matrices are rounded to 8 bits a value, with a scale for each row."""
        stored = {}
        for name, tensor in self.network.state_dict().items():
            stored[name] = values = tensor.cpu().numpy()
            if values.ndim > 1 and values.size >= _ROUNDED_FROM and ".crf." not in name:
                stored[name + _SCALES] = scales = np.abs(values).max(-1, keepdims=True) / 127 + 1e-12
                stored[name] = (values / scales).round().astype(np.int8)
        np.savez_compressed(folder / WEIGHTS_FILE, **stored)
        for part in self.alphabet, self.names, self.config:
            part.save(folder)

    def adopt(self, weights: dict[str, Tensor]) -> None:
        """Takes over the weights that it has a place for. Where tokens or types were added, a part fits."""
        for name, own in self.network.state_dict().items():
            if name in weights and weights[name].ndim == own.ndim:
                shared = tuple(map(slice, map(min, own.shape, weights[name].shape)))
                own[shared] = weights[name][shared]

    def on(self, device: str, half: bool) -> "Model":
        """Ready to read, and no longer to train."""
        self.network.to(device, torch.float16 if half else torch.float32).eval()
        return self

    def reader(self) -> Reader:
        runner = TorchRunner(self.network)
        if isinstance(self.network, PairNetwork):
            return PairReader(self.config, self.alphabet, runner)
        transitions = [
            Transitions(start, between, end, torch) for start, between, end in self.network.transitions()
        ]
        return OnePassReader(self.config, self.alphabet, runner, self.names, transitions)
