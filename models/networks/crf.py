"""A linear-chain CRF over BIOES tags, which can learn from text that is only partly labelled."""

import torch
from torch import Tensor, nn

from models import bioes

# Labels that allow no legal path then cost much, and not infinitely much.
_LEAST_WEIGHT = 1e-30


class Crf(nn.Module):
    def __init__(self, type_count: int, learned: bool) -> None:
        """Unless `learned`, it only keeps decoding to well-formed spans, and each tag is trained alone."""
        super().__init__()
        self.learned = learned
        self.start_transitions, self.transitions, self.end_transitions = (
            nn.Parameter(torch.where(torch.from_numpy(legal), 0.0, bioes.FORBIDDEN), requires_grad=learned)
            for legal in bioes.legal_moves(type_count)
        )

    def loss(self, emissions: Tensor, allowed: Tensor) -> Tensor:
        """-log of the total probability of the paths that keep to `allowed`, summed over the batch.

        Both are (batch, length, tags). Nothing is allowed on padding.
        """
        mask = allowed.any(-1).repeat(2, 1)
        both = torch.cat([emissions, emissions.masked_fill(~allowed, bioes.FORBIDDEN)])
        log_totals = self._log_partition(both, mask) if self.learned else (both.logsumexp(-1) * mask).sum(1)
        every_path, allowed_paths = log_totals.chunk(2)
        return (every_path - allowed_paths).sum().float()

    def _log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The forward algorithm on rescaled weights, so that a position costs one matrix product."""
        start, between, end = (scores.double().exp() + _LEAST_WEIGHT for scores in self.parameters())
        peaks = emissions.detach().amax(-1)
        first, *rest = (emissions - peaks.unsqueeze(-1)).double().exp().unbind(1)
        steps = [start * first]
        for likely in rest:
            steps.append(steps[-1] / steps[-1].sum(-1, keepdim=True) @ between * likely)
        weights = torch.stack(steps, 1)
        is_last = mask.cumsum(1) == mask.sum(1, keepdim=True)
        totals = torch.where(is_last, weights @ end, weights.sum(-1))
        return ((totals.log() + peaks) * mask).sum(1)
