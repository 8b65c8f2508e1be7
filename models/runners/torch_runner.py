"""Runs a network in torch: large batches of like length, tokenised while the last one computes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType

import torch
from torch import Tensor, nn

from models.batching import by_length, prefetched
from models.crf_decoding import Array
from models.errors import ModelError
from models.runners import Decode, Encode, Result
from models.spans import Piece

# Viterbi launches a few kernels a position, whatever the batch, so a GPU wants many rows at once.
_BATCH_TOKENS = {"cuda": 1 << 17, "cpu": 1 << 11}


def has_cuda() -> bool:
    """torch's wheels hold no code for cards older than Turing, though it lists them as available."""
    return torch.cuda.is_available() and torch.cuda.get_device_capability() >= (7, 5)


@contextmanager
def explained_shortage() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise ModelError(
            "The GPU's memory is full. Train in smaller batches, or give --device cpu."
        ) from error


class TorchRunner:
    """Uses the network on the device, and in the precision, that it has."""

    library: ModuleType = torch

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._device = next(network.parameters()).device

    @explained_shortage()
    @torch.inference_mode()
    def run(self, pieces: Sequence[Piece], encode: Encode, decode: Decode[Result]) -> list[Result]:
        sizes = [len(text) + len(context) + 2 for text, context, _ in pieces]
        batches = by_length(pieces, sizes, _BATCH_TOKENS[self._device.type])
        results = []
        for batch, inputs in zip(batches, prefetched(encode, batches), strict=True):
            results += decode(batch, list(self._network(*map(self.put, inputs))))
        return results

    def relate(self, pairs: Tensor, types: Tensor) -> Array:
        return self._network.get_submodule("relations")(pairs, types)

    def put(self, values: Array) -> Tensor:
        return torch.as_tensor(values, device=self._device)

    def get(self, values: Tensor) -> Array:
        return values.cpu().numpy()
