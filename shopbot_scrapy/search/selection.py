"""Which learned shops take part in a search."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.shops.choice import choose_shops, vocabulary_of
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.descriptions import VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.rates import own_currency
from shopbot_scrapy.storage.vocabularies import Vocabulary, load_vocabularies, save_vocabularies


@dataclass(eq=False)
class Shop:
    name: str
    description: VendorDescription
    """A repair replaces it, for the rest of the run."""
    is_priced: bool
    """Whether its trade has prices."""
    delivery: Delivery


class ShopSelection:
    def __init__(self, learned: LearnedShops, wanted: str) -> None:
        """`wanted` is names apart by commas, or "all", or empty to leave the choice to ShopBot."""
        self._folder = learned.folder
        self._may_choose = not wanted
        self._vocabularies: dict[str, Vocabulary] | None = None
        named = [] if wanted == "all" else list(filter(None, map(str.strip, wanted.split(","))))
        self._by_name = bool(named)
        self.names = list(dict.fromkeys(map(learned.require, named))) or learned.names()
        self.shops: dict[str, Shop] = {}
        self.damaged: dict[str, str] = {}
        deliveries: dict[str, Delivery] = {}
        with suppress(StorageError):  # the search reports a database that cannot be used
            deliveries = load_deliveries(learned.folder) if self.names else {}

        @cache
        def is_priced(domain: str) -> bool:
            with suppress(WrongCallError):  # a person's own domain, whose file has gone
                return learned.domain(domain).priced
            return True

        for name in self.names:
            try:
                known = learned.load(name)
            except StorageError as error:
                self.damaged[name] = str(error)
            else:
                self.shops[name] = Shop(name, known, is_priced(known.domain), deliveries.get(name, Delivery()))

    @property
    def domains(self) -> set[str]:
        return {shop.description.domain for shop in self.shops.values()}

    def require_some(self) -> None:
        if not self.names:
            raise StorageError(f"no shop has been learned in {self._folder}; start with `shopbot learn URL`")

    def blank_reports(self) -> dict[str, ShopReport]:
        homes = {name: shop.description.home for name, shop in self.shops.items()}
        return {name: ShopReport(shop=name, home=homes.get(name)) for name in self.names}

    def usual_domain(self) -> str:
        """The one in which all these shops were learned, if there is one. Job boards count only if they are alone."""
        domains = {shop.description.domain for shop in self.shops.values() if shop.is_priced} or self.domains
        return next(iter(domains)) if len(domains) == 1 else "general"

    def usual_currency(self) -> str | None:
        """The person's own, or else the one that most of the shops showed when they were learned."""
        with suppress(StorageError):
            if own := own_currency(self._folder):
                return own
        shown = Counter(
            one.currency for shop in self.shops.values() for one in shop.description.samples if one.currency
        )
        return max(shown, key=shown.__getitem__, default=None)

    def left_out(self, criteria: SearchCriteria, ask_all_up_to: int) -> dict[str, str]:
        """The shops not to ask, each with the reason."""
        reasons = {
            name: f"it was learned in the domain {shop.description.domain!r}"
            for name, shop in self.shops.items()
            if shop.is_priced != criteria.domain.priced and (criteria.domain.priced or not self._by_name)
        }
        eligible = self.shops.keys() - reasons.keys()
        if self._may_choose and len(eligible) > ask_all_up_to:
            with suppress(StorageError):
                known = self._vocabularies = load_vocabularies(self._folder)
                chosen = choose_shops(criteria.words, {name: known.get(name, {}) for name in eligible}, ask_all_up_to)
                reasons |= dict.fromkeys(sorted(eligible - {*chosen}), "it is unlikely to sell this; shops=all asks it")
        return reasons

    def remember(self, offers: Iterable[Offer]) -> None:
        """Add the titles to their shops' vocabularies, once there are enough shops for those to matter."""
        if (known := self._vocabularies) is not None:
            titles = defaultdict(list)
            for offer in offers:
                titles[offer.shop].append(offer.title)
            save_vocabularies(self._folder, {shop: vocabulary_of(titles[shop], known.get(shop)) for shop in titles})
