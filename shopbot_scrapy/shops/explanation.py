"""A vendor description and a shop's record, in words for people."""

import shlex
import time
from functools import singledispatch

from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot, load_snapshot
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.summaries import confidence_word
from shopbot_scrapy.text import duration, money
from shopbot_scrapy.ways.way import Reader


def explain_shop(learned: LearnedShops, name: str, description: VendorDescription) -> dict[str, str]:
    """From a label to a fact. The last ones say where each field of an offer comes from."""
    way, read = description.ask, description.read
    facts = {
        "home": description.home,
        "learned": f"{description.learned_at}, in the domain {description.domain}, with a score of {description.score}",
        **way.explain(),
    }
    if not way.is_live:
        facts["offers come"] = describe_snapshot(load_snapshot(learned.folder, name), description.home)
    if not description.obey_robots:
        facts["robots.txt"] = "ignored, on its owner's word"
    if description.prices_on_product_pages:
        facts["prices"] = "from each product's own page"
    if description.corrections:
        facts["corrected"] = ", ".join(correction.field for correction in description.corrections)
    facts["confidence"] = trust_in(description)
    for number, sample in enumerate(description.samples, 1):
        price = [] if sample.price is None else [money(sample.price, sample.currency)]
        facts[f"sample {number}"] = " | ".join([sample.title, *price])
    return facts | (read.explain() if read else {})


def trust_in(description: VendorDescription) -> str:
    """How far its offers can be taken at their word."""
    if description.read is None:
        return "each offer is read from the product's own page or feed"
    confidence = description.read.confidence
    trust = f"ShopBot is {confidence_word(confidence)} ({confidence:.2f}) that it reads this shop rightly"
    return f"{trust}, so its offers lead or fire a watch only once checked" if description.is_unsure else trust


def how_to_correct(name: str, description: VendorDescription) -> str | None:
    """The command, for a shop that can be corrected by example."""
    if not (description.ask.is_live and description.known_queries and (field := _field_to_correct(description.read))):
        return None
    words = shlex.quote(description.known_queries[0])
    return f"if a sample is wrong: shopbot teach {name} --words {words} --field {field} --value RIGHT_{field.upper()}"


@singledispatch
def _field_to_correct(read: Reader | None) -> str | None:
    return None


@_field_to_correct.register
def _(read: Wrapper) -> str:
    return "price" if read.price else "title"


def has_only_home(snapshot: CatalogueSnapshot, home: str) -> bool:
    """A home page shows a few products, and the way to the rest may be drawn by a script."""
    return [page.url for page in snapshot.pages.values() if page.offers] == [home]


def describe_snapshot(snapshot: CatalogueSnapshot, home: str) -> str:
    age = duration(max(0, time.time() - (snapshot.oldest or time.time())))
    if has_only_home(snapshot, home):
        return f"from a catalogue that is {age} old, and has only the products on its home page"
    return f"from a {'partial' if snapshot.is_partial else 'complete'} catalogue that is {age} old"
