"""Bounds a file's text. A merged or shared cell is stored once, but read once for each of its rows."""

from kg.errors import UnreadableFile

# No plain file within the size limit holds much more.
MAX_CHARACTERS = 100_000_000


class TextCount:
    """Of all a file's tables, since a small file can have many."""

    def __init__(self) -> None:
        self._characters = 0

    def add(self, characters: int) -> None:
        self._characters += characters
        if self._characters > MAX_CHARACTERS:
            raise UnreadableFile(
                f"its tables hold more than {MAX_CHARACTERS:,} characters, counting a merged or repeated "
                "cell in each of its rows; shorten such cells, or split it"
            )

    def counted(self, table: list[list[str]]) -> list[list[str]]:
        self.add(sum(sum(map(len, row)) for row in table))
        return table
