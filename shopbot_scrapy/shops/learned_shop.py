"""A learned shop for a spider of one's own. It needs none of ShopBot's settings, middlewares or pipelines."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast
from uuid import uuid4

from scrapy.http import Request, Response, TextResponse

from shopbot_scrapy.errors import UnreadablePageError, WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.shops.result_pages import read_page
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Question, Reader, ResultPage

_SEARCH = "shopbot_search"


@dataclass(frozen=True)
class _Progress:
    """How far one search has come. It travels in each request's meta."""

    question: Question
    pages: int
    options: dict[str, Any]
    cookie_jar: str | None = None
    previous: ResultPage | None = None
    is_for_session: bool = False
    """The request is for the page that hands out cookies and tokens."""


class LearnedShop:
    """Builds the request for a query, reads each response, and gives the next request."""

    def __init__(self, name: str, description: VendorDescription) -> None:
        """Raises WrongCallError for a shop that needs a browser or a stored catalogue."""
        if not description.ask.is_cheap:
            raise WrongCallError(
                f"{name} is asked through {description.ask.describe()}, which only ShopBot's own spiders can do"
            )
        self.name, self.description = name, description
        self.way, self.reader = cast(RequestWay, description.ask), cast(Reader, description.read)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """From a learned file. Raises StorageError, with the cause, if that cannot be read."""
        file = Path(path).expanduser()
        return cls(file.stem, LearnedShops(file.parent).load(file.name.removesuffix(".json")))

    def request(
        self, query: str, callback: Callable[..., Any] | None = None, *, pages: int = 3, **options: Any
    ) -> Request:
        """The first request of a search. `options`, such as `errback` or `meta`, go to all its requests."""
        if not (words := " ".join(query.split())):
            raise WrongCallError("say what to look for")
        progress = _Progress(Question(words), pages, options | {"callback": callback})
        if self.way.session_page:
            return self._session_request(progress)
        return _tracked(self.way.request(progress.question), progress)

    def offers(self, response: Response) -> list[Offer]:
        """Those that no earlier page of the search had, in the shop's order. None is judged against the query.

        Raises ShopError if the shop has sent a CAPTCHA or another block in their place.
        """
        if _progress_of(response).is_for_session:
            return []
        page = self._read(response)
        if not page.size:
            refuse_wall(page.response)
        for position, offer in enumerate(page.offers, len(page.previous.known) + 1 if page.previous else 1):
            offer.shop, offer.position, offer.unsure = self.name, position, self.description.is_unsure
            offer.search_url, offer.url = page.address, offer.url or page.address
        return page.offers

    def next_request(self, response: Response) -> Request | None:
        """None after the last page, or after as many as `request` allowed."""
        progress, way = _progress_of(response), self.way
        if progress.is_for_session:
            question, page, session = progress.question, progress.previous, cast(TextResponse, response)
            request = way.next_request(question, page, session) if page else way.request(question, 1, session)
            return request and _tracked(request, replace(progress, is_for_session=False))
        page = self._read(response)
        if page.number >= progress.pages or not (request := way.next_request(progress.question, page)):
            return None
        progress = replace(progress, previous=page)
        if way.session_page and way.paging and not way.paging.tokens:
            return self._session_request(progress)
        return _tracked(request, progress)

    def _session_request(self, progress: _Progress) -> Request:
        """As a new visitor, since some shops give each cookie a single token. A cursor may need the old cookies."""
        keeps_cookies = progress.previous and self.way.paging and self.way.paging.request
        jar = progress.cookie_jar if keeps_cookies else uuid4().hex
        request = Request(str(self.way.session_page), meta={"dont_cache": True})
        return _tracked(request, replace(progress, cookie_jar=jar, is_for_session=True))

    def _read(self, response: Response) -> ResultPage:
        if not isinstance(response, TextResponse):
            raise UnreadablePageError(f"{response.url} is a file, not a page")
        progress = _progress_of(response)
        return read_page(self.way, self.reader, progress.question, response, progress.previous)


def _tracked(request: Request, progress: _Progress) -> Request:
    options = progress.options
    meta: dict[str, Any] = {
        "cookiejar": progress.cookie_jar,
        "handle_httpstatus_list": () if progress.is_for_session else EMPTY_STATUSES,
    }
    meta |= {**request.meta, **options.get("meta", {}), _SEARCH: progress}
    headers = {**request.headers, **options.get("headers", {})}
    # Two searches may share a page, and each needs its answer.
    changes: dict[str, Any] = {"dont_filter": True, **options, "meta": meta, "headers": headers}
    return cast(Request, request.replace(**changes))


def _progress_of(response: Response) -> _Progress:
    if not (response.request and _SEARCH in response.request.meta):
        raise WrongCallError("the response must answer a request from `request` or `next_request`")
    return cast(_Progress, response.request.meta[_SEARCH])
