from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ModelError(Exception):
    """A model or its training data cannot be used; the message says what to do."""


@contextmanager
def explained_writing(folder: Path) -> Iterator[None]:
    try:
        yield
    # torch reports a full disk as a RuntimeError.
    except (OSError, RuntimeError) as error:
        raise ModelError(f"Cannot write the model in {folder}: {error}") from error
