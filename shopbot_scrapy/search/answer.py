"""What a search gives, with what a person must be told beside it, in the same words on every surface."""

from dataclasses import dataclass
from functools import cached_property

from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.matching.specs.values import wished_values
from shopbot_scrapy.search.inquiry import Inquiry
from shopbot_scrapy.search.saving import Saving, saving_over
from shopbot_scrapy.text import counted, money

_MOST_NAMES = 3


@dataclass(frozen=True)
class Answer:
    inquiry: Inquiry
    ranked: list[Offer]
    """Best first, and then those that are set aside."""
    reports: dict[str, ShopReport]

    @cached_property
    def offers(self) -> list[Offer]:
        """Those to show."""
        return [offer for offer in self.ranked if self.inquiry.criteria.keep_all or not offer.set_aside]

    @property
    def succeeded(self) -> bool:
        return any(report.answered or report.partial for report in self.reports.values())

    @property
    def saving(self) -> Saving | None:
        """If the search started from a product's page, how that compares with the first row."""
        return saving_over(self.inquiry.pasted, self.ranked, self.inquiry.rates) if self.inquiry.pasted else None

    @property
    def reading(self) -> str | None:
        """How a query with requirements was understood."""
        criteria = self.inquiry.criteria
        if not (asked := criteria.requirements):
            return None
        limits = {"from": criteria.min_price, "up to": criteria.max_price}
        prices = [f"price {word} {money(limit, criteria.currency)}" for word, limit in limits.items() if limit]
        sentence = f"Read as: {'; '.join(map(str, [criteria.text, *asked.amounts, *asked.features, *prices]))}."
        if not asked.wish:
            return sentence
        if order := wished_values(asked.wish, [offer for offer in self.ranked if offer.match != "other"]):
            first = "lowest" if asked.wish.sign > 0 else "highest"
            return f"{sentence} For “{asked.wish.word}”, the offers are ordered by {order.measure}, {first} first."
        return f"{sentence} The offers give no measure for “{asked.wish.word}”, so it counts as a word."

    @property
    def caveats(self) -> list[str]:
        """How the answer as a whole falls short, a sentence each."""
        criteria, reports = self.inquiry.criteria, self.reports.values()
        shown = [offer for offer in self.ranked if not offer.set_aside]
        used = next((offer.total_currency for offer in shown if offer.total_currency), None)
        sentences, asked = [], "all that you asked" if criteria.requirements else repr(criteria.words)
        if shown and all(offer.match == "near" for offer in shown):
            sentences.append(f"No exact match for {asked}. These are the nearest.")
        elif cheaper := sum(bool(one.unknown and one.total and one.total < (shown[0].total or 0)) for one in shown):
            sentences.append(f"Cheaper, but not known to meet your query: {counted(cheaper, 'offer')} further down.")
        if criteria.currency and used and criteria.currency != used:
            sentences.append(f"There is no exchange rate for {criteria.currency}, so totals are compared in {used}.")
        if partial := [report.shop for report in reports if report.partial]:
            sentences.append(f"This answer is partial: results are missing from {_named(partial)}.")
        if failed := [one.shop for one in reports if one.outcome not in (None, "skipped") and not one.answered]:
            sentences.append(f"No answer came from {_named(failed)}.")
        left_out = "Your sites in the category {0} were not asked; `--domain {0}` asks them."
        return [*sentences, *map(left_out.format, self.other_domains)]

    @property
    def other_domains(self) -> list[str]:
        """Those of the sites that were left out, such as job boards, if the others have no exact offer."""
        if any(offer.match == "exact" for offer in self.ranked) or self.inquiry.pasted:
            return []
        shops, priced = self.inquiry.selection.shops.values(), self.inquiry.criteria.domain.priced
        return sorted({shop.description.domain for shop in shops if priced and not shop.is_priced})


def doubts_about(offer: Offer) -> list[str]:
    """Why the offer may not be the thing asked for, or not at that price."""
    doubts = [
        offer.set_aside and f"set aside: {offer.set_aside}",
        offer.match == "near" and not offer.set_aside and f"near: {offer.match_reason}",
        offer.unsure and not offer.checked and "unsure: this shop may be misread",
        offer.suspect,
    ]
    return [doubt for doubt in doubts if doubt]


def _named(shops: list[str]) -> str:
    return ", ".join(shops) if len(shops) <= _MOST_NAMES else counted(len(shops), "shop")
