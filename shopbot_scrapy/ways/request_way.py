"""The base of the ways to ask that take one plain request for each page of results.

`request` and `next_request` are synchronous and fetch nothing, so a spider with callbacks can use them as they are.
The asynchronous methods only drive those two, and fetch the pages that hand out cookies, tokens and keys.
"""

from collections.abc import AsyncGenerator, Iterator, Sequence
from dataclasses import replace as replace_fields
from typing import ClassVar, Literal, NamedTuple, Self

from msgspec.structs import replace
from scrapy.http import Request, TextResponse

from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.pages.fragments import is_fragment
from shopbot_scrapy.reading.pages.locator import Locator
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.ways.keys import current_script
from shopbot_scrapy.ways.links import is_safe_link
from shopbot_scrapy.ways.paging import FROM_A_SCRIPT, Paging, linked_request, usual_pagings
from shopbot_scrapy.ways.parameters import with_parameters, without_context
from shopbot_scrapy.ways.slots import WORDS, RequestTemplate
from shopbot_scrapy.ways.way import (
    EMPTY_STATUSES,
    Client,
    Question,
    ReadPage,
    ResultPage,
    Sequel,
    Way,
    WebAddress,
)

_STALE_KEY_STATUSES = (400, 401, 403, 419)


class Endpoint(NamedTuple):
    method: str
    url: str
    query_field: str | None = None
    attributes: tuple[str, ...] = ()
    """Those of a domain that have fields of their own."""


class RequestWay(Way, frozen=True, kw_only=True):
    """A subclass gives `build_request`, `endpoint` and `describe`."""

    is_cheap: ClassVar[bool] = True

    session_page: WebAddress | None = None
    """A page to fetch first, where the shop wants its cookies or a fresh token."""
    key_page: WebAddress | None = None
    """A page to fetch after a refusal, to see whether a stored value has changed."""
    key_script: WebAddress | None = None
    """The script of that page that holds the value, if the page itself does not."""
    paging: Paging | None = None
    cap: int | None = None
    """The most results that it gives, where there is no way to further ones."""
    total: Locator | Literal["stated", "unknown"] = "stated"
    """Where the number of results is. "stated" looks for it in the headers and the page's text."""
    price_order: dict[str, str] = {}
    """The parameters that put the cheapest results first."""
    parameters: dict[str, str] = {}
    """Set in the request for each page. A shop's own link may have left them out."""

    def build_request(self, question: Question, page: int, session: TextResponse | None) -> Request:
        raise NotImplementedError

    @property
    def endpoint(self) -> Endpoint:
        raise NotImplementedError

    def slot_values(self, question: Question, session: TextResponse | None) -> dict[str, str]:
        return {WORDS: question.words}

    def found_on(self, page: str) -> Self:
        """This way with that page as its key page, if it has values from there that may change."""
        return self

    def updated(self, key_page: TextResponse) -> Self:
        """This way as it should be stored, now that the page has been seen again."""
        return self

    def with_own_keys(self, seen: RequestTemplate) -> RequestTemplate:
        """Another request of the same page, with this way's slots for the keys that they share."""
        return seen

    def at(self, url: str) -> Self:
        """The same search with another address for its endpoint."""
        raise NotImplementedError

    def request(self, question: Question, page: int = 1, session: TextResponse | None = None) -> Request:
        """`session` is the answer to `session_page`. Only pages that are counted can be asked for out of turn."""
        parameters: dict[str, str | int] = dict(self.parameters)
        if page > 1 and self.paging and self.paging.parameter:
            parameters[self.paging.parameter] = self.paging.value(page)
        return with_parameters(self.build_request(question, page, session), parameters, question.words)

    def next_request(self, question: Question, page: ResultPage, session: TextResponse | None = None) -> Request | None:
        """The request for the page after this one; None after the last."""
        if not page.offers or (len(page.offers) == 1 and page.offers[0].url == page.response.url):
            return None
        if self.paging is None and (link := _safe_link(page.response)):
            link = link.replace(headers=_script_headers(page.response) | dict(link.headers))
            return with_parameters(link, self.parameters, question.words)
        paging = self.paging or _paging_of_fragments(question, page)
        if paging is None or not paging.goes_on_from(page):
            return None
        if paging.request is None:
            return self.request(question, page.number + 1, session)
        values = self.slot_values(question, session) | paging.slot_values(page)
        return with_parameters(paging.request.filled(values, page.number + 1), self.parameters, question.words)

    def sequel(self, question: Question, page: ResultPage) -> Sequel:
        if self.next_request(question, page) is None:
            return "capped" if self.cap and page.number == 1 and page.size >= self.cap else "none"
        return "promised" if linked_request(page.response) else "possible"

    def total_in(self, response: TextResponse, shown: int) -> int | None:
        if isinstance(self.total, Locator):
            return whole_number(self.total.read(response))
        return super().total_in(response, shown) if self.total == "stated" else None

    def cheapest_first(self) -> Self | None:
        return replace(self, parameters=self.parameters | self.price_order) if self.price_order else None

    def explain(self) -> dict[str, str]:
        facts = {
            "first fetches": self.session_page and f"{self.session_page}, for its cookies and tokens",
            "if refused": self.key_page and f"looks for a new key in {self.key_script or self.key_page}",
            "further pages": self.paging.describe() if self.paging else self.cap and f"none; it stops at {self.cap}",
            "number of results": isinstance(self.total, Locator) and self.total.describe(),
            "cheapest first": "&".join(f"{name}={value}" for name, value in self.price_order.items()),
        }
        return super().explain() | {label: fact for label, fact in facts.items() if fact}

    def validate(self) -> None:
        self.request(Question("a"), page=2)
        if self.paging and self.paging.request:
            self.paging.request.filled({})

    def cheaper_variants(self, samples: Sequence[tuple[str, TextResponse]], home: str) -> Iterator["RequestWay"]:
        """Forms of this way to try on a visitor with no cookies, cheapest first. `samples` are words and answers."""
        yield replace(self, session_page=None)
        yield replace(self, session_page=self.session_page or home)

    def counting_variants(self, page_size: int, by_page_only: bool = False) -> Iterator[Self]:
        """This way with each paging that its own request suggests."""
        return iter(())

    def guessed_variants(self, page_size: int) -> Iterator[Self]:
        """This way with each paging that is common."""
        return (replace(self, paging=paging) for paging in usual_pagings(page_size))

    async def ask(self, client: Client, question: Question) -> TextResponse:
        return (await self._first_page(client, question))[1]

    async def ask_next(self, client: Client, question: Question, page: ResultPage) -> TextResponse | None:
        """A page that no link leads to gets a fresh token. A cursor may be tied to the cookies, so those stay."""
        request = self.next_request(question, page)
        if request and self.session_page and self.paging and not self.paging.tokens:
            session = await self._start_session(client, keep_cookies=self.paging.request is not None)
            request = self.next_request(question, page, session)
        return await client.fetch(request, accept=EMPTY_STATUSES) if request else None

    async def result_pages(
        self, client: Client, question: Question, read: ReadPage, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        way, response = await self._first_page(client, question)
        page = replace_fields(await read(response, None), renewed=None if way == self else way)
        yield page
        while page.number < limit and (following := await way.ask_next(client, question, page)):
            if following.status in EMPTY_STATUSES:  # the end of the list and a passing fault look alike
                following = await way.ask_next(client, question, page) or following
            yield (page := await read(following, page))

    async def _start_session(self, client: Client, keep_cookies: bool = False) -> TextResponse | None:
        """As a new visitor, like every shopper: some shops give each cookie a single token."""
        if not self.session_page:
            return None
        if not keep_cookies:
            client.forget_cookies()
        return await client.fetch(_uncached(self.session_page))

    async def _first_page(self, client: Client, question: Question) -> tuple[Self, TextResponse]:
        """The way that got it, and the answer. A refused request is sent again only with a key that has changed."""
        session = await self._start_session(client)
        accepted = EMPTY_STATUSES + (_STALE_KEY_STATUSES if self.key_page else ())
        response = await client.fetch(self.request(question, 1, session), accept=accepted)
        if not self.key_page or response.status not in _STALE_KEY_STATUSES:
            return self, response
        refuse_wall(response)
        source = await client.fetch(_uncached(self.key_page))
        refuse_wall(source)
        if self.key_script:
            source = await client.fetch(_uncached(current_script(source, self.key_script)), accept=EMPTY_STATUSES)
        if (way := self.updated(source)) == self:
            if response.status in EMPTY_STATUSES:
                return self, response
            raise ShopError("blocked", f"it refuses ShopBot (HTTP {response.status})")
        session = await way._start_session(client)
        return way, await client.fetch(way.request(question, 1, session), accept=EMPTY_STATUSES)


def whole_number(value: object) -> int | None:
    return int(str(value)) if str(value).isdecimal() and len(str(value)) < 10 else None


def check_encoding(name: str) -> None:
    """For `__post_init__`, where a ValueError is reported with its place in the file."""
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not a character encoding") from None


def _uncached(url: str) -> Request:
    """A copy in Scrapy's HTTP cache would hand out a spent token."""
    return Request(url, meta={"dont_cache": True})


def _safe_link(response: TextResponse) -> Request | None:
    link = linked_request(response)
    return link if link and is_safe_link(without_context(link.url)) else None


def _script_headers(response: TextResponse) -> dict[bytes, list[bytes]]:
    """A link in a route's answer is for the same script to follow, with the same keys."""
    sent = response.request.headers if response.request and is_fragment(response) else {}
    return {name: values for name, values in sent.items() if name.lower() not in (b"cookie", b"content-type")}


def _paging_of_fragments(question: Question, page: ResultPage) -> Paging | None:
    """Where only the first page has a "load more" button, its script counts on from the button's address."""
    previous = page.previous
    if (
        previous is None
        or not is_fragment(page.response)
        or (previous.number > 1 and linked_request(previous.response))
    ):
        return None
    link = _safe_link(page.first.response)
    return Paging.from_example(page.first, RequestTemplate.of(link, FROM_A_SCRIPT), question.words) if link else None
