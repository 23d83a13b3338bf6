"""A search as it was seen in a browser, and the plain requests that could stand in for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace
from scrapy.http import Request, TextResponse

from shopbot_scrapy.searching.route import Route
from shopbot_scrapy.searching.template import UrlTemplate

_ROUTE_HEADER = re.compile(r"accept|content-type|authorization|origin|store|(?!.*[cx]srf)(x-|hx-|.*key|.*token).*")
_SECRET_HEADER = re.compile(r"authorization|.*(token|session|nonce).*")


@dataclass(frozen=True)
class SearchCapture:
    words: str
    page: TextResponse
    """As it was drawn."""
    exchanges: tuple[TextResponse, ...]
    """What the browser fetched, each with its request."""

    @property
    def address(self) -> UrlTemplate | None:
        return UrlTemplate.from_example(self.page.url, self.words)

    @property
    def was_sent(self) -> bool:
        return bool(self.address or any(self.routes()))

    def routes(self) -> Iterator[tuple[Route, TextResponse]]:
        """Each request that carried the words, and its answer."""
        for answer in self.exchanges:
            assert answer.request
            if route := Route.from_example(answer.request, self.words, _headers(answer.request)):
                yield route, answer


@dataclass(frozen=True)
class SeenRoute:
    route: Route
    samples: list[tuple[str, TextResponse, TextResponse | None]]
    """The words, the route's answer and the page that showed it."""


def seen_routes(captures: Sequence[SearchCapture]) -> list[SeenRoute]:
    """The routes that the page's script used, those with the fullest answers first."""
    by_address: defaultdict[str, dict[str, tuple[Route, TextResponse, SearchCapture]]] = defaultdict(dict)
    for capture in captures:
        for route, answer in capture.routes():
            if answer.status == 200 and (route.method == "POST" or answer.url != capture.page.url):
                names = sorted(re.findall(r"[?&]([^=&]+)", route.url))
                by_address[f"{route.method} {route.url.partition('?')[0]} {names}"][capture.words] = (
                    route,
                    answer,
                    capture,
                )
    seen = []
    for uses in by_address.values():
        routes = [route for route, _, _ in uses.values()]
        shown_at = next(filter(None, (capture.address for capture in captures)), None)
        route = replace(routes[0], headers=_lasting_headers(routes), shown_at=shown_at)
        seen.append(SeenRoute(route, [(words, answer, use.page) for words, (_, answer, use) in uses.items()]))
    return sorted(seen, key=lambda one: -max(len(answer.body) for _, answer, _ in one.samples))


def _headers(request: Request) -> dict[str, str]:
    headers = {str(name).lower(): value for name, value in request.headers.to_unicode_dict().items()}
    return {name: str(value) for name, value in headers.items() if _ROUTE_HEADER.fullmatch(name)}


def _lasting_headers(routes: list[Route]) -> dict[str, str]:
    """Each tab is a new visitor. A key that is the same for several is the shop's public one, not a session's."""
    return {
        name: value
        for name, value in routes[0].headers.items()
        if all(route.headers.get(name) == value for route in routes)
        and (len(routes) > 1 or not _SECRET_HEADER.fullmatch(name))
    }
