"""What a person asked for beside the query: attributes, condition, stock and a price range."""

import re

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.evidence import Listing
from shopbot_scrapy.matching.query import CONDITIONS
from shopbot_scrapy.matching.rates import Rates
from shopbot_scrapy.matching.text import fold
from shopbot_scrapy.matching.totals import total_in
from shopbot_scrapy.matching.wish import Wish

ISBN_BODY = slice(-10, -1)  # the nine digits that a book's ISBN-10 and ISBN-13 share
_ISBN = re.compile(r"(?:97[89])?\d{9}[\dx]")


def unmet_filter(wish: Wish, listing: Listing, rates: Rates) -> str | None:
    """Why the offer fails a filter, if it does."""
    for name in wish.attributes:
        if reason := _attribute(wish, listing, name):
            return reason
    offer = listing.offer
    if wish.in_stock and offer.availability in ("out_of_stock", "preorder"):
        return "not in stock"
    return _condition(wish, listing) or _price(wish, offer, rates)


def _attribute(wish: Wish, listing: Listing, name: str) -> str | None:
    attribute, offer, asked = wish.domain.attributes[name], listing.offer, wish.attributes[name]
    stated = offer.attributes.get(name)
    if attribute.pattern and attribute.flag:
        is_so = re.search(attribute.pattern, f"{offer.title} {stated or ''}", re.IGNORECASE)
        return None if bool(is_so) == (asked == "yes") else f"{name} is not {asked}"
    terms = wish.attribute_terms[name]
    if not attribute.pattern:
        if stated:
            listing = Listing(Offer(title=f"{stated} | {offer.title}"))
        return None if all(listing.find(term).quality for term in terms) else f"{name} is not {asked}"

    # A record that shows no value of this shape may have been found by it, as books are by their ISBN.
    record = " | ".join(filter(None, (offer.title, offer.gtin, stated or offer.text)))
    shown = " | ".join(filter(None, [stated, *(m[0] for m in re.finditer(attribute.pattern, record, re.IGNORECASE))]))
    shown, digits = fold(shown), re.sub("[- ]", "", asked.lower())
    if not shown or (_ISBN.fullmatch(digits) and digits[ISBN_BODY] in re.sub("[- ]", "", shown)):
        return None
    return None if all(term.exact.search(shown) for term in terms) else f"{name} is not {asked}"


def _condition(wish: Wish, listing: Listing) -> str | None:
    if not wish.domain.priced:
        return None
    condition = listing.offer.condition or next(iter(CONDITIONS.found_in(listing.title, listing.words)), "new")
    if wish.condition:
        return None if condition == wish.condition else f"{condition}, not {wish.condition}"
    return None if condition == "new" or wish.query.conditions else condition


def _price(wish: Wish, offer: Offer, rates: Rates) -> str | None:
    if wish.min_price is None and wish.max_price is None:
        return None
    total = total_in(wish.currency or offer.currency, offer, rates)
    if total is None:
        return "no price to hold against the price range"
    if wish.min_price is not None and total < wish.min_price:
        return f"cheaper than {wish.min_price}"
    if wish.max_price is not None and total > wish.max_price:
        return f"dearer than {wish.max_price}"
    return None
