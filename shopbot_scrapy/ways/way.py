"""What every way to ask a shop offers. A way does no I/O of its own: it is handed a Client."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal, Protocol

from msgspec import Meta, Struct
from scrapy.http import HtmlResponse, Request, TextResponse

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.results.totals import stated_total
from shopbot_scrapy.reading.results.wrapper import Wrapper

WebAddress = Annotated[str, Meta(pattern=r"^https?://[^/\s]")]
Reader = Wrapper | JsonWrapper
"""The list of the ways to read."""
Sequel = Literal["none", "promised", "possible", "capped"]
"""What follows a page: nothing, a page that the shop links to, one that may be empty, or results out of reach."""

EMPTY_STATUSES = (400, 404, 405, 410, 422)
"""Shops give these for a search that found nothing, a page past the last, and a search that has moved."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)

    @property
    def words(self) -> str:
        """What to type where there is only one box."""
        return self.text or " ".join(self.attributes.values())


@dataclass(frozen=True, slots=True, kw_only=True)
class ResultPage:
    response: TextResponse
    offers: list[Offer]
    """Those that no earlier page of the same search had."""
    address: str
    """Where a person can see it."""
    size: int
    """How many results it lists, repeats included."""
    seen: int
    """How many this page and the earlier ones list. One that a later page repeats counts once."""
    total: int | None = None
    """How many the shop says that there are."""
    known: frozenset[object] = frozenset()
    """What tells apart the offers read so far."""
    is_cut: bool = False
    """Only the start of this page, or of an earlier one, could be read."""
    number: int = 1
    previous: "ResultPage | None" = None
    """Without its own `previous`, so that a long search does not keep every page."""
    start: "ResultPage | None" = None
    """The first page, unless this is it."""
    renewed: "Way | None" = None
    """The way to store from now on, if the shop had changed a key."""

    @property
    def first(self) -> "ResultPage":
        return self.start or self


ReadPage = Callable[[TextResponse, ResultPage | None], Awaitable[ResultPage]]
"""Reads an answer, given the page before it."""


class BrowserTab(Protocol):
    async def look(self) -> HtmlResponse: ...

    async def results_for(self, words: str) -> TextResponse: ...

    async def show_more(self, shown: TextResponse) -> HtmlResponse: ...


class Client(Protocol):
    async def fetch(self, request: Request | str, accept: tuple[int, ...] = ()) -> TextResponse: ...

    def open_tab(self, url: str) -> AbstractAsyncContextManager[BrowserTab]: ...

    def forget_cookies(self) -> None: ...


class Way(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind"):
    """The `ask` part of a learned file. Each subclass has a `tag`, and a place in the list in registry.py."""

    is_live: ClassVar[bool] = True
    """A search asks the shop itself, and not a stored catalogue."""
    is_cheap: ClassVar[bool] = False
    """It takes only plain requests, and has the methods of a RequestWay."""

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def describe(self) -> str:
        raise NotImplementedError

    def explain(self) -> dict[str, str]:
        """From a label to a fact, for people."""
        return {"asked through": self.describe()}

    def goods_key(self) -> object:
        """Equal for two ways that search the same goods."""
        return self

    def validate(self) -> None:
        """Raise ValueError if a person's edit has left it unusable."""

    async def ask(self, client: Client, question: Question) -> TextResponse:
        """The first page of results."""
        raise NotImplementedError

    def result_pages(
        self, client: Client, question: Question, read: ReadPage, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        """The first page whatever it holds, and then further ones for as long as they bring new offers."""
        raise NotImplementedError

    def address_for_people(self, question: Question, response: TextResponse) -> str:
        """Where a person can see this search."""
        return response.url

    def total_in(self, response: TextResponse, shown: int) -> int | None:
        """The number of results, as the first page states it."""
        return stated_total(response, shown)

    def sequel(self, question: Question, page: ResultPage) -> Sequel:
        return "none"

    def cheapest_first(self) -> "Way | None":
        """The same search in order of price, if the shop can sort."""
        return None


def was_redirected(response: TextResponse) -> bool:
    return response.request is not None and "redirect_urls" in response.request.meta
