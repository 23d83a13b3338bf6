"""A search as it was seen in a browser, and the plain requests that could stand in for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.ways.keys import Key, belongs_to_a_visitor, credentials_in, locate, scripts_of, with_key_slot
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.slots import WORDS, RequestTemplate
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.tokens import without_tokens

_BROWSERS_OWN_HEADER = re.compile(
    r"cookie|user-agent|connection|priority|pragma|cache-control|dnt|(sec|if|upgrade)-.*|.*trace.*|baggage|newrelic"
)


@dataclass(frozen=True)
class SearchCapture:
    words: str
    page: TextResponse
    """As it was drawn."""
    exchanges: tuple[TextResponse, ...]
    """The pages and data that the browser fetched for this search, each with its request."""
    sources: tuple[TextResponse, ...] = ()
    """All that the tab has fetched by GET, scripts included."""

    @property
    def address(self) -> UrlTemplate | None:
        return UrlTemplate.from_example(self.page.url, self.words)

    @property
    def was_sent(self) -> bool:
        return bool(self.address or any(self.searches()))

    @property
    def document(self) -> TextResponse | None:
        """The page as the shop sent it, before its scripts ran."""
        address = self.page.url.partition("#")[0]
        return next((answer for answer in reversed(self.exchanges) if answer.url == address), None)

    def searches(self) -> Iterator[tuple[RequestTemplate, TextResponse]]:
        """Each request that carried the words, and its answer."""
        for answer in self.exchanges:
            if (template := request_of(answer).with_words(self.words)).has_slot(WORDS):
                yield template, answer


@dataclass(frozen=True)
class SeenRoute:
    route: Route
    samples: list[tuple[str, TextResponse, TextResponse | None]]
    """The words, the route's answer and the page that showed it."""


class _Use(NamedTuple):
    template: RequestTemplate
    answer: TextResponse
    capture: SearchCapture


def request_of(answer: TextResponse) -> RequestTemplate:
    """With the headers that the page's script chose, and those that tell which site is asking."""
    assert answer.request
    headers = {str(name).lower(): str(value) for name, value in answer.request.headers.to_unicode_dict().items()}
    if referer := headers.get("referer"):
        headers["referer"] = "{0.scheme}://{0.netloc}/".format(urlsplit(referer))
    chosen = {name: value for name, value in headers.items() if not _BROWSERS_OWN_HEADER.fullmatch(name)}
    return RequestTemplate.of(answer.request, chosen)


def seen_routes(captures: Sequence[SearchCapture]) -> list[SeenRoute]:
    """The routes that the page's script used, those with the fullest answers first."""
    by_shape: defaultdict[str, dict[str, _Use]] = defaultdict(dict)
    for capture in captures:
        for template, answer in capture.searches():
            # The page's own address is tried as such, unless it needs a key that an address would leave out.
            is_address = template.method == "GET" and answer is capture.document
            if 200 <= answer.status < 300 and not (is_address and without_tokens(answer.url) == answer.url):
                names = sorted(re.findall(r"[?&]([^=&]+)", template.url) + re.findall(r'"(\w+)":', template.body))
                uses = by_shape[f"{template.method} {template.url.partition('?')[0]} {names}"]
                # A page may go on to its second page by itself, or ask the same route for its filters.
                if capture.words not in uses or len(answer.body) > 2 * len(uses[capture.words].answer.body):
                    uses[capture.words] = _Use(template, answer, capture)
    shown_at = next(filter(None, (capture.address for capture in captures)), None)
    seen = [
        SeenRoute(
            replace(_route(list(uses.values())), shown_at=shown_at),
            [(words, use.answer, use.capture.page) for words, use in uses.items()],
        )
        for uses in by_shape.values()
    ]
    return sorted(seen, key=lambda one: -max(len(answer.body) for _, answer, _ in one.samples))


def _route(uses: Sequence[_Use]) -> Route:
    """Each tab is a new visitor. A key that is the same for several is the shop's public one, not a session's."""
    template = uses[0].template
    sent = [credentials_in(use.template) for use in uses]
    values = {name: [one[name] for one in sent] for name in sent[0] if all(name in one for one in sent)}
    own = {
        name for name, seen in values.items() if len(set(seen)) > 1 or (len(uses) == 1 and belongs_to_a_visitor(name))
    }
    session_page, tokens = _best_source(uses, {name: values[name] for name in own})
    source, public = _best_source(uses[:1], {name: seen[:1] for name, seen in values.items() if name not in own})
    keys = {name: Key(key.at) for name, key in tokens.items()} | public
    for name in keys:
        template = with_key_slot(template, name, values[name][0])
    headers = {
        name: value
        for name, value in template.headers.items()
        if name in keys or (name not in own and all(use.template.headers.get(name) == value for use in uses))
    }
    loader = source and _page_that_loads(source, uses[0].capture)
    return replace(
        Route.of(replace(template, headers=headers)),
        keys=keys,
        session_page=session_page,
        key_page=loader or source,
        key_script=source if loader else None,
    )


def _best_source(uses: Sequence[_Use], values: Mapping[str, list[str]]) -> tuple[str | None, dict[str, Key]]:
    """The address that gave each visitor most of its values, and where in its answer they are."""
    best: tuple[str | None, dict[str, Key]] = (None, {})
    for source in uses[0].capture.sources:
        pages = [page for use in uses for page in [one for one in use.capture.sources if one.url == source.url][:1]]
        if len(pages) == len(uses) and source is not uses[0].answer:
            places = {name: locate(list(zip(seen, pages, strict=True))) for name, seen in values.items()}
            keys = {name: Key(at, values[name][0]) for name, at in places.items() if at}
            best = (without_tokens(source.url), keys) if len(keys) > len(best[1]) else best
    return best


def _page_that_loads(script: str, capture: SearchCapture) -> str | None:
    pages = (page for page in capture.sources if isinstance(page, HtmlResponse))
    return next((page.url for page in pages if script in map(without_tokens, scripts_of(page))), None)
