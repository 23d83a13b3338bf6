"""Which changes deserve an alert. A shop's silence is never a change, and neither is an exchange rate's move."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set

from msgspec.structs import replace

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.money.totals import total_in
from shopbot_scrapy.storage.listing_keys import former_keys
from shopbot_scrapy.storage.watch_records import Memory, Rule, Seen, Verdict
from shopbot_scrapy.text import one_line
from shopbot_scrapy.vocabulary import phrases

FURTHER_FALL_PERCENT = 2
"""A price that is below the limit already is news again once it has fallen by this much."""
_NOT_FOR_SALE = frozenset({"out_of_stock", "preorder"})


def review(
    rule: Rule, memory: Memory, offers: Mapping[str, Offer], reports: Iterable[ShopReport], rates: Rates = BUNDLED_RATES
) -> Verdict:
    """`offers` are by listing, and include those set aside: one that a filter lets in later is not new."""
    is_full = {report.shop: not report.partial for report in reports if report.answered}
    # Earlier versions took an answer that ended at the limit of pages for a full one.
    overrated = {shop for shop in memory.shops_with_former_keys if is_full.get(shop) is False}
    memory = replace(memory, shops=memory.shops - overrated)
    listings, news, recalled = dict(memory.listings), [], _recall(memory, offers)
    on_sale = _words_on_sale(offers, recalled)
    if rule.kind == "back_in_stock":  # what a whole answer no longer lists is new when it returns
        listings = {key: seen for key, seen in listings.items() if key in offers or not is_full.get(seen.shop or "")}
    for listing, offer in offers.items():
        before, is_new = recalled[listing]
        if not is_trusted(offer):
            listings[listing] = before
            continue
        is_back = _is_back(before, offer, is_new, on_sale[offer.shop])
        change = _change(rule, before, offer, is_new, is_back, rates)
        listings[listing] = _remembered(rule, before, offer, is_back, bool(change), rates)
        if change and is_wanted(offer):
            news.append(one_line(f"{offer.full_title} at {offer.shop}: {change} {offer.url or ''}").strip())
    shops = memory.shops | {shop for shop in is_full if is_full[shop]}
    depths = {shop: depth for shop, depth in _depths(offers.values(), memory.depths).items() if shop not in shops}
    return Verdict(Memory(listings, shops, depths, memory.shops_with_former_keys.difference(is_full)), news)


def to_confirm(rule: Rule, memory: Memory, offers: Mapping[str, Offer], rates: Rates) -> Iterator[str]:
    """The listings whose product pages should be read first: they would fire, or their shop's list is in doubt."""
    recalled = _recall(memory, offers)
    for listing, offer in offers.items():
        if is_wanted(offer) and not offer.checked and not offer.suspect:
            before, is_new = recalled[listing]
            may_be_back = offer.availability not in _NOT_FOR_SALE and (is_new or before.availability in _NOT_FOR_SALE)
            would_fire = _change(rule, before, offer, is_new, may_be_back, rates)
            if (offer.unsure and is_new) if rule.kind == "new" else (offer.unsure or would_fire):
                yield listing


def is_wanted(offer: Offer) -> bool:
    return offer.match == "exact" and not offer.set_aside


def is_trusted(offer: Offer) -> bool:
    return not offer.suspect and (offer.checked or not offer.unsure or offer.price is None)


def _recall(memory: Memory, offers: Mapping[str, Offer]) -> dict[str, tuple[Seen, bool]]:
    """For each listing, what is remembered of it, and whether it is new."""
    known = {listing: memory.listings[listing] for listing in offers if listing in memory.listings}
    known |= _under_former_keys(memory, offers)
    # In a list that is never read to its end, a result at the bottom may only have moved up.
    last_known = _depths((offers[listing] for listing in known), {})

    def is_new(offer: Offer) -> bool:
        read_before = min(memory.depths.get(offer.shop, 0), last_known.get(offer.shop, 0))
        return offer.shop in memory.shops or (offer.position is not None and offer.position <= read_before)

    return {
        listing: (known[listing], False) if listing in known else (Seen(), is_new(offer))
        for listing, offer in offers.items()
    }


def _under_former_keys(memory: Memory, offers: Mapping[str, Offer]) -> dict[str, Seen]:
    """An offer whose title or link has changed cannot be found by such a key, so it may be any that is left over."""
    sought = {key: offer for key, offer in offers.items() if offer.shop in memory.shops_with_former_keys}
    keys = {
        listing: next((key for key in (listing, *former_keys(offer, offer.shop)) if key in memory.listings), None)
        for listing, offer in sought.items()
    }
    found = {listing: memory.listings[key] for listing, key in keys.items() if key}
    left_over = [memory.listings[key] for key in memory.listings.keys() - offers.keys() - {*keys.values()}]
    for listing in sought.keys() - found.keys() if left_over else ():
        price = sought[listing].price
        found[listing] = Seen(price, sought[listing].currency) if price in (s.price for s in left_over) else Seen()
    return found


