"""ShopBot: a comparison-shopping agent that learns each shop from its home page."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from shopbot_scrapy.induction.learner import induce
    from shopbot_scrapy.items import Offer
    from shopbot_scrapy.matching.identity import same_product
    from shopbot_scrapy.matching.parsing.titles import parse_title
    from shopbot_scrapy.matching.relevance import judge_offers
    from shopbot_scrapy.reading.products.product import read_product
    from shopbot_scrapy.reading.results.pagination import find_next_page
    from shopbot_scrapy.reading.results.wrapper import Wrapper
    from shopbot_scrapy.shops.learned_shop import LearnedShop
    from shopbot_scrapy.ways.detection import find_search_forms

__all__ = [
    "LearnedShop",
    "Offer",
    "Wrapper",
    "find_next_page",
    "find_search_forms",
    "induce",
    "judge_offers",
    "parse_title",
    "read_product",
    "same_product",
]
__version__ = "0.1.0"

# Loaded on first use: Scrapy imports this package for its settings, and a search should not pay for the learner.
_HOMES = {
    "LearnedShop": "shops.learned_shop",
    "Offer": "items",
    "Wrapper": "reading.results.wrapper",
    "find_next_page": "reading.results.pagination",
    "find_search_forms": "ways.detection",
    "induce": "induction.learner",
    "judge_offers": "matching.relevance",
    "parse_title": "matching.parsing.titles",
    "read_product": "reading.products.product",
    "same_product": "matching.identity",
}

_parent = Path(__file__).resolve().parents[1]
CHECKOUT = _parent if (_parent / "scrapy.cfg").is_file() and (_parent / "spiders").is_dir() else None
if CHECKOUT:  # spiders/ and pipelines/ stand beside the package until it is installed
    __path__.append(str(CHECKOUT))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
