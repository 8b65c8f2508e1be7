"""Writes a trained model as a folder that runs without torch, and that training can start from."""

import logging
import shutil
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from models.errors import explained_writing
from models.loading import TRANSITION_NAMES, TRANSITIONS_FILE
from models.networks.model import Model
from models.networks.one_pass import OnePassNetwork
from models.pair_reader import OBJECT, SUBJECT
from models.runners.onnx_runner import RELATION_HEAD_FILE, network_file


class _OneRow(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor, hints: Tensor) -> tuple[Tensor, ...]:
        """The network without its batch axis."""
        lengths = torch.ones_like(ids).sum(0, keepdim=True)
        return tuple(output[0] for output in self.network(ids[None], hints[None], lengths))


def export(model: Model, folder: Path, quantise: bool = True) -> None:
    """The weights go first, so that an encoder which ONNX cannot hold still leaves them."""
    with explained_writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        model.save(folder)
        _write_onnx(model, folder, quantise)


def _write_onnx(model: Model, folder: Path, quantise: bool) -> None:
    network, config, ids = model.network, model.config, torch.arange(1, 7)
    if isinstance(network, OnePassNetwork):
        hints, outputs = (
            torch.zeros(len(ids), 4 * len(config.known_name_types)),
            ["emissions", "states", "kinds"],
        )
        _write_heads(network, bool(config.relations), folder)
    else:
        hints, outputs = torch.tensor([0, OBJECT, 0, 0, SUBJECT, 0]), ["relations"]
    with tempfile.TemporaryDirectory() as scratch:
        exact = Path(scratch, "exact.onnx")
        _write(_OneRow(network), {"ids": ids, "hints": hints.to(torch.uint8)}, outputs, exact)
        # Networks without a transformer are quick enough as they are.
        is_large = quantise and "model_type" in config.encoder
        (_quantise if is_large else shutil.copyfile)(exact, folder / network_file(config))


def _write_heads(network: OnePassNetwork, has_relations: bool, folder: Path) -> None:
    if has_relations:
        pairs = torch.zeros(2, network.relations.pair.in_features)
        inputs = {"pairs": pairs, "types": torch.zeros(2, dtype=torch.long)}
        _write(network.relations, inputs, ["relations"], folder / RELATION_HEAD_FILE)
    transitions = {
        f"{index}.{name}": scores.numpy()
        for index, layer in enumerate(network.transitions())
        for name, scores in zip(TRANSITION_NAMES, layer, strict=True)
    }
    np.savez(folder / TRANSITIONS_FILE, **transitions)


def _write(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    with warnings.catch_warnings():
        # The tracer warns of cases that cannot arise with one unpadded window.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: f"{name}_rows"} for name in [*inputs, *outputs]},
            opset_version=17,
            dynamo=False,
        )


def _quantise(exact: Path, target: Path) -> None:
    logging.disable(logging.WARNING)
    try:
        # Full-range weights overflow the 16-bit sums of AVX2 processors.
        quantize_dynamic(exact, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
    finally:
        logging.disable(logging.NOTSET)
