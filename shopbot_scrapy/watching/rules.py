"""Which changes deserve an alert. A shop's silence is never a change, and neither is an exchange rate's move."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import msgspec

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates
from shopbot_scrapy.money.totals import total_in
from shopbot_scrapy.storage.listing_keys import former_keys
from shopbot_scrapy.storage.watch_records import Memory, Rule, Seen, Verdict
from shopbot_scrapy.text import one_line


def review(
    rule: Rule, memory: Memory, offers: Mapping[str, Offer], reports: Iterable[ShopReport], rates: Rates = BUNDLED_RATES
) -> Verdict:
    """`offers` are by listing, and include those set aside: one that a filter lets in later is not new."""
    is_full = {report.shop: not report.partial for report in reports if report.answered}
    # Earlier versions took an answer that ended at the limit of pages for a full one.
    overrated = {shop for shop in memory.shops_with_former_keys if is_full.get(shop) is False}
    memory = msgspec.structs.replace(memory, shops=memory.shops - overrated)
    listings, news, recalled = dict(memory.listings), [], _recall(memory, offers)
    for listing, offer in offers.items():
        before, is_new = recalled[listing]
        if not is_trusted(offer):
            listings[listing] = before
            continue
        change = _change(rule, before, offer, is_new, rates)
        listings[listing] = _remembered(rule, before, offer, changed=bool(change))
        if change and is_wanted(offer):
            news.append(one_line(f"{offer.title} at {offer.shop}: {change} {offer.url or ''}").strip())
    shops = memory.shops | {shop for shop in is_full if is_full[shop]}
    depths = {shop: depth for shop, depth in _depths(offers.values(), memory.depths).items() if shop not in shops}
    return Verdict(Memory(listings, shops, depths, memory.shops_with_former_keys.difference(is_full)), news)


def to_confirm(rule: Rule, memory: Memory, offers: Mapping[str, Offer], rates: Rates) -> Iterator[str]:
    """The listings whose product pages should be read first: they would fire, or their shop's list is in doubt."""
    recalled = _recall(memory, offers)
    for listing, offer in offers.items():
        if is_wanted(offer) and not offer.checked and not offer.suspect:
            before, is_new = recalled[listing]
            would_fire = _change(rule, before, replace(offer, checked=True), is_new, rates)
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


def _change(rule: Rule, before: Seen, offer: Offer, is_new: bool, rates: Rates) -> str | None:
    now = "" if offer.price is None else f"{offer.price} {offer.currency or ''}".strip()
    if rule.kind == "new":
        return f"new, {now}".strip(", ") if is_new else None
    if rule.kind == "back_in_stock":
        return f"back in stock, {now}".strip(", ") if _is_back(before, offer) else None
    if offer.price is None or offer.availability == "out_of_stock":
        return None
    if not before.price:
        return now if rule.kind == "below" and _is_below(rule, offer, rates) else None
    if before.currency != offer.currency:
        return None
    percent = (offer.price - before.price) / before.price * 100
    if rule.kind == "below":
        is_met = percent < 0 and _is_below(rule, offer, rates)
    else:
        is_met = (-percent if rule.kind == "drop" else percent) >= rule.amount
    return f"{now}, was {before.price}" if is_met else None


def _is_back(before: Seen, offer: Offer) -> bool:
    """Most shops label only what is sold out, so a price with no label is enough."""
    is_for_sale = offer.availability == "in_stock" or (offer.availability == "unknown" and offer.price is not None)
    return before.availability == "out_of_stock" and is_for_sale and (offer.checked or not before.sold_out_on_page)


def _is_below(rule: Rule, offer: Offer, rates: Rates) -> bool:
    total = total_in(rule.currency or offer.currency, offer, rates)
    return total is not None and total < rule.amount


def _remembered(rule: Rule, before: Seen, offer: Offer, changed: bool) -> Seen:
    if offer.availability == "out_of_stock":
        return Seen(before.price, before.currency, "out_of_stock", sold_out_on_page=offer.checked)
    if before.availability != "out_of_stock" or _is_back(before, offer):
        before = Seen(before.price, before.currency, offer.availability)
    if (price := offer.price) is None:
        return before
    if before.price and before.currency == offer.currency and not changed and rule.kind in ("drop", "rise"):
        # Measured from the peak, or the trough, so that small steps add up.
        price = max(price, before.price) if rule.kind == "drop" else min(price, before.price)
    return Seen(price, offer.currency, before.availability, before.sold_out_on_page)
