"""`scrapy crawl teach -a home=URL`: learning with a person's help (ShinA's ObserveUser).

With `example` and `words` it starts from a result page's address. With `field`, `value` and `words` it corrects
one field. With neither it opens a browser and watches the person search.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.items import LearningReport, Offer
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.learning.learner import LearningResult
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.shops.result_pages import result_pages
from shopbot_scrapy.spiders.learn import LearnSpider
from shopbot_scrapy.storage.descriptions import Correction, VendorDescription
from shopbot_scrapy.ways.site import Site, web_address
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.way import Question


class TeachSpider(LearnSpider):
    """After a correction, `readings` has the first results for its words, as they were read before and are now."""

    name = "teach"
    parameters = ("home", "domain", "robots", "example", "words", "field", "value")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        super().prepare(arguments)
        self.words = " ".join(arguments.get("words", "").split())
        self.example = _example(arguments["example"], self.words) if arguments.get("example") else None
        self.correction = None
        self.readings: list[list[Offer]] = []
        self.changed_nothing = False
        self._before: VendorDescription | None = None
        if arguments.get("field") or arguments.get("value"):
            if not (arguments.get("field") and arguments.get("value") and self.words):
                raise WrongCallError("a correction needs the field, its right value, and words that find that offer")
            self._check_field(arguments["field"])
            self.correction = Correction(arguments["field"], arguments["value"], self.words)
            self.change = "correction"
        if not (self.example or self.correction):
            name = "PLAYWRIGHT_LAUNCH_OPTIONS"
            options = {"headless": False} | self.settings.getdict(name)
            self.settings.set(name, options, self.settings.getpriority(name) or "spider")

    def sites_named(self, arguments: Mapping[str, str]) -> list[Site]:
        if not (home := arguments.get("home")):
            raise WrongCallError("name the shop with -a home=URL")
        return [Site.at(self.store.shops.load(home).home if home in self.store.shops.names() else home)]

    def _check_field(self, field: str) -> None:
        name = self.sites[0].name
        learned_in = self.store.shops.load(name).domain if name in self.store.shops.names() else "general"
        fields = [*SELECTOR_FIELDS, *self.store.shops.domain(self.domain_name or learned_in).attributes]
        if field not in fields:
            raise WrongCallError(f"there is no field named {field!r}; choose from {', '.join(fields)}")

    async def run(self) -> None:
        await super().run()
        if self.correction and self._before and self.succeeded:
            with suppress(ShopbotError):  # the correction stands, only with nothing to show
                after = self.store.shops.load(self.sites[0].name)
                self.readings = [await self._first_results(shop) for shop in (self._before, after)]

    def report_success(self, report: LearningReport, result: LearningResult) -> None:
        super().report_success(report, result)
        if self.correction and self._before and self._before.read == result.description.read:
            self.changed_nothing = True
            report.reason = f"nothing changed, since that {self.correction.field} was read that way already"

    async def _first_results(self, shop: VendorDescription) -> list[Offer]:
        if not (shop.ask.is_live and shop.read):
            return []
        with Visit.to(shop, self.fetcher) as visit:
            pages = result_pages(visit, shop.ask, shop.read, Question(self.words), limit=1)
            return [offer async for page in pages for offer in page.offers]

    async def options(self, visit: Visit, previous: VendorDescription | None) -> LearningOptions:
        self._before = previous
        options = await super().options(visit, previous)
        if self.example or self.correction:
            return replace(options, probes=(self.words,), example=self.example, correction=self.correction)
        from shopbot_scrapy.crawling.observer import observe_search

        options.progress("waiting for you to search once in the browser")
        demonstration = await observe_search(visit)
        return replace(options, probes=(demonstration.words,), demonstration=demonstration)


def _example(address: str, words: str) -> UrlTemplate:
    if not words:
        raise WrongCallError("give the words that you searched for, beside the result page's address")
    if template := UrlTemplate.from_example(web_address(address), words):
        return template
    raise WrongCallError(f"{words!r} is not in that address; if the shop does not put it there, teach it in a browser")
