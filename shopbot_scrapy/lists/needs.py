"""What a line of a shopping list needs, given what the shops sell: which packs serve, and how far each one goes."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.lists.files.lines import is_plural, portions
from shopbot_scrapy.matching.parsing.content import Content
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.parsing.titles import parse_title, title_of_offer
from shopbot_scrapy.matching.text import any_of, fold, words_of
from shopbot_scrapy.vocabulary import words

MOST_PACKS = 200
"""Of one kind, to cover an amount."""
LARGEST_BARE_COUNT = 48
"""A larger number before a name is as likely a part of the name."""
_ROUNDING = Fraction(101, 100)  # 2 pints are sold as 1.13 l
_SMALLEST_CRATE = 6


class Pack(NamedTuple):
    offer: Offer
    quantity: int = 1
    share: Fraction = Fraction(1)
    """Of the line, that `quantity` of the offer cover."""

    @property
    def cost(self) -> Decimal:
        return (self.offer.price or Decimal(0)) * self.quantity


class Need(NamedTuple):
    reading: str
    """For a person to check."""
    packs: list[Pack]
    doubt: str | None = None
    is_measured: bool = False
    """Packs of any size add up to it."""


def need_of(line: Product, offers: Sequence[Offer]) -> Need:
    """`offers` are all the thing that the line names."""
    if line.doubt:
        return Need(line.label, [], line.doubt)
    if line.amount and line.unit == "item":
        size = int(line.amount)
        packs = [Pack(offer, line.quantity) for offer in offers if _pieces(line, offer) == size]
        reading = f"{line.quantity} × {line.name}, pack of {size}"
        return Need(reading, packs) if packs else _by_pieces(line, line.quantity * size, offers)
    if line.amount:
        return _by_amount(line, Content(line.amount, line.unit or "kg"), offers)
    if bearers := [offer for offer in offers if _has_the_number_in_its_name(line, offer)]:
        return Need(f"1 × {line.typed}", list(map(Pack, bearers)))
    if line.count_of == "packs" and _names_a_crate(line.typed or "") and not _names_a_crate(line.name):
        return _by_crates(line, offers)
    multipacks = [pieces for offer in offers if (pieces := _pieces(line, offer) or 0) > 1]
    if multipacks and (
        line.count_of in ("pieces", "containers") or (line.count_of == "either" and min(multipacks) <= line.quantity)
    ):
        return _by_pieces(line, line.quantity, offers)
    if line.count_of == "pieces" and not any(_is_countable(line, offer) for offer in offers):
        return _by_pieces(line, line.quantity, offers)
    if line.quantity > LARGEST_BARE_COUNT and (line.typed or "").startswith(f"{line.quantity} {line.name}"):
        return Need(line.label, [], f"is {line.quantity} a count? If so, write “{line.quantity} x {line.name}”")
    usable = [offer for offer in offers if line.count_of != "pieces" or _is_countable(line, offer)]
    return Need(f"{line.quantity} × {line.label}", [Pack(offer, line.quantity) for offer in usable])


def _by_amount(line: Product, wanted: Content, offers: Sequence[Offer]) -> Need:
    shares = {
        id(offer): Fraction(content.quantity) / Fraction(wanted.quantity) * _ROUNDING
        for offer in offers
        if (content := title_of_offer(offer).content) and content.unit == wanted.unit
    }
    packs = [Pack(offer, 1, shares[id(offer)]) for offer in offers if shares.get(id(offer), 0) * MOST_PACKS >= 1]
    # After a name, an amount is the size of the pack that is meant, if there is such a pack.
    if (line.typed or "").startswith(line.name) and (exact := [one for one in packs if 1 <= one.share <= _ROUNDING**3]):
        return Need(f"1 × {line.name}, {wanted}", exact)
    doubt = f"no pack of it states its content in {wanted.unit}" if offers and not packs else None
    return Need(f"{wanted} of {line.name}", packs, doubt, is_measured=True)


def _by_crates(line: Product, offers: Sequence[Offer]) -> Need:
    crates = [offer for offer in offers if _names_a_crate(offer.title)] or [
        offer for offer in offers if (_pieces(line, offer) or 0) >= _SMALLEST_CRATE
    ]
    doubt = "no shop has it by the crate; give a number of bottles or cans" if offers and not crates else None
    return Need(f"{line.quantity} × {line.name}, by the crate", [Pack(one, line.quantity) for one in crates], doubt)


def _names_a_crate(text: str) -> bool:
    return not {fold(word).split()[0] for word in words("lists.crates")}.isdisjoint(words_of(fold(text)))


def _by_pieces(line: Product, wanted: int, offers: Sequence[Offer]) -> Need:
    countable = (offer for offer in offers if _is_countable(line, offer))
    packs = [Pack(offer, 1, Fraction(_pieces(line, offer) or 1, wanted)) for offer in countable]
    advice = f"give a weight, or write “{line.quantity} packs of {line.name}”"
    doubt = f"its packs do not say how many they hold; {advice}" if offers and not packs else None
    return Need(f"{wanted} {line.name} in all", packs, doubt, is_measured=True)


def _pieces(line: Product, offer: Offer) -> int | None:
    """How many of what the line counts the pack has: "8 x 150 sheets" are 1,200 sheets, or 8 rolls."""
    title, counts = title_of_offer(offer), counts_in(offer)
    pieces = title.content.pieces if title.content else None
    if portion := _portion(line, offer):
        is_of_portions = portion in map(portions().get, title.pieces) and not re.search(r"\d ?x ?\d", title.text)
        return counts.get(portion) or (pieces if is_of_portions and not counts.keys() - {""} else None)
    return counts.get("") if counts.keys() - {""} else pieces or counts.get("")


def counts_in(offer: Offer) -> dict[str, int]:
    """The slices, sheets and other portions that its title counts, and under "" the whole pieces."""
    counts = {}
    for times, number, word in _count().findall(title_of_offer(offer).text):
        counts[portions().get(word, "")] = int(times or 1) * int(number)
        if times and word in portions():
            counts[""] = int(times)
    return counts


@cache
def _count() -> re.Pattern[str]:
    counted = any_of([*portions(), *map(fold, words("lists.pieces"))])
    return re.compile(rf"(?<![\w.,])(?:([1-9]\d?) ?x ?)?([1-9]\d{{0,3}}) ?({counted})\b")


def _portion(line: Product, offer: Offer) -> str | None:
    """That the line counts. A fitted sheet is no portion of anything."""
    head = title_of_offer(offer).head
    if line.count_of != "pieces" or not (head and head.has(Flag.BULK)):
        return None
    return next(filter(None, map(portions().get, words_of(fold(line.typed or "")))), None)


def _is_countable(line: Product, offer: Offer) -> bool:
    """ "Pizza 300 g" is one pizza, but "Carrots 1 kg" is no one carrot, and nor is "Carrot 1 kg"."""
    title = title_of_offer(offer)
    if _pieces(line, offer) or line.count_of == "containers":
        return True
    if _portion(line, offer) or counts_in(offer):
        return False
    if not (title.content and title.head) or title.unit == "l":
        return True
    return not (title.head.has(Flag.SOLID) or is_plural(title.head, title.language))


def _has_the_number_in_its_name(line: Product, offer: Offer) -> bool:
    """As "7 Up" and "Poco X3" have, and "12 Eggs" has not."""
    if line.quantity == 1 or not line.typed:
        return False
    title, typed = title_of_offer(offer), parse_title(line.typed)
    is_content = title.content and title.content.pieces == line.quantity
    stands_whole = any(not (one.head or one.tail) for one in title.occurrences(typed.squeezed))
    return stands_whole and not is_content


def amount_in(packs: Sequence[tuple[Offer, int]], line: Product) -> Content:
    """What so many of each offer come to, in the line's own measure."""
    if line.amount and line.unit != "item":
        total = sum(((title_of_offer(offer).quantity or Decimal(0)) * count for offer, count in packs), Decimal(0))
        return Content(total, line.unit or "kg")
    return Content(Decimal(sum((_pieces(line, offer) or 1) * count for offer, count in packs)), "item")
