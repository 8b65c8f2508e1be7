"""Parts that taggers and relation models share."""

import torch
from torch import Tensor, nn


def token_mask(ids: Tensor, lengths: Tensor) -> Tensor:
    """False on padding: (batch, length)."""
    return torch.arange(ids.shape[1], device=ids.device) < lengths[:, None]


def mean_over(states: Tensor, chosen: Tensor) -> Tensor:
    """(batch, length, width) and (batch, length) -> (batch, width)"""
    weights = chosen.to(states.dtype).unsqueeze(-1)
    return (states * (weights / weights.sum(1, keepdim=True).clamp(min=1))).sum(1)


def recur(cell: nn.Module, states: Tensor) -> Tensor:
    """In the cell's own precision. Autocast would give it float16, in which small gradients vanish."""
    with torch.autocast(states.device.type, enabled=False):
        outputs: Tensor = cell(states.to(next(cell.parameters()).dtype))[0]
    return outputs


class BothWays(nn.Module):
    """A bidirectional layer that never reads padding, without the packed sequences that are slow on a CPU."""

    def __init__(self, cell: type[nn.LSTM] | type[nn.RNN], input_width: int, width: int) -> None:
        super().__init__()
        self.forwards = cell(input_width, width, batch_first=True)
        self.backwards = cell(input_width, width, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """(batch, length, input_width) -> (batch, length, 2 * width)"""
        positions = torch.arange(mask.shape[1], device=mask.device)
        mirror = ((mask.sum(1, keepdim=True) - 1 - positions) % mask.shape[1]).unsqueeze(-1)
        backwards = recur(self.backwards, states.gather(1, mirror.expand_as(states)))
        backwards = backwards.gather(1, mirror.expand_as(backwards))
        return torch.cat([recur(self.forwards, states), backwards], dim=-1)
