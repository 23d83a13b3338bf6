"""Looks for every product of a list at every shop. Each shop goes at its own pace, and a stopped search resumes."""

import asyncio
import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.fetcher import Fetcher
from shopbot_scrapy.crawling.signals import Listener, shop_finished
from shopbot_scrapy.errors import WrongCallError, diagnose
from shopbot_scrapy.items import Offer, Outcome, Product, ShopReport
from shopbot_scrapy.lists.files.inputs import content_of
from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES, read_product_list
from shopbot_scrapy.search.decisions import Decisions
from shopbot_scrapy.search.inquiry import DEFAULT_PAGES, Inquiry
from shopbot_scrapy.search.lookup import Cell, ShopLookup
from shopbot_scrapy.search.piping import Pipeline
from shopbot_scrapy.storage.baskets import load_choices
from shopbot_scrapy.storage.lists import Checkpoint, load_decisions
from shopbot_scrapy.storage.rates import own_currency
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.text import counted

OPTIONS = ("shops", "currency", "domain", "pages")
FAILURES_IN_A_ROW = 5
"""After this many, a shop is left alone for the rest of the list. One that blocks ShopBot is at once."""
NOT_ASKED = Cell("not_asked", "the run was stopped first")
_DROPPED = Cell("not_stocked", "an item pipeline dropped its offer")
_SAVE_SECONDS = 2
_PROGRESS = "the list's progress"


