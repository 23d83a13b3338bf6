"""What a search is asked to do."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self

from shopbot_scrapy.arguments import number_argument
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import title_of
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.filters import apply_filters
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.money.rates import Rates
from shopbot_scrapy.search.selection import Shop, ShopSelection
from shopbot_scrapy.storage.rates import load_rates
from shopbot_scrapy.storage.store import Store

DEFAULT_PAGES, MAX_PAGES = 3, 100
DEFAULT_DEADLINE, MAX_DEADLINE = 30, 3600
DEFAULT_CHECKS, MAX_CHECKS = 3, 100
_OWN_ARGUMENTS = ("domain", "pages", "shops", "deadline", "check", "side_by_side")


@dataclass(frozen=True, kw_only=True)
class Inquiry:
    criteria: SearchCriteria
    selection: ShopSelection
    rates: Rates
    pages: int
    seconds: float
    checks: int
    side_by_side: int = 0
    """How many products' pages to read for their specifications, however far down the list they are."""
    by_domain: Mapping[str, SearchCriteria] = field(default_factory=dict)
    """Each shop is judged in the domain that it was learned in, unless the person named one."""
    pasted: Offer | None = None
    """The offer on a page that the person gave. Its product is then looked up, and not the query's words."""

    @classmethod
    def from_arguments(
        cls,
        store: Store,
        arguments: Mapping[str, str],
        selection: ShopSelection | None = None,
        usual_currency: str | None = None,
    ) -> Self:
        """Raises a ShopbotError for a wrong call. Searches of one run may share a `selection`, to load it once."""
        asked = {name: value for name, value in arguments.items() if name not in _OWN_ARGUMENTS}

        def criteria_in(domain: str) -> SearchCriteria:
            criteria = SearchCriteria.from_arguments(store.shops.domain(domain), asked)
            return replace(criteria, currency=criteria.currency or usual_currency)

        pages = int(number_argument(arguments, "pages", DEFAULT_PAGES, MAX_PAGES, whole=True))
        seconds = number_argument(arguments, "deadline", DEFAULT_DEADLINE, MAX_DEADLINE)
        checks = int(number_argument(arguments, "check", DEFAULT_CHECKS, MAX_CHECKS, whole=True, zero=True))
        selection = selection or ShopSelection(store.shops, arguments.get("shops", ""))
        criteria = criteria_in(arguments.get("domain") or selection.usual_domain())
        selection.require_some()
        by_domain = {}
        for domain in () if arguments.get("domain") else selection.domains - {criteria.domain.name}:
            with suppress(WrongCallError):  # a person's own domain, whose file has gone
                by_domain[domain] = criteria_in(domain)
        return cls(
            criteria=criteria,
            by_domain=by_domain,
            selection=selection,
            rates=load_rates(store.folder),
            pages=pages,
            seconds=seconds,
            side_by_side=int(number_argument(arguments, "side_by_side", 0, MAX_CHECKS, whole=True, zero=True)),
            checks=checks if criteria.domain.priced else 0,
        )

    def for_page(self, pasted: Offer) -> Self:
        currency = self.criteria.currency or pasted.currency
        criteria = replace(self.criteria, text=title_of(Product.of(pasted)), currency=currency)
        return replace(self, criteria=criteria, by_domain={}, pasted=pasted)

    def criteria_for(self, shop: Shop) -> SearchCriteria:
        return self.by_domain.get(shop.description.domain, self.criteria)

    def judge(self, criteria: SearchCriteria, offers: Sequence[Offer]) -> None:
        """Offers that were matched to a product come with their verdicts, which its words must not overturn."""
        (apply_filters if self.pasted else judge_list)(criteria, offers, self.rates)
