"""What a person may set for a learned shop: its delivery terms and its name."""

import re
from decimal import Decimal

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries, save_delivery
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.undo import forget_shop, removed_shops

UNSET = "unset"
LONGEST_NAME = 60
_NAME = re.compile(r"\w[\w .&'+-]*(?<![ .])")
_AMOUNT = re.compile(r"[0-9]{1,12}(?:[.,][0-9]{1,2})?")


def set_shop(
    learned: LearnedShops,
    shop: str,
    *,
    name: str | None = None,
    shipping: str | None = None,
    free_from: str | None = None,
) -> str:
    """Takes the values as they were typed, and returns the shop's name. What is None stays as it is."""
    known = load_deliveries(learned.folder).get(learned.require(shop), Delivery())
    delivery = Delivery(_amount("shipping", shipping, known.shipping), _amount("free-from", free_from, known.free_from))
    name = shop if name is None else name.strip()
    if name != shop:
        _check_name(learned, shop, name)
        if name in removed_shops(learned):  # which could not come back under a name that is taken
            forget_shop(learned, name)
        learned.rename(shop, name)
    if delivery != known:
        save_delivery(learned.folder, name, delivery)
    return name


def _amount(label: str, typed: str | None, known: Decimal | None) -> Decimal | None:
    """Three digits after a mark are refused: 1,200 and 1.200 mean different amounts to different people."""
    if typed is None:
        return known
    if typed.strip() == UNSET:
        return None
    if not _AMOUNT.fullmatch(typed.strip()):
        raise WrongCallError(f"{label} must be a plain amount such as 6 or 4.90, or `{UNSET}`, not {typed!r}")
    return Decimal(typed.replace(",", "."))


def _check_name(learned: LearnedShops, shop: str, name: str) -> None:
    """A name is a file's too, on systems that may ignore case, and stands in lists such as `shops=a,b` or `all`."""
    if not _NAME.fullmatch(name) or len(name) > LONGEST_NAME or name == "all":
        raise WrongCallError(
            f"a shop cannot be named {name!r}; use up to {LONGEST_NAME} letters, digits, spaces and . & ' + - _"
        )
    if any(other != shop and other.casefold() == name.casefold() for other in learned.names()):
        raise WrongCallError(f"another shop is named {name!r} already")
