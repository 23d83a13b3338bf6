"""A way that works, and the test queries that find out what else it can do."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeVar

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.learning.trial import Sample
from shopbot_scrapy.reading.pages.fragments import is_fragment
from shopbot_scrapy.shops.result_pages import first_page, read_offers, read_page
from shopbot_scrapy.ways.capture import SearchCapture
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.slots import RequestTemplate
from shopbot_scrapy.ways.way import Question, Reader, ResultPage

if TYPE_CHECKING:
    from shopbot_scrapy.crawling.browser import Tab

T = TypeVar("T")


@dataclass
class Probing:
    visit: Visit
    way: RequestWay
    read: Reader
    samples: list[Sample]
    is_refused: bool = field(default=False, init=False)
    """The shop has turned a probe away, so no more are sent."""

    async def sample(self, way: RequestWay, words: str) -> Sample | None:
        async def ask() -> Sample:
            response = await way.ask(self.visit, Question(words))
            return Sample(words, response, read_offers(self.read, response, words))

        return await self._outcome_of(ask)

    async def second_page(self, way: RequestWay, sample: Sample) -> ResultPage | None:
        async def ask() -> ResultPage | None:
            question, first = Question(sample.words), self.page(sample)
            response: TextResponse | None = await way.ask_next(self.visit, question, first)
            # Most guesses change nothing, and their pages need no reading.
            is_new = response is not None and response.body != sample.response.body
            return read_page(way, self.read, question, response, first) if response and is_new else None

        return await self._outcome_of(ask)

    async def watch(
        self, sample: Sample, box_page: str, act: Callable[["Tab", TextResponse], Awaitable[TextResponse]]
    ) -> tuple[SearchCapture, SearchCapture] | None:
        """The search in a browser, before and after something is done on its page."""
        address, response = self.page(sample).address, sample.response
        can_be_opened = address != response.url or (self.sent(sample).method == "GET" and not is_fragment(response))

        async def look() -> tuple[SearchCapture, SearchCapture]:
            async with self.visit.open_tab(address if can_be_opened else box_page) as tab:
                before = await (tab.capture(sample.words) if can_be_opened else tab.search(sample.words))
                shown = await act(tab, before.page)
                return before, replace(before, page=shown, exchanges=tuple(tab.relay.exchanges))

        return await self._outcome_of(look)

    def page(self, sample: Sample) -> ResultPage:
        return first_page(self.way, Question(sample.words), sample.response, sample.offers)

    def sent(self, sample: Sample) -> RequestTemplate:
        return RequestTemplate.of(self.way.request(Question(sample.words)), {})

    def links_onward(self, sample: Sample) -> bool:
        return self.way.sequel(Question(sample.words), self.page(sample)) == "promised"

    def says_there_is_more(self, sample: Sample) -> bool:
        return (self.page(sample).total or 0) > len(sample.offers) or self.links_onward(sample)

    async def _outcome_of(self, ask: Callable[[], Awaitable[T]]) -> T | None:
        """A fault that may pass gets a second try, or it would be learned as something that the shop cannot do."""
        for _ in range(0 if self.is_refused else 2):
            try:
                with suppress(UnreadablePageError):
                    return await ask()
                break
            except ShopError as error:
                self.is_refused = error.outcome == "blocked"
                if error.outcome not in ("timeout", "unreachable"):
                    break
        return None
