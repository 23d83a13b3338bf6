"""Tells "no results" from a description that no longer fits, with a remembered query that should succeed."""

from lxml import etree
from scrapy.http import HtmlResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.page import strings_at, tree_of
from shopbot_scrapy.reading.walls import refuse_wall
from shopbot_scrapy.searching.way import Question, Reader, ResultPage, Way
from shopbot_scrapy.shopping.asking import count_mentioning, identity, read_offers

_USUAL_SHARE = 0.34
_SHOWN = etree.XPath("//body//text()[not(parent::script)] | //input[not(@type='hidden')]/@value")


async def check_fit(
    visit: Visit, way: Way, read: Reader, known_queries: tuple[str, ...], page: ResultPage, words: str, priced: bool
) -> None:
    """Raise MisfitError if the first result page cannot be trusted, and ShopError if it is a wall."""
    if _is_sound(page.offers, words, priced, least_share=_USUAL_SHARE):
        return
    if not page.offers:
        refuse_wall(page.response)
        if _says_nothing_was_found(read, page, words):
            return
    others = [known for known in known_queries if known != words.casefold() or not page.offers]
    for known in others:
        response = await way.ask(visit, Question(known))
        offers = read_offers(read, response, known)
        # A shop that no longer hears the words lists the same products whatever is asked.
        is_deaf = list(map(identity, offers)) == list(map(identity, page.offers))
        if _is_sound(offers, known, priced) and not (is_deaf and len(offers) > 1):
            return
        refuse_wall(response)
    if others:
        raise MisfitError(f"{others[0]!r} used to find offers there, and no longer does")


def _is_sound(offers: list[Offer], words: str, priced: bool, least_share: float = 0) -> bool:
    """Whether there are prices, and more than that share of the offers mention the words."""
    has_prices = not priced or any(offer.price is not None for offer in offers)
    return has_prices and count_mentioning(offers, words) > least_share * len(offers)


def _says_nothing_was_found(read: Reader, page: ResultPage, words: str) -> bool:
    """It must repeat the words as well: a search whose field was renamed finds nothing too."""
    response = page.response
    if not isinstance(response, HtmlResponse) or not read.is_failure_page(response):
        return False
    return words.casefold() in " ".join(strings_at(_SHOWN, tree_of(response))).casefold()
