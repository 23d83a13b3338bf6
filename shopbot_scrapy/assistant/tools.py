"""The tools. An assistant can name no file and no notification address, since shop text may have misled it."""

import asyncio
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from decimal import Decimal
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from msgspec.structs import replace
from pydantic import BaseModel, Field
from scrapy.crawler import AsyncCrawlerRunner

from shopbot_scrapy import __version__
from shopbot_scrapy.assistant import answers
from shopbot_scrapy.assistant.answers import MOST_ROWS, Answer
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.files.lines import read_line
from shopbot_scrapy.storage.files import learned_dir
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.lists import SavedList
from shopbot_scrapy.storage.outbox import load_alerts
from shopbot_scrapy.storage.past_prices import past_prices
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.storage.watches import load_watches, remove_watch
from shopbot_scrapy.watching.watcher import Watcher
from shopbot_scrapy.watching.wording import about_twin
from shopbot_scrapy.web.arguments import check_domain

MOST_PRODUCTS = 50

Currency = Annotated[str | None, Field(description="An ISO 4217 code such as EUR, in which totals are compared.")]
Shops = Annotated[list[str] | None, Field(description="Names of learned shops; by default all.")]
Query = Annotated[
    str,
    Field(description="Words, such as 'laptop with at least 16 GB under 700', or the address of a product's page."),
]


class ListedProduct(BaseModel):
    name: str = Field(min_length=1, max_length=300)
    brand: str | None = None
    gtin: str | None = Field(None, description="Its EAN, UPC or ISBN.")
    mpn: str | None = Field(None, description="The maker's part number.")


class OwnProduct(ListedProduct):
    price: Decimal | None = Field(None, gt=0, description="The person's own price.")


class WantedProduct(ListedProduct):
    quantity: int = Field(1, ge=1, le=10_000)


