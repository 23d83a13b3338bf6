"""`scrapy crawl teach -a home=URL`: learning with a person's help (ShinA's ObserveUser).

With `example` and `words` it starts from a result page's address. With `field`, `value` and `words` it corrects
one field. With neither it opens a browser and watches the person search.
"""

from collections.abc import Mapping
from dataclasses import replace

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.learning.context import LearningOptions
from shopbot_scrapy.reading.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.searching.site import Site, web_address
from shopbot_scrapy.searching.template import UrlTemplate
from shopbot_scrapy.spiders.learn import LearnSpider
from shopbot_scrapy.storage.descriptions import Correction, VendorDescription


class TeachSpider(LearnSpider):
    name = "teach"
    parameters = ("home", "domain", "robots", "example", "words", "field", "value")

    def prepare(self, arguments: Mapping[str, str]) -> None:
        super().prepare(arguments)
        self.words = " ".join(arguments.get("words", "").split())
        self.example = _example(arguments["example"], self.words) if arguments.get("example") else None
        self.correction = None
        if arguments.get("field") or arguments.get("value"):
            if not (arguments.get("field") and arguments.get("value") and self.words):
                raise WrongCallError("a correction needs the field, its right value, and words that find that offer")
            self._check_field(arguments["field"])
            self.correction = Correction(arguments["field"], arguments["value"], self.words)
        if not (self.example or self.correction):
            launch_options = {"headless": False} | self.settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
            self.settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", launch_options, priority="cmdline")

    def sites_named(self, arguments: Mapping[str, str]) -> list[Site]:
        if not (home := arguments.get("home")):
            raise WrongCallError("name the shop with -a home=URL")
        return [Site.at(self.learned.load(home).home if home in self.learned.names() else home)]

    def _check_field(self, field: str) -> None:
        name = self.sites[0].name
        learned_in = self.learned.load(name).domain if name in self.learned.names() else "general"
        fields = [*SELECTOR_FIELDS, *self.learned.domain(self.domain_name or learned_in).attributes]
        if field not in fields:
            raise WrongCallError(f"there is no field named {field!r}; choose from {', '.join(fields)}")

    async def options(self, visit: Visit, previous: VendorDescription | None) -> LearningOptions:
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
