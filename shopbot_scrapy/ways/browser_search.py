"""Asking in a browser, where no plain request gives the results."""

from collections.abc import AsyncGenerator

from scrapy.http import TextResponse

from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.results.pagination import find_next_page
from shopbot_scrapy.ways.buttons import more_buttons
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.way import BrowserTab, Client, Question, ReadPage, ResultPage, Sequel, Way, WebAddress


class BrowserSearch(Way, frozen=True, tag="browser"):
    """Open `address` with the words in it, or else type them into the search box on `page`."""

    page: WebAddress
    address: UrlTemplate | None = None

    def describe(self) -> str:
        return f"a browser at {self.address.url}" if self.address else f"a browser, typing into the box on {self.page}"

    async def ask(self, client: Client, question: Question) -> TextResponse:
        async with client.open_tab(self._start(question)) as tab:
            return await self._first_page(tab, question)

    async def result_pages(
        self, client: Client, question: Question, read: ReadPage, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        """All are drawn before the first is given, since the tab's time limit must not run while the caller works."""
        pages: list[ResultPage] = []
        failure = None
        try:
            async with client.open_tab(self._start(question)) as tab:
                pages.append(await read(await self._first_page(tab, question), None))
                while pages[-1].offers and len(pages) < limit:
                    pages.append(await read(await tab.show_more(pages[-1].response), pages[-1]))
        except ShopError as error:
            failure = error
        for page in pages:
            yield page
        if failure:
            raise failure

    def sequel(self, question: Question, page: ResultPage) -> Sequel:
        """A "show more" button may belong to a filter, and a list that has just grown may grow again."""
        if find_next_page(page.response):
            return "promised"
        has_grown_fully = page.previous is not None and len(page.offers) >= page.first.size
        had_a_button = page.previous is not None and more_buttons(page.previous.response)
        return "possible" if more_buttons(page.response) or (has_grown_fully and not had_a_button) else "none"

    def _start(self, question: Question) -> str:
        return self.address.address(question.words) if self.address else self.page

    async def _first_page(self, tab: BrowserTab, question: Question) -> TextResponse:
        return await (tab.look() if self.address else tab.results_for(question.words))