class Tools:
    def __init__(self, runner: AsyncCrawlerRunner, notify: str) -> None:
        self._runner, self._notify = runner, notify
        self._learned = LearnedShops(learned_dir(runner.settings.get("SHOPBOT_LEARNED_DIR")))
        self._watcher = Watcher(runner, self._learned.folder)
        self._one_crawl = asyncio.Lock()

    async def search(
        self,
        query: Query,
        rows: Annotated[int, Field(ge=1, le=MOST_ROWS)] = 5,
        max_price: Decimal | None = None,
        currency: Currency = None,
        in_stock: bool = False,
        shops: Shops = None,
        domain: Annotated[str, Field(description="A trade, such as books or jobs.")] = "",
    ) -> Answer:
        """Ask the learned shops for one product. Offers come best first, and the first are checked on their pages."""
        with _as_tool_error():
            check_domain(self._learned, domain)
            options = _options(q=query, max_price=max_price, currency=currency, in_stock=in_stock, domain=domain)
            spider = await self._crawl("shop", options | _options(shops=",".join(shops or ())))
        return answers.of_search(spider.answer, spider.listener.warnings, rows)

    async def side_by_side(
        self, urls: Annotated[list[str], Field(description="Products' pages, as `search` gives them.")]
    ) -> Answer:
        """Set products' specifications side by side. Each row has a value for each product, and says if they differ."""
        with _as_tool_error():
            return answers.of_side_by_side((await self._crawl("specs", {"urls": " ".join(urls)})).result)

    async def compare(
        self,
        products: Annotated[list[OwnProduct], Field(min_length=1, max_length=MOST_PRODUCTS)],
        currency: Currency = None,
        shops: Shops = None,
    ) -> Answer:
        """Find each of a retailer's products at each shop: the lowest price, the gap to their own, and their rank."""
        with _as_tool_error():
            listed = SavedList(_products(products), _options(currency=currency, shops=",".join(shops or ())))
            return answers.of_price_list((await self._crawl("compare", listed.arguments)).result)

    async def basket(
        self,
        products: Annotated[list[WantedProduct], Field(min_length=1, max_length=MOST_PRODUCTS)],
        max_shops: Annotated[int | None, Field(ge=1)] = None,
        currency: Currency = None,
    ) -> Answer:
        """Say what to buy where, for the lowest total with delivery. Nothing is bought."""
        with _as_tool_error():
            listed = SavedList(_products(products), _options(max_shops=max_shops, currency=currency))
            return answers.of_basket((await self._crawl("basket", listed.arguments)).result)

    def history(self, query: Query, shop: str | None = None, days: Annotated[int | None, Field(ge=1)] = None) -> Answer:
        """The prices that earlier searches and watches saw, and when they changed. No shop is asked."""
        with _as_tool_error():
            return answers.of_history(past_prices(self._learned.folder, query, shop, days))

    def watches(self) -> Answer:
        """Every watch, with its best price and its latest alerts."""
        with _as_tool_error():
            return answers.of_watches(load_watches(self._learned.folder), load_alerts(self._learned.folder))

    async def add_watch(
        self,
        query: Query,
        rule: Literal["below", "drop", "rise", "back_in_stock", "new"],
        amount: Annotated[
            Decimal | None, Field(description="A price for below; a percentage for drop or rise.")
        ] = None,
        currency: Currency = None,
        minutes: Annotated[int, Field(description="Between checks.")] = DEFAULT_MINUTES,
    ) -> Answer:
        """Watch a search or a product's page. `shopbot serve` or `shopbot watch run` does the checking."""
        with _as_tool_error():
            typed = _options(kind=rule, amount=amount, currency=currency)
            number, twin = self._watcher.add({"q": query}, typed, minutes, self._notify)
            return {"number": number, "note": about_twin(twin)} if twin and twin.paused else {"number": number}

    def remove_watch(self, number: int) -> Answer:
        """Stop a watch, and forget its alerts."""
        with _as_tool_error():
            remove_watch(self._learned.folder, number)
        return {"removed": number}

    async def _crawl(self, spider: str, arguments: Mapping[str, str]) -> Any:
        """One at a time, or a search would wait behind a list at every shop and miss its deadline."""
        async with self._one_crawl:
            crawler = self._runner.create_crawler(spider)
            crawling = self._runner.crawl(crawler, **arguments)
            try:
                await asyncio.shield(crawling)
            except asyncio.CancelledError:
                await asyncio.shield(crawler.stop_async())
                raise
        return crawler.spider


def server_for(runner: AsyncCrawlerRunner, notify: str) -> MCPServer[None]:
    """New watches send their alerts to `notify`."""
    instructions = f"Compares prices at the shops that the person has had ShopBot learn. {answers.NOTICE}"
    server: MCPServer[None] = MCPServer("ShopBot", instructions=instructions, version=__version__, log_level=None)
    tools = Tools(runner, notify)
    for tool in (tools.search, tools.side_by_side, tools.compare, tools.basket, tools.history, tools.watches):
        server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(tools.add_watch, annotations=ToolAnnotations(destructive_hint=False))
    server.add_tool(tools.remove_watch, annotations=ToolAnnotations(destructive_hint=True))
    return server


def _options(**values: object) -> dict[str, str]:
    return {name: str(value) for name, value in values.items() if value}


def _products(listed: list[OwnProduct] | list[WantedProduct]) -> list[Product]:
    products = []
    for row, one in enumerate(listed, 1):
        if (gtin := read_gtin(one.gtin or "")) is None and one.gtin:
            raise WrongCallError(f"{one.gtin!r} is no GTIN")
        product = Product(row=row, gtin=gtin, **one.model_dump(exclude={"gtin"}))
        is_only_words = isinstance(one, WantedProduct) and product == Product(row=row, name=one.name)
        products.append(replace(read_line(one.name), row=row) if is_only_words else product)
    return products


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except ShopbotError as error:
        raise ToolError(str(error)) from None
