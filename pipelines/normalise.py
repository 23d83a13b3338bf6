"""Makes an offer safe to show, and stamps it with the time."""

from datetime import UTC, datetime
from typing import Any

from itemadapter import ItemAdapter

from shopbot_scrapy.items import Offer
from shopbot_scrapy.text import one_line

_TEXTS = ("title", "text", "sku", "brand", "url", "image")
_LINKS = ("url", "image")


class NormalisePipeline:
    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Offer):
            return item
        offer = ItemAdapter(item)
        for name in _TEXTS:
            if (text := offer[name]) and not text.isprintable():
                offer[name] = one_line(text)
        for name in _LINKS:
            if (link := offer[name]) and not link.lower().startswith(("http://", "https://")):
                offer[name] = None
        item.attributes = {name: one_line(value) for name, value in item.attributes.items()}
        item.seen_at = item.seen_at or datetime.now(UTC).isoformat(timespec="seconds")
        return item
