"""Learns the words by which a shop says that it found nothing."""

import re
from collections.abc import Sequence

from shopbot_scrapy.induction.hints import ABOUT_SEARCH, NOTHING_FOUND
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.reading.pages.page import squeeze
from shopbot_scrapy.reading.results.record import shows_text
from shopbot_scrapy.reading.terms.money import find_amounts

_SHORTEST = 5
_SHORTEST_UNFAMILIAR = 15
_LONGEST = 80
_MOST_TRIED = 20
_PUNCTUATION = " \"'“”„«»‘’「」:.,!()"
_LINE = re.compile(r".+")


def learn_failure_text(pages: Sequence[Outline], failures: Sequence[Outline]) -> str | None:
    """Words that every failure page shows and no result page does; None when there are none."""
    if not failures:
        return None
    texts = {page: squeeze(page.layout.text) for page in (*pages, *failures)}
    shared = [message for message in _messages(failures[0]) if all(message in texts[page] for page in failures)]

    # A test query may have found nothing too. Its page then repeats the failure page's every word.
    hits = [page for page in pages if not all(message in texts[page] for message in shared)]
    if not any(NOTHING_FOUND.search(message) and message not in texts[page] for message in shared for page in hits):
        hits = list(pages)

    fresh = [
        message
        for message in shared
        if (len(message) >= _SHORTEST_UNFAMILIAR or NOTHING_FOUND.search(message))
        and not any(message in texts[page] and shows_text(page.root, message) for page in hits)
    ]
    fresh.sort(key=lambda message: (not NOTHING_FOUND.search(message), not ABOUT_SEARCH.search(message)))
    return next((text for text in fresh[:_MOST_TRIED] if all(shows_text(page.root, text) for page in failures)), None)


def _messages(page: Outline) -> list[str]:
    """The page's own lines, less the query; those that quote the query come first. Links and prices are left out."""
    query = re.compile(re.escape(page.query or "\0"), re.IGNORECASE)
    quoting: list[str] = []
    others: list[str] = []
    for line in _LINE.finditer(page.layout.text):
        owner = page.layout.owners[max(0, page.layout.piece_at(line.start()))]
        if any(holder.tag in ("a", "button", "label") for holder in (owner, *owner.iterancestors())):
            continue
        parts = [part.strip(_PUNCTUATION)[:_LONGEST].strip() for part in query.split(squeeze(line[0]))]
        messages = [part for part in parts if len(part) >= _SHORTEST and part.isprintable() and not find_amounts(part)]
        (quoting if len(parts) > 1 else others).extend(messages)
    return list(dict.fromkeys(quoting + others))
