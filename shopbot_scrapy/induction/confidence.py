"""The probability that a wrapper reads its shop right, from how the induction went and how it reads the samples."""

from collections.abc import Sequence
from math import exp
from statistics import fmean
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Column, Record, some_of
from shopbot_scrapy.induction.lists import CandidateList
from shopbot_scrapy.induction.pricing import Pricing
from shopbot_scrapy.induction.scoring import Clues
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, bears_out, overlap, shows_title, words_in
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.prices import ShownAmount
from shopbot_scrapy.reading.wrapper import Wrapper

_CHECKED_RECORDS = 16
_OTHER_TITLE = 0.6
_TITLE_SHARPNESS = 4
_FULL_TITLE = 12


class Evidence(NamedTuple):
    """What the induction weighed."""

    lists: Sequence[CandidateList]
    records: Sequence[Record]
    titles: Sequence[Column]
    pricing: Pricing | None
    """None in a domain without prices."""


def confidence_clues(wrapper: Wrapper, evidence: Evidence) -> Clues:
    checked = some_of(evidence.records, _CHECKED_RECORDS)
    offers = {record: offer for record in checked if (offer := wrapper.read(record.element, record.page.base_url))}
    if not offers:
        return {"bias": 1, "unread": 1}
    best = evidence.lists[0]
    on_topic = [record.page.query_share(offer.text) > 0 for record, offer in offers.items() if record.page.query_words]
    return {
        "bias": 1,
        "unread": 1 - len(offers) / len(checked),
        "few_records": 1 / len(offers),
        "close_list": next((exp(other.score - best.score) for other in evidence.lists if not other.overlaps(best)), 0),
        "close_title": _closeness(evidence.titles),
        "short_titles": fmean(len(offer.title) < _FULL_TITLE for offer in offers.values()),
        "off_topic": 1 - fmean(on_topic or [1]),
        "no_link": fmean(offer.url is None for offer in offers.values()),
        "declared": best.clues["declared"],
        **(_price_clues(offers, evidence.pricing) if evidence.pricing else {}),
        **_witness_clues(offers, priced=bool(wrapper.price)),
    }


def _closeness(columns: Sequence[Column]) -> float:
    """Near 1 when a column with other texts scored almost as well as the best."""
    best = {cell.record: words_in(cell.value) for cell in columns[0].cells}
    for column in columns[1:]:
        likeness = [overlap(best[cell.record], words_in(cell.value)) for cell in column.cells if cell.record in best]
        if likeness and fmean(likeness) < _OTHER_TITLE:
            return exp(_TITLE_SHARPNESS * (column.score - columns[0].score))
    return 0


def _price_clues(offers: dict[Record, Offer], pricing: Pricing) -> Clues:
    return {
        "no_price": fmean(offer.price is None for offer in offers.values()) ** 2,
        "rival_prices": fmean(_has_rival(offer, pricing.shown.get(record, [])) for record, offer in offers.items()),
    }


def _has_rival(offer: Offer, shown: list[ShownAmount]) -> bool:
    """Whether the card shows a lower amount that could be the price, or a higher one that nothing marks."""
    own = max((amount.weight for amount in shown if amount.value == offer.price), default=None)
    if offer.price is None or own is None:
        return offer.price is not None
    others = [amount for amount in shown if amount.may_be_price and amount.value != offer.price and not amount.unit]
    return any(amount.weight >= own or (amount.value < offer.price and not amount.is_doubtful) for amount in others)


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
    return is_same_thing and bears_out(witness, offer.price, highest)
