"""A vendor description and a shop's record, in words for people."""

import shlex
from functools import singledispatch

from shopbot_scrapy.reading.wrapper import Wrapper
from shopbot_scrapy.searching.way import Reader
from shopbot_scrapy.shopping.catalogue import describe_snapshot
from shopbot_scrapy.storage.catalogue import load_snapshot
from shopbot_scrapy.storage.descriptions import LearnedShops, VendorDescription
from shopbot_scrapy.storage.statistics import ShopStatistics
from shopbot_scrapy.text import money

_VERY_SURE = 0.9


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


def confidence_word(description: VendorDescription) -> str:
    if description.is_unsure:
        return "unsure"
    return "sure" if description.read and description.read.confidence >= _VERY_SURE else "fairly sure"


def trust_in(description: VendorDescription) -> str:
    """How far its offers can be taken at their word."""
    if description.read is None:
        return "each offer is read from the product's own page or feed"
    trust = (
        f"ShopBot is {confidence_word(description)} ({description.read.confidence:.2f}) that it reads this shop rightly"
    )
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


def health_of(statistics: ShopStatistics) -> str:
    if not statistics.attempts:
        return "not asked yet"
    record = f"answered {statistics.attempts - statistics.failures} of {statistics.attempts}"
    if statistics.latency is not None:
        record += f", in {statistics.latency:.1f} s on average"
    if statistics.last_outcome in ("ok", "no_results"):
        return record
    return f"{statistics.last_outcome}: {statistics.last_reason} ({record})"