def _depths(offers: Iterable[Offer], at_least: Mapping[str, int]) -> dict[str, int]:
    depths = dict(at_least)
    for offer in offers:
        depths[offer.shop] = max(depths.get(offer.shop, 0), offer.position or 0)
    return depths


def _change(rule: Rule, before: Seen, offer: Offer, is_new: bool, is_back: bool, rates: Rates) -> str | None:
    now = "" if offer.price is None else f"{offer.price} {offer.currency or ''}".strip()
    if rule.kind == "new":
        return f"new, {now}".strip(", ") if is_new else None
    if rule.kind == "back_in_stock":
        return f"back in stock, {now}".strip(", ") if is_back else None
    if offer.price is None or offer.availability == "out_of_stock":
        return None
    if not before.price or _is_another_variant(before, offer):
        return now if rule.kind == "below" and _is_below(rule, offer, rates) else None
    if before.currency != offer.currency:
        return None
    percent = (offer.price - before.price) / before.price * 100
    if rule.kind == "below":
        fall = FURTHER_FALL_PERCENT if _stays_below(rule, before, offer, rates) else 0
        is_met = percent < 0 and -percent >= fall and _is_below(rule, offer, rates)
    else:
        is_met = (-percent if rule.kind == "drop" else percent) >= rule.amount
    return f"{now}, was {before.price}" if is_met else None


def _is_back(before: Seen, offer: Offer, is_new: bool, words_on_sale: Set[str]) -> bool:
    """Most shops label only what is sold out. So a card is enough if it has lost its label, and gained no odd words."""
    if not (is_new or before.availability in _NOT_FOR_SALE) or offer.availability in _NOT_FOR_SALE:
        return False
    if offer.availability == "in_stock":
        return offer.checked or not before.sold_out_on_page
    if offer.price is None or not offer.search_url or before.sold_out_on_page:
        return False
    gained = _words_of(offer) - before.words - words_on_sale
    return is_new or not before.words or not gained or bool(phrases("actions.add_to_cart").search(offer.text))


def _words_on_sale(offers: Mapping[str, Offer], recalled: Mapping[str, tuple[Seen, bool]]) -> dict[str, set[str]]:
    """By shop, those of the cards that are for sale, and were before."""
    words: dict[str, set[str]] = defaultdict(set)
    for listing, offer in offers.items():
        if _NOT_FOR_SALE.isdisjoint((offer.availability, recalled[listing][0].availability)):
            words[offer.shop] |= _words_of(offer)
    return words


def _words_of(offer: Offer) -> frozenset[str]:
    """With the title's, so that a card which says nothing else still has some."""
    return frozenset(filter(str.isalpha, words_of(fold(f"{offer.title} {offer.text}"))))


def _is_another_variant(before: Seen, offer: Offer) -> bool:
    """When the cheapest one sells out or returns, no price has moved."""
    return bool(before.variant and offer.variant) and before.variant != offer.variant


def _is_below(rule: Rule, offer: Offer, rates: Rates) -> bool:
    total = total_in(rule.currency or offer.currency, offer, rates)
    return total is not None and total < rule.amount


def _stays_below(rule: Rule, before: Seen, offer: Offer, rates: Rates) -> bool:
    return _is_below(rule, offer, rates) and _is_below(rule, dataclasses.replace(offer, price=before.price), rates)


def _remembered(rule: Rule, before: Seen, offer: Offer, is_back: bool, changed: bool, rates: Rates) -> Seen:
    seen = replace(before, shop=offer.shop)
    if offer.availability in _NOT_FOR_SALE:
        words = _words_of(offer) if rule.kind == "back_in_stock" else frozenset()
        seen = replace(seen, availability=offer.availability, sold_out_on_page=offer.checked, words=words)
    elif is_back or before.availability not in _NOT_FOR_SALE:
        seen = replace(seen, availability=offer.availability, sold_out_on_page=False, words=frozenset())
    if (price := offer.price) is None or offer.availability == "out_of_stock":
        return seen
    is_comparable = before.currency == offer.currency and not _is_another_variant(before, offer)
    # Measured from the peak, the trough or the last alert, so that small steps add up.
    if before.price and is_comparable and not changed:
        if rule.kind in ("drop", "rise"):
            price = max(price, before.price) if rule.kind == "drop" else min(price, before.price)
        elif rule.kind == "below" and _stays_below(rule, before, offer, rates):
            price = before.price
    return replace(seen, price=price, currency=offer.currency, variant=offer.variant or before.variant)
