"""The hand-written spiders that ShopBot is timed against. This module is also their project's settings."""

from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.http import Response

SPIDER_MODULES = [__name__]
LOG_LEVEL = "ERROR"
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 4
DOWNLOAD_DELAY = 0.25
DOWNLOAD_DELAY_JITTER = 0
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False


class Selectors(NamedTuple):
    card: str
    link: str
    price: str


SELECTORS = (Selectors("li.product", "h3 a", ".price::text"), Selectors("div.tile", "a.name", ".cost b::text"))


def _request(url: str, **options: Any) -> Request:
    """Each port is a shop, with its own turn at the downloader."""
    return Request(url, meta={"download_slot": urlsplit(url).netloc}, dont_filter=True, **options)


class BareSpider(Spider):
    """Fetches the addresses in a file, and reads nothing."""

    name = "bare"
    urls: str

    async def start(self) -> AsyncIterator[Request]:
        for url in Path(self.urls).read_text().split():
            yield _request(url)

    def parse(self, response: Response) -> None:
        pass


class FixedSpider(Spider):
    """Reads a result page from each address in a file. The shops' layouts take turns there."""

    name = "fixed"
    urls: str

    async def start(self) -> AsyncIterator[Request]:
        for number, url in enumerate(Path(self.urls).read_text().split()):
            yield _request(url, cb_kwargs={"selectors": SELECTORS[number % len(SELECTORS)]})

    def parse(self, response: Response, selectors: Selectors) -> Iterator[dict[str, str]]:
        for card in response.css(selectors.card):
            link = card.css(selectors.link)
            yield {
                "shop": urlsplit(response.url).netloc,
                "title": link.css("::text").get("").strip(),
                "url": response.urljoin(link.attrib["href"]),
                "price": card.css(selectors.price).get("").lstrip("$"),
                "image": response.urljoin(card.css("img").attrib["src"]),
            }
