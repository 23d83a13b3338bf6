"""Makes an offer safe to show, and stamps it with the time."""

from datetime import UTC, datetime

from shopbot_scrapy.items import Offer
from shopbot_scrapy.text import one_line

_TEXTS = ("title", "variant", "text", "sku", "brand", "url", "image")
_LINKS = ("url", "image")


def normalise(offer: Offer) -> None:
    for name in _TEXTS:
        if (text := getattr(offer, name)) and not text.isprintable():
            setattr(offer, name, one_line(text))
    for name in _LINKS:
        if (link := getattr(offer, name)) and not link.lower().startswith(("http://", "https://")):
            setattr(offer, name, None)
    offer.attributes = {name: one_line(value) for name, value in offer.attributes.items()}
    offer.specs = {one_line(name): one_line(value) for name, value in offer.specs.items()}
    offer.seen_at = offer.seen_at or datetime.now(UTC).isoformat(timespec="seconds")
