"""Which of a product's variants a person means, and whether a listing leaves that open."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import OPTION_SEPARATOR, Offer, Product
from shopbot_scrapy.matching.aspects import Aspect, Certainty
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.evidence import ELSEWHERE, EXACT, Listing, find_in
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.titles import Title, parse_title, title_of_offer
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import Term, TermType, terms_of
from shopbot_scrapy.matching.text import fold, squeeze

_OF_VARIANTS = frozenset({Aspect.SIZE, Aspect.TRAIT, Aspect.CONTENT})
_STOCK_ORDER = ("in_stock", "unknown", "preorder", "out_of_stock")


def named_by(wanted: Product, variants: Sequence[Offer]) -> list[Offer]:
    """Those that its codes or words point to; all of them if it tells none apart."""
    gtin, words = read_gtin(wanted.gtin or wanted.name), [wanted.name, wanted.mpn or "", *wanted.name.split()]
    codes = {squeeze(fold(word)) for word in words} - {""}
    if by_gtin := [one for one in variants if gtin and one.gtin == gtin]:
        return by_gtin
    by_code = [one for one in variants if codes & {squeeze(fold(code)) for code in (one.sku, one.mpn) if code}]
    if 0 < len(by_code) < len(variants):
        return by_code
    title = parse_title(variants[0].product_title)
    added = Counter(parse_title(wanted.name).pieces) - Counter(title.pieces)
    terms = terms_of(wanted.name, load_domain())
    terms = tuple(term for term in terms if find_in(title, term).quality < EXACT or added.keys() >= {*term.pieces})
    fits = [sum(_fit(option, terms) for option in str(one.variant).split(OPTION_SEPARATOR)) for one in variants]
    return [one for one, fit in zip(variants, fits, strict=True) if fit == max(fits)]


def _fit(option: str, terms: Sequence[Term]) -> int:
    """A whole option counts for more than a part: "large" means Large, and not X-Large."""
    label = parse_title(option)
    found = {term: finding for term in terms if (finding := find_in(label, term)).quality == EXACT}
    covered = {at for _, start, end in found.values() for at in range(start, end or len(label.pieces))}
    if len(covered) == len(label.pieces):
        return 2 * len(covered)
    return sum(term.type is not TermType.FILLER for term in found)


def best_of(variants: Sequence[Offer], is_named: bool) -> Offer:
    """The cheapest that can be bought. Unless it was asked for, it has the product's title and a "from" price."""
    best = min(variants, key=lambda one: (not one.price, _STOCK_ORDER.index(one.availability), one.price or 0))
    highest = max(one.price or Decimal() for one in variants)
    if is_named:
        return best
    notes = [*best.notes, f"this is the price of {best.variant}"]
    return replace(
        best,
        title=best.product_title,
        price_from=True,
        max_price=highest if highest != best.price else None,
        notes=notes,
    )


def one_of_each_product(offers: Sequence[Offer], wanted: Product) -> list[Offer]:
    """For a catalogue, which holds every variant, and perhaps the card that stands for them too."""
    families: dict[str, list[Offer]] = {}
    for offer in offers:
        families.setdefault(offer.product_title, []).append(offer)
    chosen = []
    for family in families.values():
        if variants := [offer for offer in family if offer.variant]:
            named = named_by(wanted, variants)
            chosen.append(best_of(named, len(named) < len(variants) or len({one.price for one in named}) == 1))
        else:
            chosen += family
    return chosen


def open_options(query: Query, listing: Listing) -> list[Term]:
    """The sizes and colours asked for that the title leaves out, or gives beside others: "Nova SSD 1TB/2TB"."""
    options = (
        term for term in query.terms if term.type in (TermType.SIZE, TermType.TRAIT) or term.key in LEXICON.sizes
    )
    return [term for term in options if find_in(listing.title, term).quality < EXACT or _has_rival(listing.title, term)]


def _has_rival(title: Title, term: Term) -> bool:
    if wanted := term.quantity:
        alike = [size for size in title.sizes if size.quantity.dimension == wanted.dimension]
        return any(not size.quantity.equals(wanted) for size in alike)
    if term.type is TermType.TRAIT and term.sense:
        return len(title.variant.get(term.sense.role, ())) > 1
    return len(LEXICON.sizes.intersection(title.pieces)) > 1


def may_hide_the_variant(query: Query, offer: Offer) -> bool:
    """Whether the listing is the product, but for something that only its page can tell."""
    if offer.checked or (offer.variant and not offer.price_from):
        return False
    listing = Listing(offer)
    options = open_options(query, listing)
    if not (options or offer.price_from):
        return False
    found = difference(
        query.title, title_of_offer(offer), query.ignored | _OF_VARIANTS if offer.price_from else query.ignored
    )
    if found and found.certainty >= Certainty.LIKELY:
        return False
    lacking = [term for term in query.terms if term not in options and listing.find(term).quality < ELSEWHERE]
    return query.is_number or len(lacking) <= (len(query.terms) - len(options)) // 2 * offer.price_from
