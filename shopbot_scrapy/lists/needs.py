"""What a line of a shopping list needs, given what the shops sell: which packs serve, and how far each one goes."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.parsing.content import Content
from shopbot_scrapy.matching.parsing.titles import parse_title, title_of_offer

MOST_PACKS = 200
"""Of one kind, to cover an amount."""
LARGEST_BARE_COUNT = 48
"""A larger number before a name is as likely a part of the name."""
_ROUNDING = Fraction(101, 100)  # 2 pints are sold as 1.13 l
_FEW = 2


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
    if line.amount:
        return _by_amount(line, Content(line.amount, line.unit or "kg"), offers)
    if bearers := [offer for offer in offers if _has_the_number_in_its_name(line, offer)]:
        return Need(f"1 × {line.typed}", list(map(Pack, bearers)))
    multipacks = [pieces for offer in offers if (pieces := _pieces(offer) or 0) > 1]
    if multipacks and (
        line.count_of in ("pieces", "containers") or (line.count_of == "either" and min(multipacks) <= line.quantity)
    ):
        return _by_pieces(line, offers)
    if line.count_of == "pieces" and not any(_is_countable(line, offer) for offer in offers):
        return _by_pieces(line, offers)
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


def _by_pieces(line: Product, offers: Sequence[Offer]) -> Need:
    countable = (offer for offer in offers if _is_countable(line, offer))
    packs = [Pack(offer, 1, Fraction(_pieces(offer) or 1, line.quantity)) for offer in countable]
    advice = f"give a weight, or write “{line.quantity} packs of {line.name}”"
    doubt = f"its packs do not say how many they hold; {advice}" if offers and not packs else None
    return Need(f"{line.quantity} {line.name} in all", packs, doubt, is_measured=True)


def _pieces(offer: Offer) -> int | None:
    content = title_of_offer(offer).content
    return content.pieces if content else None


def _is_countable(line: Product, offer: Offer) -> bool:
    """ "Pizza 300 g" is one pizza, but "Carrots 1 kg" is no one carrot."""
    title = title_of_offer(offer)
    is_several = title.content and title.head and title.head.words[-1].endswith("s")
    return bool(_pieces(offer)) or not is_several or line.quantity <= _FEW or line.count_of == "containers"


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
    if line.amount:
        total = sum(((title_of_offer(offer).quantity or Decimal(0)) * count for offer, count in packs), Decimal(0))
        return Content(total, line.unit or "kg")
    return Content(Decimal(sum((_pieces(offer) or 1) * count for offer, count in packs)), "item")
