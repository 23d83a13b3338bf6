"""The obvious requests behind a search box that is no plain form, worth a try before a browser is started."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from urllib.parse import parse_qsl, quote, urljoin, urlsplit

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import absolute_url, base_url_of
from shopbot_scrapy.ways.detection import SearchBox
from shopbot_scrapy.ways.links import is_safe_link, safe_links, speaks_of
from shopbot_scrapy.ways.site import Site
from shopbot_scrapy.ways.template import SLOT, UrlTemplate

MAX_GUESSES = 3
_USUAL_NAMES = ("q", "s", "query", "search", "keyword", "keywords", "term")
# location = '/find/' + encodeURIComponent(box.value), or the same as a template literal
_SCRIPTED_ADDRESS = re.compile(
    r"""location(?:\.href|\.assign|\.replace)?\s*[=(]\s*['"`]([^'"`\s$]{1,200}[=/])(?:['"]\s*\+|\$\{)"""
)


def guessed_templates(response: TextResponse, box: SearchBox) -> list[UrlTemplate]:
    base_url, site = base_url_of(response), Site(response.url)
    references = chain(_scripted(response), _linked(response, box), _customary(response, box))
    urls = (absolute_url(base_url, reference) for reference in references)
    usable = dict.fromkeys(url for url in urls if url and is_safe_link(url) and site.is_related_to(url))
    return [UrlTemplate(url=url) for url in islice(usable, MAX_GUESSES)]


def _scripted(response: TextResponse) -> Iterator[str]:
    return (
        start + SLOT
        for start in _SCRIPTED_ADDRESS.findall(response.text)
        if speaks_of("search", start) or "q=" in start
    )


def _linked(response: TextResponse, box: SearchBox) -> Iterator[str]:
    """Links to a search page, with or without someone else's words in them."""
    for link in safe_links(response):
        parts = urlsplit(link.url)
        if speaks_of("search", f"{parts.path} {parts.query}"):
            pairs = dict(parse_qsl(parts.query))
            name = next((name for name in (box.query_field, *_USUAL_NAMES) if name in pairs), box.query_field or "q")
            kept = "".join(f"{quote(key)}={quote(value)}&" for key, value in pairs.items() if key != name)
            yield f"{link.url.partition('?')[0]}?{kept}{quote(name)}={SLOT}"
            return


def _customary(response: TextResponse, box: SearchBox) -> Iterator[str]:
    form = next(box.field.iterancestors("form"), None)
    action = None if form is None else absolute_url(base_url_of(response), form.get("action", ""))
    for name in filter(None, (box.query_field, "q")):
        yield f"{(action or urljoin(response.url, 'search')).partition('?')[0]}?{quote(name)}={SLOT}"
