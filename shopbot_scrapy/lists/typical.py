"""Of the offers that fit a line such as "salt", those that a shopper would put in the basket unseen.

A search shows its rows for a person to choose from. A basket takes the cheapest, which is where the odd ones gather.
"""

from collections import Counter
from collections.abc import Callable
from statistics import median

from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.kind_differences import kinship_of
from shopbot_scrapy.matching.parsing.kinds import Flag, Kinship
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.titles import Title, parse_title, title_of_offer

SMALLEST_SHARE = 0.25
"""Of the usual content. A 21 g pizza is a sweet."""
_ENOUGH_TO_TELL = 4


def typical(line: Product, offers: list[Offer]) -> list[Offer]:
    asked = parse_title(line.name)
    if not (asked.head and asked.head.has(Flag.BULK)) or asked.is_long or line.gtin:
        return offers
    offers = [offer for offer in offers if not _is_only_its_flavour(asked, title_of_offer(offer))]
    offers = _preferring(offers, lambda title: kinship_of(asked, title) is Kinship.SAME)
    offers = _preferring(offers, lambda title: not _other_goods(asked, title))
    contents = [content for offer in offers if (content := title_of_offer(offer).content) and content.unit != "item"]
    if asked.content or len(contents) < _ENOUGH_TO_TELL:
        return offers
    [(unit, _)] = Counter(content.unit for content in contents).most_common(1)
    least = float(median(content.quantity for content in contents if content.unit == unit)) * SMALLEST_SHARE
    return _preferring(
        offers,
        lambda title: (
            title.unit in (None, "item") or (title.unit in (unit, line.unit) and (title.quantity or 0) >= least)
        ),
    )


def _preferring(offers: list[Offer], is_good: Callable[[Title], bool]) -> list[Offer]:
    return [offer for offer in offers if is_good(title_of_offer(offer))] or offers


def _other_goods(asked: Title, offered: Title) -> list[Noun]:
    """Such as the gravy of "Gravy Salt", and the spray of "Spray Olive Oil"."""
    named = (noun for noun in offered.nouns if noun.kinds and not noun.is_mere_container)
    unasked = (noun for noun in named if not any(noun.kinship_to(own) >= Kinship.BROADER for own in asked.nouns))
    may_have_a_flavour = not asked.heads[0].has(Flag.FLAVOUR)
    return [noun for noun in unasked if not (may_have_a_flavour and noun.has(Flag.FLAVOUR))]


def _is_only_its_flavour(asked: Title, offered: Title) -> bool:
    """As in "Stock Pots Red Wine"."""
    dishes = (noun for noun in _other_goods(asked, offered) if noun.has(Flag.FOOD) and not noun.has(Flag.FLAVOUR))
    return asked.heads[0].has(Flag.FLAVOUR) and any(dishes)
