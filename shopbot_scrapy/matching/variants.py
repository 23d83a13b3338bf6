"""Which of a product's variants a person means, and whether a listing leaves that open."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import OPTION_SEPARATOR, Offer, Product
from shopbot_scrapy.matching.aspects import Aspect, Certainty
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.evidence import ELSEWHERE, EXACT, SMALL_NUMBER, Listing, find_in
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.terms import Term, TermType, terms_of
from shopbot_scrapy.matching.text import fold, squeeze

Admits = Callable[[Offer], bool]
"""Whether a person's exclusions allow it."""

_PARTLY = 1
_OF_VARIANTS = frozenset({Aspect.SIZE, Aspect.TRAIT, Aspect.CONTENT})
_STOCK_ORDER = ("in_stock", "unknown", "preorder", "out_of_stock")


def named_by(wanted: Product, variants: Sequence[Offer]) -> list[Offer]:
    """Those that its codes or words point to, if they point to any."""
    gtin, words = read_gtin(wanted.gtin or wanted.name), [wanted.name, wanted.mpn or "", *wanted.name.split()]
    codes = {squeeze(fold(word)) for word in words} - {""}
    if by_gtin := [one for one in variants if gtin and one.gtin == gtin]:
        return by_gtin
    by_code = [one for one in variants if codes & {squeeze(fold(code)) for code in (one.sku, one.mpn) if code}]
    if len(by_code) == 1:
        return by_code
    terms = _added_terms(wanted, variants[0])
    fits = [[_fit(option, terms) for option in _options(one)] for one in variants]
    best = max(fits, key=sum)
    is_telling = max(best) > _PARTLY or any(sum(fit) < sum(best) for fit in fits)
    if not is_telling or (min(best) <= _PARTLY and lacks_an_option(wanted, variants[fits.index(best)])):
        return []
    return [one for one, fit in zip(variants, fits, strict=True) if sum(fit) == sum(best)]


def lacks_an_option(wanted: Product, variant: Offer) -> bool:
    """Whether a size or a colour is asked for that it does not have."""
    label = parse_title(variant.variant or "")
    return any(_is_option(term) and find_in(label, term).quality < EXACT for term in _added_terms(wanted, variant))


def _added_terms(wanted: Product, variant: Offer) -> list[Term]:
    """Beyond the product's title: the second "black" of "Black Forest tent black"."""
    title = parse_title(variant.product_title)
    added = Counter(parse_title(wanted.name).pieces) - Counter(title.pieces)
    terms = terms_of(wanted.name, load_domain())
    return [term for term in terms if find_in(title, term).quality < EXACT or added.keys() >= {*term.pieces}]


def _options(variant: Offer) -> list[str]:
    return (variant.variant or "").split(OPTION_SEPARATOR)


def _fit(option: str, terms: Sequence[Term]) -> int:
    """A whole option counts for more than a part: "large" means Large, and not X-Large."""
    label = parse_title(option)
    found = {term: finding for term in terms if (finding := find_in(label, term)).quality == EXACT}
    covered = {at for _, start, end in found.values() for at in range(start, end or len(label.pieces))}
    if covered and len(covered) == len(label.pieces):
        return _PARTLY + len(covered)
    return min(_PARTLY, sum(term.type is not TermType.FILLER for term in found))


def best_of(variants: Sequence[Offer], admits: Admits) -> Offer:
    """The cheapest that can be bought."""
    return min(
        variants,
        key=lambda one: (not admits(one), not one.price, _STOCK_ORDER.index(one.availability), one.price or 0),
    )


def standing_for(variants: Sequence[Offer], wanted: Product, admits: Admits) -> Offer:
    """For a product none of whose variants is named: the best one, under the product's title."""
    best, prices = best_of(variants, admits), {one.price for one in variants if one.price}
    if len(prices) < 2 and not lacks_an_option(wanted, best):
        return replace(best, title=best.product_title, variant=None)
    highest, notes = max(prices, default=None), [*best.notes, f"this is the price of {best.variant}"]
    return replace(
        best,
        title=best.product_title,
        price_from=True,
        max_price=None if highest == best.price else highest,
        notes=notes,
    )


def one_of_each_product(offers: Sequence[Offer], wanted: Product, admits: Admits) -> list[Offer]:
    """For a catalogue, which holds every variant, and perhaps the card that stands for them too."""
    families: dict[str, list[Offer]] = {}
    for offer in offers:
        families.setdefault(offer.product_title, []).append(offer)
    chosen = []
    for family in families.values():
        if not (variants := [offer for offer in family if offer.variant]):
            chosen += family
        elif named := named_by(wanted, variants):
            chosen.append(best_of(named, admits))
        else:
            chosen.append(standing_for(variants, wanted, admits))
    return chosen


def open_options(query: Query, listing: Listing) -> list[Term]:
    """The sizes and colours asked for that the title leaves out, or gives beside others: "Nova SSD 1TB/2TB"."""
    options = filter(_is_option, query.terms)
    return [term for term in options if find_in(listing.title, term).quality < EXACT or _has_rival(listing.title, term)]


def _is_option(term: Term) -> bool:
    is_size = term.text in LEXICON.sizes or (term.is_number and float(term.key) < SMALL_NUMBER)
    return is_size or term.type in (TermType.SIZE, TermType.TRAIT)


def _has_rival(title: Title, term: Term) -> bool:
    if wanted := term.quantity:
        alike = [size for size in title.sizes if size.quantity.dimension == wanted.dimension]
        return any(not size.quantity.equals(wanted) for size in alike)
    if term.type is TermType.TRAIT and term.sense:
        return len(title.variant.get(term.sense.role, ())) > 1
    return not term.is_number and len(LEXICON.sizes.intersection(title.pieces)) > 1


def may_hide_the_variant(query: Query, offer: Offer) -> bool:
    """Whether the listing is the product, but for something that only its page can tell."""
    if offer.checked or (offer.variant and not offer.price_from):
        return False
    listing = Listing(offer)
    options = open_options(query, listing)
    is_only_shorter = set(listing.title.pieces) < set(query.title.pieces) and len(listing.title.pieces) > 1
    if not (options or offer.price_from or is_only_shorter):
        return False
    found = difference(query.title, listing.title, query.ignored | _OF_VARIANTS if offer.price_from else query.ignored)
    if found and found.certainty >= Certainty.LIKELY:
        return False
    others = [term for term in query.terms if term not in options]
    lacking = [term for term in others if listing.find(term).quality < ELSEWHERE]
    may_lack = len(others) // 2 if offer.price_from else sum(term.is_number for term in options)  # as in "4 person"
    return query.is_number or is_only_shorter or len(lacking) <= may_lack
