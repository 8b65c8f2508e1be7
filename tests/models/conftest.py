import os
from importlib.util import find_spec

import pytest

from models.alphabet import Alphabet
from models.extractor import SHIPPED

NEED_TORCH = ["test_networks.py", "test_pretraining.py", "test_training.py"]
collect_ignore = [] if find_spec("torchcrf") or os.environ.get("CI") else NEED_TORCH


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny, untrained BERT whose vocabulary lacks 螟 and [SPACE], as bert-base-chinese's does."""
    from models.training.pretrained import torch, transformers

    folder = tmp_path_factory.mktemp("encoder")
    tokens = [token for token in Alphabet.load(SHIPPED).tokens if token not in ("螟", "[SPACE]")]
    Alphabet([*tokens, "##ing", "龘"]).save(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    config = transformers.BertConfig(vocab_size=len(tokens) + 2, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder
