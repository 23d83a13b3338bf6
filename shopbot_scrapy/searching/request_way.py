"""The base of the ways to ask that take one plain request for each page of results."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import ClassVar, NamedTuple, Self
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import HtmlResponse, Request, TextResponse

from shopbot_scrapy.reading.pagination import find_next_page
from shopbot_scrapy.searching.way import EMPTY_STATUSES, Client, Question, ReadNew, ResultPage, Way, WebAddress

_PAGE_PARAMETERS = (("page", 0), ("page", 1), ("p", 1), ("paged", 1), ("pg", 1))
_OFFSET_PARAMETERS = ("offset", "start")


class Endpoint(NamedTuple):
    method: str
    url: str
    query_field: str | None = None
    attributes: tuple[str, ...] = ()
    """Those of a domain that have fields of their own."""


class Paging(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to reach further results that no link leads to."""

    parameter: str | None
    """The URL parameter that counts; None where the request has a `{page}` slot."""
    first: int = 1
    step: int = 1
    page_size: int
    """A page with fewer results than this is the last."""

    def value(self, page: int) -> int:
        return self.first + (page - 1) * self.step


class RequestWay(Way, frozen=True, kw_only=True):
    """A subclass gives `request`, `endpoint` and `describe`."""

    is_cheap: ClassVar[bool] = True

    session_page: WebAddress | None = None
    """A page to fetch first, where the shop wants its cookies or a fresh token."""
    paging: Paging | None = None

    def request(self, question: Question, page: int = 1, session: TextResponse | None = None) -> Request:
        raise NotImplementedError

    @property
    def endpoint(self) -> Endpoint:
        raise NotImplementedError

    def address_for_people(self, question: Question, response: TextResponse) -> str:
        """Where a person can see this search."""
        return response.url

    def explain(self) -> dict[str, str]:
        facts = super().explain()
        if self.session_page:
            facts["first fetches"] = f"{self.session_page}, for its cookies and tokens"
        if paging := self.paging:
            facts["further pages"] = f"by counting in {paging.parameter or 'the request'}, {paging.page_size} a page"
        return facts

    def validate(self) -> None:
        self.request(Question("a"))

    async def ask(self, client: Client, question: Question, page: int = 1) -> TextResponse:
        session = await client.fetch(self.session_page) if self.session_page else None
        return await client.fetch(self.request(question, page, session), accept=EMPTY_STATUSES)

    async def result_pages(
        self, client: Client, question: Question, read: ReadNew, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        response = await self.ask(client, question)
        for number in range(1, limit + 1):
            page = ResultPage(response, read(response), self.address_for_people(question, response))
            yield page
            if number == limit or not (following := await self._following(client, question, page, number + 1)):
                return
            response = following

    def cheaper_variants(self, samples: Sequence[tuple[str, TextResponse]], home: str) -> Iterator[Way]:
        yield replace(self, session_page=None)
        yield replace(self, session_page=self.session_page or home)

    def paged_variants(self, page_size: int) -> Iterator[Self]:
        if self.paging:
            return
        for name, first in _PAGE_PARAMETERS:
            yield replace(self, paging=Paging(parameter=name, first=first, page_size=page_size))
        for name in _OFFSET_PARAMETERS:
            yield replace(self, paging=Paging(parameter=name, first=0, step=page_size, page_size=page_size))

    async def _following(
        self, client: Client, question: Question, page: ResultPage, number: int
    ) -> TextResponse | None:
        if not page.offers:
            return None
        if self.paging:
            return await self.ask(client, question, number) if len(page.offers) >= self.paging.page_size else None
        link = find_next_page(page.response) if isinstance(page.response, HtmlResponse) else None
        is_product = len(page.offers) == 1 and page.offers[0].url == page.response.url
        if link is None or is_product or not client.may_follow(link):
            return None
        return await client.fetch(link, accept=EMPTY_STATUSES)

    def _at_page(self, url: str, page: int) -> str:
        if page == 1 or not (self.paging and self.paging.parameter):
            return url
        # Not parsed and rebuilt, which would spoil words in a legacy charset.
        address, _, query = url.partition("?")
        name = quote(self.paging.parameter)
        kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != name]
        return f"{address}?{'&'.join([*kept, f'{name}={self.paging.value(page)}'])}"


def check_encoding(name: str) -> None:
    """For `__post_init__`, where a ValueError is reported with its place in the file."""
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not a character encoding") from None
