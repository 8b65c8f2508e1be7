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
        """Works on weights, rescaled as it goes, so that a step is one matrix product."""
        start, between, end = (scores.double().exp() + _LEAST_WEIGHT for scores in self.parameters())
        peaks = emissions.detach().amax(-1)
        likely = (emissions - peaks.unsqueeze(-1)).double().exp()
        log_total = by_halves if emissions.is_cuda else by_steps
        return log_total(start, between, end, likely, mask) + (peaks * mask).sum(1)


def by_steps(start: Tensor, between: Tensor, end: Tensor, likely: Tensor, mask: Tensor) -> Tensor:
    """The forward algorithm: the least arithmetic, which suits a CPU."""
    first, *rest = likely.unbind(1)
    steps = [start * first]
    for position in rest:
        steps.append(steps[-1] / steps[-1].sum(-1, keepdim=True) @ between * position)
    weights = torch.stack(steps, 1)
    is_last = mask.cumsum(1) == mask.sum(1, keepdim=True)
    return (torch.where(is_last, weights @ end, weights.sum(-1)).log() * mask).sum(1)


def by_halves(start: Tensor, between: Tensor, end: Tensor, likely: Tensor, mask: Tensor) -> Tensor:
    """Multiplies neighbouring positions' matrices: 7 rounds for 128 positions, which suits a GPU."""
    unchanged = torch.eye(len(end), dtype=end.dtype, device=end.device)
    moves = torch.where(mask[:, 1:, None, None], between * likely[:, 1:, None], unchanged)
    moves = torch.cat([torch.diag_embed(start * likely[:, :1]), moves], 1)
    log_scale = end.new_zeros(len(moves))
    while moves.shape[1] > 1:
        paired = moves.shape[1] // 2 * 2
        moves = torch.cat([moves[:, 0:paired:2] @ moves[:, 1:paired:2], moves[:, paired:]], 1)
        scales = moves.detach().amax((2, 3), keepdim=True)
        moves, log_scale = moves / scales, log_scale + scales.log().sum((1, 2, 3))
    return (moves[:, 0] @ end).sum(1).log() + log_scale
