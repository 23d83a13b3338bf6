"""What happened when one shop was asked for one query, step by step."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import singledispatch

from scrapy.http import TextResponse

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import InductionError, UnreadablePageError
from shopbot_scrapy.induction.explanation import explain_induction
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.reading.pages.page import base_url_of, text_of, tree_of
from shopbot_scrapy.reading.pages.selectors import select
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.ways.way import Reader, ResultPage

_QUOTED_CHARACTERS = 80


@dataclass(slots=True, kw_only=True)
class TracedPage:
    """A request and its answer. Headers are left out, since they may be secret."""

    method: str
    url: str
    body: str
    redirected_to: str | None
    status: int | None
    """None for a page that a browser drew."""
    results: int


@dataclass(slots=True, kw_only=True)
class TracedList:
    selector: str
    records: int
    score: float
    clues: dict[str, float]
    is_read: bool
    """Whether it is the list that the shop's file reads."""


@dataclass(slots=True, kw_only=True)
class SearchTrace:
    query: str
    report: ShopReport
    asked_through: str
    access: str
    pages: list[TracedPage] = field(default_factory=list)
    lists: list[TracedList] = field(default_factory=list)
    """Those on the first page, as the learner weighs them today."""
    fields: dict[str, str] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    """The text of each record on the first page that gave no offer, for want of a title or a link."""
    offers: list[Offer] = field(default_factory=list)


def traced_page(page: ResultPage) -> TracedPage:
    response, request = page.response, page.response.request
    redirects = request.meta.get("redirect_urls") if request else None
    return TracedPage(
        method=request.method if request else "browser",
        url=redirects[0] if redirects else response.url,
        body=request.body.decode(errors="replace") if request else "",
        redirected_to=response.url if redirects else None,
        status=response.status if request else None,
        results=page.size,
    )


@singledispatch
def trace_reading(read: Reader | None, trace: SearchTrace, page: TextResponse, domain: Domain) -> None:
    """Adds what this way to read can tell of the first page."""


@trace_reading.register
def _(read: Wrapper, trace: SearchTrace, page: TextResponse, domain: Domain) -> None:
    trace.lists, trace.unread = _weighed_lists(read, trace.query, page, domain), _unread_records(read, page)


def _weighed_lists(wrapper: Wrapper, words: str, page: TextResponse, domain: Domain) -> list[TracedList]:
    with suppress(InductionError, UnreadablePageError):
        root = tree_of(page)
        read = set(select(wrapper.records, root))
        return [
            TracedList(**weighed._asdict(), is_read=not read.isdisjoint(select(weighed.selector, root)))
            for weighed in explain_induction([(words, page)], domain=domain).lists
        ]
    return []


def _unread_records(wrapper: Wrapper, page: TextResponse) -> list[str]:
    with suppress(UnreadablePageError):
        unread = (record for record in wrapper.records_in(page) if not wrapper.read(record, base_url_of(page)))
        return [text_of(record)[:_QUOTED_CHARACTERS] for record in unread]
    return []


def verdict_on(offer: Offer) -> str:
    """Why it is in the answer, or is not."""
    if offer.set_aside:
        return f"set aside: {offer.set_aside}"
    why = offer.match_reason or "it is what was asked for"
    return "; ".join(filter(None, [f"kept as {offer.match}: {why}", offer.suspect]))
