"""Whether a watched page still shows the product that it did."""

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.aspects import Certainty
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.parsing.titles import Title, parse_title
from shopbot_scrapy.shops.product_pages import ProductPage
from shopbot_scrapy.storage.watches import BestOffer
from shopbot_scrapy.text import one_line


def is_another_product(page: ProductPage, offer: Offer, known: BestOffer) -> bool:
    """A withdrawn product's address is often redirected to another's, or given to another size."""
    if known.variant and (offer.price_from or offer.variant != known.variant):
        return True
    codes = ((known.sku, offer.sku), (known.gtin, offer.gtin))
    if not page.variants and any(old and new and old != new for old, new in codes):
        return True
    if page.has_moved and offer.url != known.url:
        return not page.offer_for(Offer(title=known.title))
    titles = [parse_title(one_line(each.title)) for each in (offer, *page.variants)]
    return not any(_may_be_renamed(parse_title(known.title), title, offer) for title in titles)


def _may_be_renamed(old: Title, new: Title, offer: Offer) -> bool:
    """A sale may reword a title, but a page that says "gone" neither sells nor tells of stock."""
    if set(new.pieces) == set(old.pieces):
        return True
    differences = filter(None, (difference(old, new), difference(new, old)))
    is_alike = not set(new.pieces).isdisjoint(old.pieces) and all(d.certainty < Certainty.LIKELY for d in differences)
    return is_alike and (offer.availability != "unknown" or set(old.pieces) <= set(new.pieces))
