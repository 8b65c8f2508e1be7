import sys
from typing import Annotated

import typer

from cropdoc.commands.options import DeviceOption, ModelOption


def tag(
    model: ModelOption = None,
    nested: Annotated[bool, typer.Option("--nested", help="Also give the names inside phrases.")] = False,
    device: DeviceOption = "auto",
) -> None:
    """Read {"text"} lines and write {"text", "spans"} lines."""
    from cropdoc.json_lines import input_batches, write_line
    from models.extractor import SHIPPED, load_extractor
    from models.spans import flatten

    extractor = load_extractor(model or SHIPPED, device=device)
    for rows in input_batches():
        readings = extractor.read([(row["text"], "") for row in rows])
        for row, (spans, _) in zip(rows, readings, strict=True):
            write_line(
                {"text": row["text"], "spans": [span[:3] for span in (spans if nested else flatten(spans))]}
            )
        sys.stdout.flush()
