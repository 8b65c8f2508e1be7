"""Bounds what a PDF may unpack and draw. pdfminer has no such setting, so its decoders are swapped."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from pdfminer import pdftypes
from pdfminer.layout import LTComponent, LTContainer
from pdfminer.lzw import LZWDecoder
from pdfminer.runlength import rldecode

from kg.errors import UnreadableFile

# Pictures are never unpacked, so they do not count.
MAX_UNPACKED_BYTES = 200 << 20
MAX_MARKS = 200_000
_MOST_RUN_LENGTH_GROWTH = 64


class Allowance:
    def __init__(self) -> None:
        self.bytes = MAX_UNPACKED_BYTES
        self.refusal: UnreadableFile | None = None
        self.turn_page()

    def turn_page(self) -> None:
        self.marks = MAX_MARKS

    def check(self, wanted_bytes: int = 0) -> None:
        if wanted_bytes > self.bytes:
            self.refusal = UnreadableFile(
                f"its text unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB; split it"
            )
        elif self.marks < 0:
            self.refusal = UnreadableFile(
                f"a page has more than {MAX_MARKS:,} characters and lines; take it out"
            )
        if self.refusal:
            raise self.refusal

    def inflate(self, data: bytes) -> bytes:
        try:
            # Without zlib's header and checksum, which PDF writers get wrong and pdfminer forgives.
            unpacked = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data[2:], self.bytes + 1)
        except zlib.error:
            return b""
        self.check(len(unpacked))
        return unpacked

    def lzw(self, data: bytes) -> bytes:
        unpacked = bytearray()
        for piece in LZWDecoder(io.BytesIO(data)).run():
            unpacked += piece
            self.check(len(unpacked))
        return bytes(unpacked)

    def run_length(self, data: bytes) -> bytes:
        self.check(_MOST_RUN_LENGTH_GROWTH * len(data))
        return rldecode(data)


@contextmanager
def limited() -> Iterator[Allowance]:
    allowance, get_data, add = Allowance(), pdftypes.PDFStream.get_data, LTContainer.add

    def counted_data(stream: pdftypes.PDFStream) -> bytes:
        # A stream counts each time that it is drawn.
        data = get_data(stream)
        allowance.check(len(data))
        allowance.bytes -= len(data)
        return data

    def counted_add(container: LTContainer[LTComponent], mark: LTComponent) -> None:
        allowance.marks -= 1
        allowance.check()
        add(container, mark)

    flate = SimpleNamespace(decompress=allowance.inflate, error=zlib.error)
    try:
        with (
            patch.multiple(pdftypes, zlib=flate, lzwdecode=allowance.lzw, rldecode=allowance.run_length),
            patch.object(pdftypes.PDFStream, "get_data", counted_data),
            patch.object(LTContainer, "add", counted_add),
        ):
            yield allowance
    finally:
        # pdfplumber wraps whatever is raised within it in an error of its own.
        if allowance.refusal:
            raise allowance.refusal
