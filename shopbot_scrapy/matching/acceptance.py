"""Which of a shop's offers are a person's product? A search's verdict, held to a higher bar, and the codes."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from rapidfuzz import fuzz, process

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.aspects import Aspect, Certainty
from shopbot_scrapy.matching.criteria import MAX_QUERY_LENGTH
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.parsing.titles import title_of_offer
from shopbot_scrapy.matching.plausibility import far_from
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.relevance import verdicts_on
from shopbot_scrapy.matching.rules import ANOTHER_VARIANT, Verdict
from shopbot_scrapy.matching.text import fold, words_of
from shopbot_scrapy.money.rates import BUNDLED_RATES, Rates

# The relevance model's estimates, chosen on draws of benchmarks/price_list.py from the `train` pairs.
DECISIVE, SURE, POSSIBLE = 0.9, 0.6, 0.12
CLEAR_LEAD = 0.05
"""A shop seldom lists one product twice."""
_BY_TITLE = "its title fits"
_UNDER_ONE_CODE = (Aspect.CONDITION, Aspect.CONTENT, Aspect.COPY)
"""Shops give a used one, a multipack and a copy the code of the product itself."""


class Assessment(NamedTuple):
    offer: Offer
    is_sure: bool
    reason: str
    likelihood: float


def title_of(product: Product) -> str:
    """What to search for: the name, led by the brand if it lacks that."""
    name = product.name or product.mpn or ""
    lacks_brand = name and product.brand and squeezed(product.brand) not in squeezed(name)
    return (f"{product.brand} {name}" if lacks_brand else name)[:MAX_QUERY_LENGTH]


def squeezed(text: str) -> str:
    return "".join(words_of(fold(text)))


def query_for(product: Product, domain: Domain, is_shopping_list: bool) -> Query:
    if product.name and not is_shopping_list:
        return Query.prepare(product.name, domain, product=product)
    return Query.prepare(title_of(product), domain)


def assess(
    product: Product,
    offers: Sequence[Offer],
    domain: Domain,
    rates: Rates = BUNDLED_RATES,
    *,
    by_barcode: Offer | None = None,
    is_shopping_list: bool = False,
) -> list[Assessment]:
    """The offers that are, or may be, the product; the likeliest first.

    `by_barcode` is the only offer that the shop found for the GTIN. A line of a shopping list, such as "kettle", is
    met by any exact answer of a search; a row of a price list names one product.
    """
    query = query_for(product, domain, is_shopping_list)
    verdicts = verdicts_on(query, offers, rates) if query.terms else [Verdict("other", 0)] * len(offers)
    by_codes = [_by_code(product, query, offer, offer is by_barcode) for offer in offers]
    has_code = any(one and one.is_sure for one in by_codes)
    exact = [(one.title, each.relevance) for one, each in zip(offers, verdicts, strict=True) if each.match == "exact"]
    assessed = []
    for offer, verdict, by_code in zip(offers, verdicts, by_codes, strict=True):
        as_good = (title != offer.title and relevance > verdict.relevance - CLEAR_LEAD for title, relevance in exact)
        doubt = None
        if _has_other_gtin(product, offer):
            doubt = "it has another GTIN"
        elif has_code:
            doubt = "another offer has its code"
        elif query.product and squeezed(offer.title) != squeezed(product.name or "") and any(as_good):
            doubt = "several of the shop's offers fit"
        if one := by_code or _by_title(query, offer, verdict, doubt):
            far = one.is_sure and far_from(_own_price(product, offer, rates), offer.price, "your own")
            assessed.append(one._replace(is_sure=False, reason=far) if far else one)
    return sorted(assessed, key=lambda one: (not one.is_sure, -one.likelihood))


def likest(product: Product, offers: Sequence[Offer], most: int) -> list[Offer]:
    """Those whose titles are most like its name, in their own order. It spares judging a whole brand's goods."""
    titles = [offer.full_title for offer in offers]
    best = process.extract(title_of(product), titles, scorer=fuzz.token_set_ratio, processor=fold, limit=most)
    return [offers[place] for place in sorted(place for _, _, place in best)]


def still_exact(product: Product, offers: Sequence[Offer], domain: Domain, rates: Rates) -> list[Offer]:
    """Of all shops' answers to a shopping list's line. Beside an H7, one shop's H7 Pro is no answer."""
    verdicts = verdicts_on(Query.prepare(title_of(product), domain), offers, rates)
    return [offer for offer, verdict in zip(offers, verdicts, strict=True) if verdict.match == "exact"]


def _by_title(query: Query, offer: Offer, verdict: Verdict, doubt: str | None) -> Assessment | None:
    if verdict.match == "exact":
        if not doubt and (verdict.relevance >= SURE or not query.product):
            return Assessment(offer, True, _BY_TITLE, verdict.relevance)
        return Assessment(offer, False, doubt or "its title leaves doubt", verdict.relevance)
    found = difference(query.title, title_of_offer(offer), query.ignored)
    is_another = (
        found and found.certainty >= Certainty.LIKELY and (found.match == "other" or found.aspect is Aspect.MODEL)
    )
    if verdict.match == "other" or verdict.relevance < POSSIBLE or is_another or (doubt and offer.gtin):
        return None
    return Assessment(offer, False, verdict.reason or "its title leaves doubt", verdict.relevance)


def _by_code(product: Product, query: Query, offer: Offer, is_barcode_hit: bool) -> Assessment | None:
    if _has_other_gtin(product, offer):
        return None
    if product.gtin and read_gtin(product.gtin) == read_gtin(offer.gtin):
        reason = "same GTIN"
    elif product.name and not _share_a_word(product, offer):
        return Assessment(offer, False, "only the shop's search links it to the GTIN", 0) if is_barcode_hit else None
    elif is_barcode_hit or _has_part_number(product, offer):
        reason = "the shop's only answer for its GTIN" if is_barcode_hit else "same part number"
    else:
        return None
    if offer.price_from:
        return Assessment(offer, False, ANOTHER_VARIANT, 1)
    ignored = frozenset(Aspect).difference(_UNDER_ONE_CODE)
    found = difference(query.title, title_of_offer(offer), ignored | query.ignored)
    return Assessment(offer, not found, found.reason if found else reason, 1)


def _own_price(product: Product, offer: Offer, rates: Rates) -> Decimal | None:
    return product.price and rates.convert(product.price, product.currency or offer.currency, offer.currency)


def _has_other_gtin(product: Product, offer: Offer) -> bool:
    return bool(product.gtin and read_gtin(offer.gtin)) and read_gtin(product.gtin) != read_gtin(offer.gtin)


def _has_part_number(product: Product, offer: Offer) -> bool:
    """In a field of its own. A title also carries the part number of what an accessory fits."""
    return bool(product.mpn) and squeezed(product.mpn or "") in {
        squeezed(code) for code in (offer.mpn, offer.sku) if code
    }


def _share_a_word(product: Product, offer: Offer) -> bool:
    """Short part numbers recur among makers, and some shops answer any query with something."""
    theirs = words_of(fold(f"{offer.title} {offer.brand or ''}"))
    return not set(words_of(fold(title_of(product)))).isdisjoint(theirs)
