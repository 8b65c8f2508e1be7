"""CRF decoding of a whole batch at once, in NumPy or, on the batch's own device, in torch."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

# An array of NumPy or a tensor of torch. Only what the two spell alike is used.
Array: TypeAlias = Any


@dataclass(frozen=True)
class Transitions:
    start: Array
    between: Array
    end: Array
    library: ModuleType = np

    def best_paths(self, emissions: Array, lengths: Array) -> Array:
        """(batch, length, tags) -> (batch, length), with O past each row's own length."""
        xp = self.library
        # Only the best scores are kept going forwards. Finding the best predecessor for every
        # tag would cost far more than finding it, going back, for the one tag that is chosen.
        by_position = xp.moveaxis(emissions, 0, 2)
        scores = (by_position.flatten() + 0).reshape(by_position.shape)
        scores[0] += self.start[:, None]
        between = self.between[:, :, None]
        for position in range(1, len(scores)):
            scores[position] += xp.amax(scores[position - 1][:, None, :] + between, 0)

        # The end of a row acts as one more tag, from which the way back starts.
        end_tag = len(self.end)
        into = xp.column_stack([self.between, self.end])
        backwards = [xp.full_like(lengths, end_tag)]
        for position in reversed(range(len(scores))):
            best = (scores[position] + into[:, backwards[-1]]).argmax(0)
            backwards.append(xp.where(lengths > position, best, end_tag))
        return xp.stack(backwards[:0:-1], 1) % end_tag

    def marginals(self, emissions: Array, lengths: Array) -> Array:
        """Each tag's probability given the whole row, by forward-backward: (batch, length, tags)."""
        xp = self.library
        scores = (emissions - xp.amax(emissions, 2)[:, :, None]).swapaxes(0, 1)
        likely, start, between, end = (
            xp.exp(xp.asarray(part, dtype=xp.float64))
            for part in (scores, self.start, self.between, self.end)
        )
        forward, backward = [_shares(start * likely[0])], [end * xp.ones_like(likely[0])]
        for position in range(1, len(likely)):
            forward.append(_shares(forward[-1] @ between * likely[position]))
        for position in reversed(range(1, len(likely))):
            step = _shares((backward[-1] * likely[position]) @ between.T)
            backward.append(xp.where((lengths <= position)[:, None], end, step))
        return _shares(xp.stack(forward, 1) * xp.stack(backward[::-1], 1))


def _shares(weights: Array) -> Array:
    return weights / weights.sum(-1, keepdims=True)
