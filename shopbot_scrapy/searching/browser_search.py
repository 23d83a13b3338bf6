"""Asking in a browser, where no plain request gives the results."""

from collections.abc import AsyncGenerator

from scrapy.http import TextResponse

from shopbot_scrapy.searching.template import UrlTemplate
from shopbot_scrapy.searching.way import BrowserTab, Client, Question, ReadNew, ResultPage, Way, WebAddress


class BrowserSearch(Way, frozen=True, tag="browser"):
    """Open `address` with the words in it, or else type them into the search box on `page`."""

    page: WebAddress
    address: UrlTemplate | None = None

    def describe(self) -> str:
        return f"a browser at {self.address.url}" if self.address else f"a browser, typing into the box on {self.page}"

    async def ask(self, client: Client, question: Question, page: int = 1) -> TextResponse:
        async with client.open_tab(self._start(question)) as tab:
            return await self._first_page(tab, question)

    async def result_pages(
        self, client: Client, question: Question, read: ReadNew, limit: int
    ) -> AsyncGenerator[ResultPage, None]:
        """All are drawn before the first is given, since the tab's time limit must not run while the caller works."""
        async with client.open_tab(self._start(question)) as tab:
            shown = await self._first_page(tab, question)
            pages = [ResultPage(shown, read(shown), shown.url)]
            while pages[-1].offers and len(pages) < limit:
                shown = await tab.show_more(shown)
                pages.append(ResultPage(shown, read(shown), shown.url))
        for page in pages:
            yield page

    def _start(self, question: Question) -> str:
        return self.address.address(question.words) if self.address else self.page

    async def _first_page(self, tab: BrowserTab, question: Question) -> TextResponse:
        return await (tab.look() if self.address else tab.results_for(question.words))
