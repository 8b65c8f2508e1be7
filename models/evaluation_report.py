"""An evaluation as tables, as a list of mistakes, and as a picture."""

import json
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from models.errors import ModelError
from models.evaluation import GOLD_SPANS, Outcome, scores, types_only
from models.training.examples import Example

Comparisons = dict[str, list[Outcome]]
_PICTURES = (".png", ".svg", ".pdf")
_NO_SPAN = "(no span)"
_SURROUNDINGS = 20
_CHINESE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "SimHei")


def tables(comparisons: Comparisons, examples: list[Example]) -> str:
    lines = []
    for title, outcomes in comparisons.items():
        rows = scores(outcomes)
        if title == GOLD_SPANS:
            rows.append(scores(types_only(examples))[-1]._replace(label="all, from types only"))
        lines.append(f"{title:24}{'gold':>7}{'precision':>11}{'recall':>8}{'F1':>7}")
        lines += [f"{s.label:24}{s.gold:7}{s.precision:11.1f}{s.recall:8.1f}{s.f1:7.1f}" for s in rows]
        lines.append("")
    return "\n".join(lines[:-1])


def mistakes(comparisons: Comparisons, examples: list[Example]) -> Iterator[str]:
    for title, outcomes in comparisons.items():
        for index, start, end, gold, found in outcomes:
            if gold != found:
                text = examples[index].text
                row = {"table": title, "row": index + 1, "start": start, "end": end, "span": text[start:end]}
                around = text[max(start - _SURROUNDINGS, 0) : end + _SURROUNDINGS]
                yield (
                    json.dumps({**row, "gold": gold, "found": found, "around": around}, ensure_ascii=False)
                    + "\n"
                )


def new_figure(path: Path) -> Any:
    """Made before the slow work, so that it cannot fail after it."""
    if path.suffix.lower() not in _PICTURES:
        raise ModelError(f"The plot {path} must end in one of {', '.join(_PICTURES)}.")
    if not find_spec("matplotlib"):
        raise ModelError("A plot needs the train extra: `uv run --extra train`, or install cropdoc[train].")
    from matplotlib import font_manager, rcParams
    from matplotlib.figure import Figure

    # Users' own types are often Chinese.
    installed = {font.name for font in font_manager.fontManager.ttflist}
    rcParams["font.family"] = [name for name in _CHINESE_FONTS if name in installed] or ["sans-serif"]
    return Figure(constrained_layout=True)


def draw_confusions(figure: Any, comparisons: Comparisons) -> Any:
    """One matrix for each table. A cell gives its count, and its shade is its share of the row."""
    figure.set_size_inches(8 * len(comparisons), 8)
    [row_of_axes] = figure.subplots(1, len(comparisons), squeeze=False)
    for axes, (title, outcomes) in zip(row_of_axes, comparisons.items(), strict=True):
        counts = Counter((outcome.gold or _NO_SPAN, outcome.found or _NO_SPAN) for outcome in outcomes)
        labels = sorted({label for pair in counts for label in pair}, key=lambda x: (x == _NO_SPAN, x))
        matrix = np.array([[counts[gold, found] for found in labels] for gold in labels])
        shares = matrix / np.maximum(matrix.sum(1, keepdims=True), 1)
        axes.imshow(shares, cmap="Greens", vmin=0, vmax=1, aspect="auto")
        for row, column in zip(*np.nonzero(matrix), strict=True):
            colour = "white" if shares[row, column] > 0.6 else "black"
            axes.text(column, row, matrix[row, column], ha="center", va="center", color=colour, fontsize=8)
        # Matplotlib would read $...$ as mathematics.
        shown = [label.replace("$", r"\$") for label in labels]
        axes.set_xticks(range(len(labels)), shown, rotation=60, ha="right")
        axes.set_yticks(range(len(labels)), shown)
        axes.set(title=title, xlabel="found", ylabel="gold")
    return figure
