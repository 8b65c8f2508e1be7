"""Walks a site breadth first, and saves the pages and documents that a build can read."""

import codecs
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote, urldefrag, urlsplit

from scrapy import Request, Spider
from scrapy.exceptions import CloseSpider, DownloadCancelledError, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import IGNORED_EXTENSIONS, LinkExtractor
from scrapy.utils.response import get_meta_refresh
from w3lib.url import safe_url_string

from kg.errors import UnreadableFile
from kg_builder.crawler_folder import CrawlFolder, Visit
from kg_builder.crawler_site import RobotsUnreadable, site_of
from kg_builder.items import Prose
from kg_builder.readers import read_items

_DOCUMENTS = ("pdf", "docx", "xlsx", "xls")
_OFFICE_MEMBERS = {b"word/document": ".docx", b"xl/workbook": ".xlsx"}
_LINKS = LinkExtractor(
    tags=("a", "area", "frame", "iframe"),
    attrs=("href", "src"),
    deny_extensions=[extension for extension in IGNORED_EXTENSIONS if extension not in _DOCUMENTS],
)
_MAX_LINKS = 5000
_MAX_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class CrawlLimits:
    pages: int
    depth: int
    megabytes: int
    delay: float
    # Only addresses that contain this are followed.
    only: str = ""


@dataclass
class CrawlReport:
    saved: int = 0
    passed_over: Counter[str] = field(default_factory=Counter)
    # What the next run will try again, with the reason.
    failed: dict[str, str] = field(default_factory=dict)
    waiting: int = 0
    write_error: OSError | None = None


class SiteSpider(Spider):
    """Keeps its own queue, rebuilt from the folder's log: Scrapy's JOBDIR does not survive a kill."""

    name = "site"

    def __init__(
        self,
        url: str,
        folder: CrawlFolder,
        limits: CrawlLimits,
        report: CrawlReport,
        say: Callable[[str], None],
    ) -> None:
        super().__init__()
        self._site, self._folder, self._limits = site_of(url), folder, limits
        self._report, self._say = report, say
        self._queue, self._seen = deque([(url, 0)]), {url}
        self._requests = self._failures_in_a_row = 0

    async def start(self) -> AsyncIterator[Request]:
        for request in self._next():
            yield request

    def closed(self, reason: str) -> None:
        self._report.waiting = sum(url not in self._folder.visits for url, _ in self._queue)

    def _next(self) -> Iterator[Request]:
        """At most one request, since the next is chosen when this one has been answered."""
        while self._queue:
            url, depth = self._queue[0]
            if visit := self._folder.visits.get(url):
                self._queue.popleft()
                self._enqueue([visit.redirect], depth)
                self._enqueue([link for link in visit.links if self._limits.only in unquote(link)], depth + 1)
            elif url in self._report.failed:
                self._queue.popleft()
            else:
                if self._requests < self._limits.pages and self._failures_in_a_row < _MAX_FAILURES_IN_A_ROW:
                    self._requests += 1
                    # A redirect joins the queue, so that it meets the same rules as a link.
                    meta = {"handle_httpstatus_all": True, "dont_redirect": True}
                    yield Request(url, self._answered, errback=self._unanswered, meta=meta, dont_filter=True)
                return

    def _enqueue(self, urls: list[str], depth: int) -> None:
        for url in urls if depth <= self._limits.depth else []:
            if url not in self._seen and site_of(url) == self._site:
                self._seen.add(url)
                self._queue.append((url, depth))

    def _answered(self, response: Response) -> Iterator[Request]:
        url = self._queue[0][0]
        try:
            if response.status >= 500 or response.status in (408, 429):
                self._fail(url, f"HTTP {response.status}")
            else:
                self._failures_in_a_row = 0
                self._keep(url, response)
        except OSError as error:
            self._report.write_error = error
            raise CloseSpider from error
        except ValueError as error:
            self._fail(url, f"its reply is malformed ({error})")
        return self._next()

    def _unanswered(self, failure: Any) -> Iterator[Request]:
        url, error = self._queue[0][0], failure.value
        if isinstance(error, RobotsUnreadable):
            self._fail(url, str(error))
        elif isinstance(error, IgnoreRequest | DownloadCancelledError):
            is_banned = "robots.txt" in str(error)
            self._report.passed_over["forbidden by robots.txt" if is_banned else "too large"] += 1
            # Not logged, as the rules or the limit may change, so it must not use up every run's pages.
            self._requests -= 1
            self._queue.popleft()
        else:
            self._fail(url, str(error)[:200] or type(error).__name__)
        return self._next()

    def _fail(self, url: str, reason: str) -> None:
        self._failures_in_a_row += 1
        self._report.failed[url] = reason

    def _keep(self, url: str, response: Response) -> None:
        if 300 <= response.status < 400 and (location := response.headers.get("Location")):
            target = urldefrag(response.urljoin(safe_url_string(location))).url
            if site_of(target) != self._site:
                self._report.passed_over[f"redirected to another site, {urlsplit(target).netloc}"] += 1
            return self._folder.note(Visit(url, redirect=target))
        if response.status != 200:
            return self._pass_over(Visit(url), f"HTTP {response.status}")
        if isinstance(response, HtmlResponse):
            # The mark outranks any charset in the page, and stands in for one that only the server gave.
            content, suffix = codecs.BOM_UTF8 + response.text.encode(), ".html"
            visit = Visit(url, links=self._links(response))
            if not _holds_article(content):
                return self._pass_over(visit, "without an article")
        else:
            content, suffix, visit = response.body, _document_suffix(response), Visit(url)
            if not suffix:
                return self._pass_over(visit, "not a page or document")
        if self._folder.holds(content):
            return self._pass_over(visit, "the same as a saved page")
        self._folder.save(visit, content, suffix)
        self._report.saved += 1
        self._say(url)

    def _pass_over(self, visit: Visit, reason: str) -> None:
        self._report.passed_over[reason] += 1
        self._folder.note(visit)

    def _links(self, response: HtmlResponse) -> tuple[str, ...]:
        urls = [urldefrag(link.url).url for link in _LINKS.extract_links(response)]
        if refresh := get_meta_refresh(response)[1]:
            urls.append(refresh)
        return tuple(url for url in dict.fromkeys(urls) if site_of(url) == self._site)[:_MAX_LINKS]


def _holds_article(content: bytes) -> bool:
    """Lists of links lead to articles, but a build could only report them as failures."""
    try:
        items = read_items(content, ".html", {})
    except UnreadableFile:
        return False
    return any(not isinstance(item, Prose) or "。" in item.text for item in items)


def _document_suffix(response: Response) -> str:
    """By content, since a download's address often has no extension."""
    named = PurePosixPath(urlsplit(response.url).path).suffix.lower()
    if response.body.startswith(b"PK") and b"[Content_Types].xml" in response.body:
        return next((suffix for member, suffix in _OFFICE_MEMBERS.items() if member in response.body), "")
    if response.body.startswith(b"%PDF-"):
        return ".pdf"
    return named if named == ".xls" else ""
