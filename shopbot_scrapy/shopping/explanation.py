"""A vendor description and a shop's record, in words for people."""

from shopbot_scrapy.shopping.catalogue import describe_snapshot
from shopbot_scrapy.storage.catalogue import load_snapshot
from shopbot_scrapy.storage.descriptions import LearnedShops, VendorDescription
from shopbot_scrapy.storage.statistics import ShopStatistics


def explain_shop(learned: LearnedShops, name: str, description: VendorDescription) -> dict[str, str]:
    """From a label to a fact. The last ones say where each field of an offer comes from."""
    way, read = description.ask, description.read
    facts = {
        "home": description.home,
        "learned": f"{description.learned_at}, in the domain {description.domain}, with a score of {description.score}",
        **way.explain(),
    }
    if not way.is_live:
        facts["offers come"] = describe_snapshot(load_snapshot(learned.folder, name))
    if not description.obey_robots:
        facts["robots.txt"] = "ignored, on its owner's word"
    if description.prices_on_product_pages:
        facts["prices"] = "from each product's own page"
    if description.corrections:
        facts["corrected"] = ", ".join(correction.field for correction in description.corrections)
    return facts | ({"confidence": f"{read.confidence:.2f}"} | read.explain() if read else {})


def health_of(statistics: ShopStatistics) -> str:
    if not statistics.attempts:
        return "not asked yet"
    record = f"answered {statistics.attempts - statistics.failures} of {statistics.attempts}"
    if statistics.latency is not None:
        record += f", in {statistics.latency:.1f} s on average"
    if statistics.last_outcome in ("ok", "no_results"):
        return record
    return f"{statistics.last_outcome}: {statistics.last_reason} ({record})"
