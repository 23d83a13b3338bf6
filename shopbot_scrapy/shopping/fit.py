"""Tells "no results" from a description that no longer fits, with a remembered query that should succeed."""

from scrapy.http import HtmlResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.walls import refuse_wall
from shopbot_scrapy.searching.probes import mentions
from shopbot_scrapy.searching.way import Question
from shopbot_scrapy.searching.ways import LiveWay
from shopbot_scrapy.shopping.asking import ResultPage, ask, identity, read_offers
from shopbot_scrapy.storage.descriptions import Reader


async def check_fit(
    visit: Visit, way: LiveWay, read: Reader, known_queries: tuple[str, ...], page: ResultPage, words: str, priced: bool
) -> None:
    """Raise MisfitError if the first result page cannot be trusted, and ShopError if it is a wall."""
    if _is_sound(page.offers, words, priced):
        return
    if not page.offers:
        refuse_wall(page.response)
        if _says_nothing_was_found(read, page, words):
            return
    for known in known_queries:
        response = await ask(visit, way, Question(known))
        offers = read_offers(read, response, known)
        # A shop that no longer hears the words lists the same products whatever is asked.
        is_deaf = bool(page.offers) and list(map(identity, offers)) == list(map(identity, page.offers))
        if _is_sound(offers, known, priced) and not (is_deaf and len(offers) > 1):
            return
        refuse_wall(response)
    if known_queries:
        raise MisfitError(f"{known_queries[0]!r} used to find offers there, and no longer does")


def _is_sound(offers: list[Offer], words: str, priced: bool) -> bool:
    has_prices = not priced or any(offer.price is not None for offer in offers)
    return has_prices and any(mentions(f"{offer.title} {offer.text}", words) for offer in offers)


def _says_nothing_was_found(read: Reader, page: ResultPage, words: str) -> bool:
    """It must repeat the words as well: a search whose field was renamed finds nothing too."""
    response = page.response
    if not isinstance(response, HtmlResponse) or not read.is_failure_page(response):
        return False
    echoes = response.xpath("//body//text()[not(parent::script)] | //input[not(@type='hidden')]/@value").getall()
    return words.casefold() in " ".join(echoes).casefold()
