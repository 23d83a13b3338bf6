"""Which learned shops take part in a search."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from shopbot_scrapy.errors import StorageError, WrongCallError
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.shop_choice import Vocabulary, choose_shops, vocabulary_of
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.descriptions import LearnedShops, VendorDescription
from shopbot_scrapy.storage.vocabularies import load_vocabularies, save_vocabularies


class ShopSelection:
    def __init__(self, learned: LearnedShops, wanted: str) -> None:
        """`wanted` is names apart by commas, or "all", or empty to leave the choice to ShopBot."""
        self._learned = learned
        self._may_choose = not wanted
        self._vocabularies: dict[str, Vocabulary] | None = None
        self._priced: dict[str, bool] = {}
        named = [] if wanted == "all" else list(filter(None, map(str.strip, wanted.split(","))))
        self._by_name = bool(named)
        self.names = list(dict.fromkeys(map(learned.require, named))) or learned.names()
        self.descriptions: dict[str, VendorDescription] = {}
        self.damaged: dict[str, str] = {}
        for name in self.names:
            try:
                self.descriptions[name] = learned.load(name)
            except StorageError as error:
                self.damaged[name] = str(error)

    @cached_property
    def deliveries(self) -> dict[str, Delivery]:
        with suppress(StorageError):  # the search reports a database that cannot be used
            return load_deliveries(self._learned.folder)
        return {}

    def home_of(self, name: str) -> str | None:
        return self.descriptions[name].home if name in self.descriptions else None

    def usual_domain(self) -> str:
        """The one in which all these shops were learned, if there is one. Job boards count only if they are alone."""
        shops = [one for one in self.descriptions.values() if self.is_priced(one)] or self.descriptions.values()
        domains = {description.domain for description in shops}
        return next(iter(domains)) if len(domains) == 1 else "general"

    def is_priced(self, description: VendorDescription) -> bool:
        if description.domain not in self._priced:
            self._priced[description.domain] = True
            with suppress(WrongCallError):  # a person's own domain, whose file has gone
                self._priced[description.domain] = self._learned.domain(description.domain).priced
        return self._priced[description.domain]

    def left_out(self, criteria: SearchCriteria, ask_all_up_to: int) -> dict[str, str]:
        """The shops not to ask, each with the reason."""
        reasons = {
            name: f"it was learned in the domain {description.domain!r}"
            for name, description in self.descriptions.items()
            if self.is_priced(description) != criteria.domain.priced and (criteria.domain.priced or not self._by_name)
        }
        eligible = self.descriptions.keys() - reasons.keys()
        if self._may_choose and len(eligible) > ask_all_up_to:
            with suppress(StorageError):
                known = self._vocabularies = load_vocabularies(self._learned.folder)
                chosen = choose_shops(criteria.words, {name: known.get(name, {}) for name in eligible}, ask_all_up_to)
                reasons |= dict.fromkeys(sorted(eligible - {*chosen}), "it is unlikely to sell this; shops=all asks it")
        return reasons

    def remember(self, titles: Mapping[str, Iterable[str]]) -> None:
        """Add the shops' answers to their vocabularies, once there are enough shops for those to matter."""
        if (known := self._vocabularies) is not None:
            grown = {shop: vocabulary_of(texts, known.get(shop)) for shop, texts in titles.items()}
            save_vocabularies(self._learned.folder, grown)
