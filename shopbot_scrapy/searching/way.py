"""What every way to ask a shop offers. A way does no I/O of its own: it is handed a Client."""

from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Protocol, Self

from msgspec import Meta, Struct
from scrapy.http import HtmlResponse, Request, TextResponse

from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.wrapper import Wrapper

WebAddress = Annotated[str, Meta(pattern=r"^https?://[^/\s]")]
Reader = Wrapper | JsonWrapper
ReadNew = Callable[[TextResponse], list[Offer]]
"""Gives the offers on a page that no earlier page of the same search had."""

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


@dataclass(frozen=True, slots=True)
class ResultPage:
    response: TextResponse
    offers: list[Offer]
    address: str
    """Where a person can see it."""


class BrowserTab(Protocol):
    async def look(self) -> HtmlResponse: ...

    async def results_for(self, words: str) -> TextResponse: ...

    async def show_more(self, shown: TextResponse) -> HtmlResponse: ...


class Client(Protocol):
    async def fetch(self, request: Request | str, accept: tuple[int, ...] = ()) -> TextResponse: ...

    def open_tab(self, url: str) -> AbstractAsyncContextManager[BrowserTab]: ...

    def may_follow(self, url: str) -> bool: ...


class Way(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind"):
    """The `ask` part of a learned file. Each subclass has a `tag`, and a place in the list in ways.py."""

    is_live: ClassVar[bool] = True
    """A search asks the shop itself, and not a stored catalogue."""
    is_cheap: ClassVar[bool] = False
    """Trying it takes only a few plain requests."""

    @classmethod
    def proposals(cls, home: TextResponse) -> Iterator[tuple["Way", Reader | None]]:
        """Ways of this kind that the home page suggests, each with its reader, or None to have one induced."""
        return iter(())

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def describe(self) -> str:
        raise NotImplementedError

    def explain(self) -> dict[str, str]:
        """From a label to a fact, for people."""
        return {"asked through": self.describe()}

    def validate(self) -> None:
        """Raise ValueError if a person's edit has left it unusable."""

    async def ask(self, client: Client, question: Question, page: int = 1) -> TextResponse:
        """One page of results. Only a way that has `paged_variants` is asked for a later one than the first."""
        raise NotImplementedError

    def result_pages(
        self, client: Client, question: Question, read: ReadNew, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        """The first page whatever it holds, and then further ones for as long as they bring new offers."""
        raise NotImplementedError

    def cheaper_variants(self, samples: Sequence[tuple[str, TextResponse]], home: str) -> Iterator["Way"]:
        """Forms of this way to try on a visitor with no cookies, cheapest first. `samples` are words and answers."""
        return iter(())

    def paged_variants(self, page_size: int) -> Iterator[Self]:
        """This way with each paging that is worth a try, likeliest first."""
        return iter(())


def was_redirected(response: TextResponse) -> bool:
    return response.request is not None and "redirect_urls" in response.request.meta
