"""Lets each of a shop's offers through once, however many pages or queries show it."""

from scrapy.exceptions import DropItem

from shopbot_scrapy.items import Offer


class DuplicatesPipeline:
    def __init__(self) -> None:
        self._seen: set[tuple[object, ...]] = set()

    def process_item(self, item: Offer) -> Offer:
        # The query string is left out because shops put the search, or the place in the list, into their links.
        # Products that differ by nothing but a parameter then still differ by title or price.
        key = (item.shop, (item.url or "").partition("?")[0], item.title, item.price, *item.attributes.values())
        if key in self._seen:
            raise DropItem("seen before", log_level="DEBUG")
        self._seen.add(key)
        return item
