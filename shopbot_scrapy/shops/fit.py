"""Tells "no results" from a passing fault, and from a description that no longer fits."""

from contextlib import suppress

from lxml import etree
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import MisfitError, ShopError, UnreadablePageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.pages.json_data import NotJsonError, is_json
from shopbot_scrapy.reading.pages.page import plain_words, strings_at, text_of, tree_of
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.shops.result_pages import count_mentioning, identity, read_offers
from shopbot_scrapy.vocabulary import markup_pattern
from shopbot_scrapy.ways.probes import NONSENSE
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Question, Reader, ResultPage, Way

_USUAL_SHARE = 0.34
_ALIKE = 0.5
_SHOWN = etree.XPath("//body//text()[not(parent::script)] | //input[not(@type='hidden')]/@value")


async def check_fit(
    visit: Visit, way: Way, read: Reader, known_queries: tuple[str, ...], page: ResultPage, words: str, priced: bool
) -> None:
    """Raise MisfitError if the first result page cannot be trusted, and ShopError if it is a wall."""
    if _is_sound(page.offers, words, priced, least_share=_USUAL_SHARE):
        return
    if not page.offers:
        refuse_wall(page.response)
        if _says_nothing_was_found(read, page.response, words):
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


def is_surely_empty(read: Reader, page: ResultPage, words: str) -> bool:
    """Whether a first page without offers can be told from a fault by itself."""
    response = page.response
    with suppress(UnreadablePageError):
        if read.is_failure_page(response):
            return True
    if page.is_cut or response.status in EMPTY_STATUSES or is_json(response):
        return False
    return repeats_the_words(response, words) and not shows_an_error(response)


async def check_empty(visit: Visit, way: Way, page: ResultPage, words: str) -> None:
    """Raise ShopError unless the page is like the shop's answer to nonsense."""
    response = page.response
    if not page.is_cut and (is_json(response) or not shows_an_error(response)):
        failure = await way.ask(visit, Question(NONSENSE[0]))
        ours, theirs = _wording(response) - _wording_of(words), _wording(failure) - {NONSENSE[0], *_wording_of(words)}
        if failure.status == response.status and len(ours & theirs) >= _ALIKE * len(ours | theirs):
            return
    what = f"HTTP {response.status}" if response.status in EMPTY_STATUSES else "a page that could not be read"
    raise ShopError("broken", f"it answered {words!r} with {what}")


def shows_an_error(page: TextResponse) -> bool:
    return bool(markup_pattern("requests.program_error").search(plain_words(text_of(tree_of(page)))))


def _wording(response: TextResponse) -> set[str]:
    return _wording_of(response.text if is_json(response) else text_of(tree_of(response)))


def _wording_of(text: str) -> set[str]:
    return set(filter(str.isalpha, plain_words(text).split()))


def repeats_the_words(page: TextResponse, words: str) -> bool:
    return words.casefold() in " ".join(strings_at(_SHOWN, tree_of(page))).casefold()


def _says_nothing_was_found(read: Reader, response: TextResponse, words: str) -> bool:
    """It must repeat the words as well: a search whose field was renamed finds nothing too."""
    if not isinstance(response, HtmlResponse) or is_json(response):
        return False
    with suppress(NotJsonError):
        return read.is_failure_page(response) and repeats_the_words(response, words)
    return False
