"""The folder that a crawl fills: its pages, and the log from which it resumes."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from filelock import FileLock, Timeout

from kg.errors import CropdocError
from kg_builder.output import replacing

FORMAT_VERSION = 1
# Hidden, so that a build passes over them.
_LOG, _LOCK = ".crawl.jsonl", ".crawl.lock"


class Visit(NamedTuple):
    url: str
    # The file that it was saved as, or '' if it was not.
    file: str = ""
    links: tuple[str, ...] = ()
    redirect: str = ""
    digest: str = ""


class CrawlFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.visits: dict[str, Visit] = {}
        self._digests: set[str] = set()
        log = path / _LOG
        header = (json.dumps({"format": FORMAT_VERSION}) + "\n").encode()
        content = log.read_bytes() if log.exists() else b""
        # A crawl that was killed may have left half a line.
        whole = content[: content.rfind(b"\n") + 1] or header
        try:
            if not whole.startswith(header):
                raise ValueError("it is from another version of cropdoc")
            for line in whole.splitlines()[1:]:
                visit = Visit(**json.loads(line))
                if not visit.file or (path / visit.file).exists():
                    self._remember(visit)
        except (ValueError, TypeError) as error:
            raise CropdocError(f"Cannot resume from {log} ({error}). Start again with --refresh.") from error
        if whole != content:
            self._write(_LOG, whole)

    def holds(self, content: bytes) -> bool:
        """Whether the same page was saved from another address."""
        return _digest(content) in self._digests

    def save(self, visit: Visit, content: bytes, suffix: str) -> None:
        name = file_name(visit.url, suffix)
        self._write(name, content)
        self.note(visit._replace(file=name, digest=_digest(content)))

    def note(self, visit: Visit) -> None:
        with (self.path / _LOG).open("a", encoding="utf-8", newline="\n") as log:
            log.write(json.dumps(visit._asdict()) + "\n")
        self._remember(visit)

    def _remember(self, visit: Visit) -> None:
        self.visits[visit.url] = visit
        self._digests.add(visit.digest)

    def _write(self, name: str, content: bytes) -> None:
        with replacing(self.path / name) as file:
            file.write(content)


@contextmanager
def opened_folder(path: Path, refresh: bool) -> Iterator[CrawlFolder]:
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / _LOCK, timeout=0):
            if refresh:
                (path / _LOG).unlink(missing_ok=True)
            yield CrawlFolder(path)
    except Timeout as error:
        raise CropdocError(f"Another crawl is filling {path}. Wait for it to end.") from error
    except OSError as error:
        raise CropdocError(f"Cannot write to {path}: {error}") from error


def file_name(url: str, suffix: str) -> str:
    """Readable, valid on every system, and different for each address."""
    parts = urlsplit(url)
    words = re.findall("[0-9A-Za-z一-鿿]+", unquote(f"{parts.path.removesuffix(suffix)} {parts.query}"))
    return f"{'-'.join(words)[-60:].lstrip('-') or 'index'}-{_digest(url.encode())[:10]}{suffix}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
