"""The tagger as the first paper builds it: bert-base, float32, pytorch-crf, batches in file order."""

import os

os.environ.setdefault("USE_TF", "0")

import torch
from torchcrf import CRF
from transformers import AutoTokenizer, BertModel

ENCODER = "google-bert/bert-base-chinese"
_BATCH = 32
_TAGS = 4 * 11 + 1


class StockTagger:
    """Its heads are untrained, which changes nothing about its speed."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self._bert = BertModel.from_pretrained(ENCODER, add_pooling_layer=False).eval()
        self._lstm = torch.nn.LSTM(768, 128, batch_first=True, bidirectional=True)
        self._output = torch.nn.Linear(256, _TAGS)
        self._crf = CRF(_TAGS, batch_first=True)
        for part in self._bert, self._lstm, self._output, self._crf:
            part.to(device)

    @torch.inference_mode()
    def tag(self, texts: list[str]) -> list[list[int]]:
        paths = []
        for first in range(0, len(texts), _BATCH):
            characters = [list(text) for text in texts[first : first + _BATCH]]
            batch = self._tokenizer(
                characters, is_split_into_words=True, padding=True, truncation=True, return_tensors="pt"
            ).to(self._device)
            emissions = self._output(self._lstm(self._bert(**batch).last_hidden_state)[0])
            paths += self._crf.decode(emissions, batch["attention_mask"].bool())
        return paths
