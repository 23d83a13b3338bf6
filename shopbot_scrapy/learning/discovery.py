"""A best-first crawl from the home page for ways to search (section 3.3.1 of the ShopBot paper)."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import ShopError, UnreadablePageError
from shopbot_scrapy.reading.pages.page import tree_of
from shopbot_scrapy.reading.pages.walls import refuse_wall
from shopbot_scrapy.ways.declared import opensearch_link, opensearch_templates, search_actions
from shopbot_scrapy.ways.detection import SearchBox, find_search_forms
from shopbot_scrapy.ways.guesses import guessed_templates
from shopbot_scrapy.ways.links import Link, changes_state, rearranges, safe_links
from shopbot_scrapy.ways.mapping import form_searches
from shopbot_scrapy.ways.parameters import without_context
from shopbot_scrapy.ways.request_way import RequestWay
from shopbot_scrapy.ways.site import Site

CLEARLY_SEARCH = 0.8
_DECLARED_SCORE = 0.75
_GUESS_SCORE = 0.4
_OTHER_MAPPING_FACTOR = 0.7
_ATTRIBUTE_FIELD_BONUS = 0.2
_FRAME, _SEARCH, _GOODS, _OTHER, _NO_GOODS = 4, 3, 2, 1, 0


@dataclass(frozen=True, slots=True)
class Candidate:
    way: RequestWay
    score: float
    page: str
    kind: str
    """How it was found: form, SearchAction, OpenSearch or guess."""


@dataclass
class Discovery:
    """The pages seen so far at a shop, the links not yet followed, and the ways to search found on the way."""

    visit: Visit
    domain: Domain
    pages: list[TextResponse] = field(default_factory=list)
    box_pages: list[str] = field(default_factory=list)
    """Pages that have a search box of any kind."""
    _candidates: dict[bytes, Candidate] = field(default_factory=dict)
    _frontier: dict[str, Link] = field(default_factory=dict)
    _asked: set[str] = field(default_factory=set)
    _unread: list[TextResponse] = field(default_factory=list)

    @property
    def home(self) -> TextResponse:
        return self.pages[0]

    @property
    def box_page(self) -> str:
        """Where a person would type."""
        return next(iter(self.box_pages), self.home.url)

    @cached_property
    def extent(self) -> Site:
        return self.visit.site.extent(link.url for link in safe_links(self.home))

    @property
    def candidates(self) -> list[Candidate]:
        return sorted(self._candidates.values(), key=lambda candidate: -candidate.score)

    async def discover(self) -> None:
        """Crawl until there is a good candidate, or the page budget is spent. The home page must answer."""
        await self.open_home()
        for _ in range(self.visit.fetcher.settings.getint("SHOPBOT_DISCOVERY_PAGES") - 1):
            if self._has_enough() or not await self._follow(self._promise_of_search):
                break
        if not self._has_enough():
            await self.read_opensearch()

    async def open_home(self) -> None:
        home = await self.visit.fetch(self.visit.site.home)
        tree_of(home)
        if not find_search_forms(home):
            refuse_wall(home)
        self.visit.site = self.visit.site.moved_to(home.url)
        self._asked |= {self.visit.site.home, home.url}
        self._note(home)

    async def look_for_goods(self) -> bool:
        """Open the link likeliest to show products. False if none is left."""
        return await self._follow(self._promise_of_goods)

    async def read_opensearch(self) -> None:
        if (url := opensearch_link(self.home)) and url not in self._asked:
            self._asked.add(url)
            with suppress(ShopError):
                for template in opensearch_templates(await self.visit.fetch(url)):
                    self._propose(template, _DECLARED_SCORE, url, "OpenSearch")

    def _has_enough(self) -> bool:
        """A trade with attributes is worth a look for a form with a field for each."""
        forms = [one for one in self._candidates.values() if one.score >= CLEARLY_SEARCH and one.kind == "form"]
        return any(form.way.endpoint.attributes or not self.domain.attributes for form in forms)

    async def _follow(self, promise: Callable[[Link], int | None]) -> bool:
        while self._unread:
            for link in self.visit.links_on(self._unread.pop(0)):
                if link.url not in self._frontier or not self._frontier[link.url].text:
                    self._frontier[link.url] = link
        waiting = (link for link in self._frontier.values() if link.url not in self._asked)
        ratings = {link.url: rating for link in waiting if (rating := promise(link)) is not None}
        if not ratings:
            return False
        url = max(ratings, key=ratings.__getitem__)
        self._asked.add(url)
        with suppress(ShopError, UnreadablePageError):
            page = await self.visit.fetch(url)
            if isinstance(page, HtmlResponse) and (page.url == url or page.url not in self._asked):
                self._asked.add(page.url)
                self._note(page)
        return True

    def _promise_of_search(self, link: Link) -> int | None:
        site = self.visit.site
        if link.element.tag == "frame" or (link.is_frame and site.is_related_to(link.url)):
            return _FRAME
        if link.is_about("search") and not rearranges(link.url):
            # Sites on an IP address have no domain by which to know their sisters.
            shares_address = urlsplit(link.url).hostname == urlsplit(site.home).hostname
            return _SEARCH if site.is_related_to(link.url) or shares_address or link.is_frame else None
        # Once a box has been seen, only a page that is about searching can have a better one.
        return None if self.box_pages or self._candidates else self._promise_of_goods(link)

    def _promise_of_goods(self, link: Link) -> int | None:
        site = self.visit.site
        if link.element.tag == "frame":
            return _FRAME
        is_sister = site.is_related_to(link.url) and not site.hosts(link.url)
        if rearranges(link.url) or not (self.extent.holds(link.url) or (is_sister and not self._candidates)):
            return None
        return _NO_GOODS if link.is_about("no_goods") else _GOODS if link.is_about("goods") else _OTHER

    def _note(self, page: TextResponse) -> None:
        boxes = find_search_forms(page)
        for template in search_actions(page):
            self._propose(template, _DECLARED_SCORE, page.url, "SearchAction")
        for box in boxes:
            self._note_box(page, box)
        self.box_pages += [page.url] * bool(boxes)
        self.pages.append(page)
        self._unread.append(page)

    def _note_box(self, page: TextResponse, box: SearchBox) -> None:
        forms = list(form_searches(page, box, self.domain))
        for place, form in enumerate(forms):
            takes_any_words = form.query_field not in form.attribute_fields.values()
            bonus = _ATTRIBUTE_FIELD_BONUS * bool(form.attribute_fields) * (1 if takes_any_words else -0.5)
            self._propose(form, (box.score + bonus) * _OTHER_MAPPING_FACTOR**place, page.url, "form")
        if not forms or "disabled" in box.field.attrib:
            for template in guessed_templates(page, box):
                self._propose(template, _GUESS_SCORE, page.url, "guess")

    def _propose(self, way: RequestWay, score: float, page: str, kind: str) -> None:
        if changes_state(without_context(way.endpoint.url)):
            self.visit.fetcher.reject("candidate", "changes_state", way.describe())
        else:
            key = msgspec.json.encode(replace(way, session_page=None))
            self._candidates.setdefault(key, Candidate(way, round(score, 3), page, kind))