class ListSearch:
    def __init__(
        self,
        products: Sequence[Product],
        options: Mapping[str, str],
        fetcher: Fetcher,
        store: Store,
        listener: Listener,
        is_shopping_list: bool = False,
    ) -> None:
        """Raises a ShopbotError for a wrong call. `is_shopping_list` takes names as a shopping list means them."""
        self.products, self._store, self._listener, folder = products, store, listener, store.folder
        self._at_once = fetcher.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        options = {name: options[name] for name in OPTIONS if options.get(name)}
        # The cheapest kettle may be on a later page, while one named product is on the first.
        pages = str(DEFAULT_PAGES if is_shopping_list else 1)
        inquiry = Inquiry.from_arguments(
            store, {"pages": pages, **options, "q": "anything"}, None, own_currency(folder)
        )
        self.currency, self.domain, self.rates = inquiry.criteria.currency, inquiry.criteria.domain, inquiry.rates
        self._damaged, choices = inquiry.selection.damaged, load_choices(folder) if is_shopping_list else []
        self._choices = Decisions(choices)
        self.decisions = decisions = Decisions(choices + load_decisions(folder), () if is_shopping_list else products)
        self._lookups = {
            name: ShopLookup(shop, inquiry, decisions, fetcher, store, listener, is_shopping_list)
            for name, shop in inquiry.selection.shops.items()
            if shop.is_priced
        }
        reports = inquiry.selection.blank_reports()
        self.reports = {name: reports[name] for name in reports if name in self._lookups or name in self._damaged}
        if not self.reports:
            raise WrongCallError("none of those shops has prices")
        terms = [shop.delivery for shop in inquiry.selection.shops.values()]
        run = hashlib.sha256(
            msgspec.json.encode([products, options, is_shopping_list, list(self.reports), terms])
        ).hexdigest()
        self._checkpoint = Checkpoint(folder, run)
        self._cells: dict[tuple[int, str], Cell] = {}
        self._unsaved: dict[tuple[int, str], bytes] = {}
        self._saved_at = time.monotonic()
        self.done: Counter[str] = Counter()
        """How many products each shop has been through."""

    @property
    def size(self) -> int:
        return len(self.products) * len(self.reports)

    @property
    def is_complete(self) -> bool:
        return len(self._cells) == self.size

    @property
    def has_failures(self) -> bool:
        return any(cell.status == "failed" for cell in self._cells.values())

    @property
    def succeeded(self) -> bool:
        return any(cell.status != "failed" for cell in self._cells.values())

    @property
    def offers(self) -> list[Offer]:
        """All that were matched."""
        return [offer for cell in self._cells.values() for offer in cell.offers]

    def cells_of(self, place: int) -> dict[str, Cell]:
        """Of the product at that place in the list, by shop."""
        return {shop: self._cells.get((place, shop), NOT_ASKED) for shop in self.reports}

    def has_choice(self, place: int) -> bool:
        """Whether the person has picked a product for that line of a shopping list."""
        return bool(self._choices.about(self.products[place]))

    def caveats(self) -> list[str]:
        """How the search falls short, a sentence each."""
        failed = Counter(shop for (_, shop), cell in self._cells.items() if cell.status == "failed")
        sentences = [f"{shop} gave no answer for {counted(count, 'product')}." for shop, count in failed.items()]
        return sentences if self.is_complete else [*sentences, "It was stopped early. Run it again to carry on."]

    async def run(self) -> None:
        with self._store.bookkeeping(_PROGRESS):
            for (place, shop), saved in self._checkpoint.load().items():
                self._enter(place, shop, msgspec.json.decode(saved, type=Cell))
        if self._cells:
            self._listener.warn(f"Carrying on from an interrupted run, which had done {len(self._cells):,} cells.")
        try:
            await for_each(self.reports.values(), self._search_shop, len(self.reports))
        finally:
            with self._store.bookkeeping(_PROGRESS):
                if self.is_complete:
                    self._checkpoint.clear()
                else:
                    self._checkpoint.add(self._unsaved)

    async def check(self, offer: Offer) -> None:
        """Hold one of its offers against its product page."""
        await self._lookups[offer.shop].check(offer)

    async def pipe(self, pipeline: Pipeline) -> None:
        """Has the matched offers go through the item pipelines, whose word on them stands from then on."""
        for (place, _), cell in self._cells.items():
            for offer in cell.offers:
                offer.product = place + 1  # by which an offer that a pipeline puts in its place is known
        kept = defaultdict(list)
        for offer in await pipeline(self.offers):
            kept[(offer.product or 0) - 1, offer.shop].append(offer)
        for key, cell in self._cells.items():
            if cell.offers:
                self._cells[key] = replace(cell, offers=kept[key]) if kept[key] else _DROPPED

    async def _search_shop(self, report: ShopReport) -> None:
        shop = report.shop
        self._listener.progress(shop, "looking for the products")
        failures: list[tuple[Outcome, str]] = []
        in_a_row = 0
        if shop in self._damaged:
            failures, in_a_row = [("broken", self._damaged[shop])], FAILURES_IN_A_ROW

        async def look_up(place: int) -> None:
            nonlocal in_a_row
            if in_a_row < FAILURES_IN_A_ROW:
                try:
                    cell = await self._lookups[shop].find(self.products[place])
                except Exception as error:
                    failures.append(diagnose(error))
                    in_a_row += FAILURES_IN_A_ROW if failures[-1][0] == "blocked" else 1
                else:
                    in_a_row = 0 if in_a_row < FAILURES_IN_A_ROW else in_a_row
                    self._enter(place, shop, cell)
                    await self._save(place, shop, cell)
                    return
            self._enter(place, shop, Cell("failed", ": ".join(failures[-1])))

        waiting = [place for place in range(len(self.products)) if (place, shop) not in self._cells]
        # The first goes alone, so that a shop that has changed is repaired once, and a catalogue refreshed once.
        await for_each(waiting[:1], look_up, 1)
        await for_each(waiting[1:], look_up, self._at_once)
        self._finish(report, failures)

    def _enter(self, place: int, shop: str, cell: Cell) -> None:
        self._cells[place, shop] = cell
        self.done[shop] += 1

    async def _save(self, place: int, shop: str, cell: Cell) -> None:
        self._unsaved[place, shop] = msgspec.json.encode(cell)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            cells, self._unsaved, self._saved_at = self._unsaved, {}, time.monotonic()
            with self._store.bookkeeping(_PROGRESS):
                await asyncio.to_thread(self._checkpoint.add, cells)

    def _finish(self, report: ShopReport, failures: list[tuple[Outcome, str]]) -> None:
        statuses = Counter(self._cells[place, report.shop].status for place in range(len(self.products)))
        if statuses["failed"] == len(self.products):
            report.outcome, report.reason = failures[-1]
        else:
            report.offers, report.partial = statuses["matched"] + statuses["confirmed"], bool(failures)
            report.outcome = "ok" if report.offers else "no_results"
            report.reason = ", ".join(
                f"{count} {status.replace('_', ' ')}" for status, count in sorted(statuses.items())
            )
            report.notes += [reason for _, reason in failures[-1:]]
        self._listener.send(shop_finished, report=report)


def products_named(arguments: Mapping[str, str], detail: str, listener: Listener) -> list[Product]:
    """A spider's list: a `file`, or `products` as JSON."""
    if bool(arguments.get("file")) == bool(arguments.get("products")):
        raise WrongCallError("name a file of products with -a file=FILE")
    if arguments.get("products"):
        try:
            return msgspec.json.decode(arguments["products"], type=list[Product])
        except msgspec.DecodeError as error:
            raise WrongCallError(f"products is no list of products: {error}") from None
    with content_of(Path(arguments["file"]), MAX_MEGABYTES) as content:
        listed = read_product_list(content, detail=detail)
    for warning in listed.warnings:
        listener.warn(warning)
    return listed.products
