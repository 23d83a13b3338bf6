"""The probability that a wrapper reads its shop right, from how the induction went and how it reads the samples."""

from collections.abc import Sequence
from math import exp
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Column, Record, some_of
from shopbot_scrapy.induction.lists import CandidateList
from shopbot_scrapy.induction.pricing import Pricing
from shopbot_scrapy.induction.scoring import Clues, mean_clues
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, overlap, shows_title, words_in
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.reading.terms.prices import ShownAmount

_CHECKED_RECORDS = 16
_OTHER_TITLE = 0.6
_TITLE_SHARPNESS = 4
_FULL_TITLE = 12
_ODD_PLACES = ("in_frame", "in_side_list", "hidden", "under_subheading")
_OTHER_NAMES = ("like_a_label", "like_the_address", "declared")


class Evidence(NamedTuple):
    """What the induction weighed."""

    lists: Sequence[CandidateList]
    records: Sequence[Record]
    titles: Sequence[Column]
    pricing: Pricing | None
    """None in a domain without prices."""


def confidence_clues(wrapper: Wrapper, evidence: Evidence) -> Clues | None:
    """None if the wrapper reads nothing."""
    checked = some_of(evidence.records, _CHECKED_RECORDS)
    offers = {record: offer for record in checked if (offer := wrapper.read(record.element, record.page.base_url))}
    if not offers:
        return None
    best, titles = evidence.lists[0], evidence.titles
    on_topic = [record.page.query_share(offer.text) > 0 for record, offer in offers.items() if record.page.query_words]
    witnessed = _witness_clues(offers, priced=bool(wrapper.price))
    return {
        "bias": 1,
        "unread": 1 - len(offers) / len(checked),
        "few_records": 1 / len(offers),
        "close_list": next((exp(other.score - best.score) for other in evidence.lists if not other.overlaps(best)), 0),
        "odd_place": max(best.clues.get(clue, 0) for clue in _ODD_PLACES),
        "close_title": _closeness(titles),
        "title_confirmed": max(titles[0].clues.get(clue, 0) for clue in _OTHER_NAMES),
        "short_titles": fmean(len(offer.title) < _FULL_TITLE for offer in offers.values()),
        "off_topic": 1 - fmean(on_topic or [1]),
        "no_link": fmean(offer.url is None for offer in offers.values()),
        "declared": best.clues["declared"],
        **(_price_clues(offers, evidence.pricing, witnessed["witnesses_agree"]) if evidence.pricing else {}),
        **witnessed,
    }


def _closeness(columns: Sequence[Column]) -> float:
    """Near 1 when a column with other texts scored almost as well as the best."""
    best = {cell.record: words_in(cell.value) for cell in columns[0].cells}
    for column in columns[1:]:
        likeness = [overlap(best[cell.record], words_in(cell.value)) for cell in column.cells if cell.record in best]
        if likeness and fmean(likeness) < _OTHER_TITLE:
            return exp(_TITLE_SHARPNESS * (column.score - columns[0].score))
    return 0


def _price_clues(offers: dict[Record, Offer], pricing: Pricing, confirmed: float) -> Clues:
    """Rival amounts raise doubt only as far as product pages have not `confirmed` the choice among them."""
    priced = [_rival_clues(offer, pricing.shown.get(record, [])) for record, offer in offers.items() if offer.price]
    return {
        **{clue: share * (1 - confirmed) for clue, share in mean_clues(priced).items()},
        "no_price": (1 - len(priced) / len(offers)) ** 2,
        "declared_price": fmean(offer.price in record.declared_prices for record, offer in offers.items()),
    }


def _rival_clues(offer: Offer, shown: list[ShownAmount]) -> Clues:
    """The card's other amounts that could be the price."""
    price = offer.price or 0
    others = [amount for amount in shown if amount.may_be_price and not amount.is_doubtful and amount.value != price]
    higher = [amount for amount in others if amount.value > price and "hidden" not in amount.cues]
    return {
        "unmarked_higher": any("former" not in amount.cues for amount in higher),
        "former_not_struck": bool(higher) and all("former" in amount.cues for amount in higher),
        "unexplained_lower": any(amount.value < price and "other" not in amount.cues for amount in others),
    }


def _witness_clues(offers: dict[Record, Offer], *, priced: bool) -> Clues:
    verdicts = [_agrees(offer, record.witness, priced) for record, offer in offers.items() if record.witness]
    count, against = max(len(verdicts), LEAST_WITNESSES), verdicts.count(False)
    return {
        "witnesses_agree": verdicts.count(True) / count,
        "witnesses_disagree": against / count * (1 if against >= LEAST_WITNESSES else 1 / 2),
    }


def _agrees(offer: Offer, witness: Offer, priced: bool) -> bool:
    is_same_thing = shows_title(offer.title, witness) or words_in(offer.title) <= words_in(witness.title)
    if not priced or offer.price is None or witness.price is None:
        return is_same_thing
    highest = offer.max_price or (max(offer.price, witness.price) if offer.price_from else None)
    return is_same_thing and witness.confirms_price(offer.price, highest)
