"""Learns the words by which a shop says that it found nothing."""

import re
from collections.abc import Sequence

from shopbot_scrapy.induction.hints import NOTHING_FOUND
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.reading.money import find_amounts
from shopbot_scrapy.reading.record import shows_text

_SHORTEST = 6
_LONGEST = 80
_MOST_TRIED = 20
_PUNCTUATION = " \"'“”„«»‘’「」:.,!()"


def learn_failure_text(pages: Sequence[Outline], failures: Sequence[Outline]) -> str | None:
    """Words that every failure page shows and no result page does; None when there are none."""
    if not failures:
        return None
    shared = [text for text in _messages(failures[0]) if all(text in page.layout.text for page in failures)]
    fresh = [
        text for text in shared if NOTHING_FOUND.search(text) or not any(text in page.layout.text for page in pages)
    ]
    fresh.sort(key=lambda text: (not NOTHING_FOUND.search(text), any(text in page.layout.text for page in pages)))
    shown = [text for text in fresh[:_MOST_TRIED] if all(shows_text(page.root, text) for page in failures)]
    sightings = {text: sum(shows_text(page.root, text) for page in pages) for text in shown}
    # A test query may have found nothing too, so plain words of failure may be on some of the samples.
    fitting = [
        text for text, seen in sightings.items() if not seen or (seen < len(pages) and NOTHING_FOUND.search(text))
    ]
    return min(fitting, key=lambda text: (not NOTHING_FOUND.search(text), sightings[text]), default=None)


def _messages(page: Outline) -> list[str]:
    """The page's own sentences, less the query; those that quote the query come first. Links are left out."""
    query = re.compile(re.escape(page.query or "\0"), re.IGNORECASE)
    quoting: list[str] = []
    others: list[str] = []
    for piece, owner in zip(page.layout.pieces, page.layout.owners, strict=True):
        if owner.tag in ("a", "button", "label") or next(owner.iterancestors("a"), None) is not None:
            continue
        parts = [part.strip(_PUNCTUATION)[:_LONGEST].strip() for part in query.split(piece)]
        texts = [text for text in parts if len(text) >= _SHORTEST and text.isprintable() and not find_amounts(text)]
        (quoting if len(parts) > 1 else others).extend(texts)
    return list(dict.fromkeys(quoting + others))
