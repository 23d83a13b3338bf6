"""The pages. What a running spider streams into them is in errands.py."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.spreadsheets import Value, csv_of
from shopbot_scrapy.matching.query_syntax import parse_query
from shopbot_scrapy.matching.specs.table import spec_filters
from shopbot_scrapy.money.totals import shipping_due
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.search.answer import doubts_about
from shopbot_scrapy.search.selection import ShopSelection
from shopbot_scrapy.storage.history import load_history
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.listing_keys import listing_of
from shopbot_scrapy.storage.outbox import Alert, count_unread, load_alerts, mark_read
from shopbot_scrapy.storage.undo import removed_shops
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.storage.watches import Watch, load_watch, load_watches
from shopbot_scrapy.text import counted, stars
from shopbot_scrapy.watching import wording
from shopbot_scrapy.ways.site import is_address
from shopbot_scrapy.web import views
from shopbot_scrapy.web.api import Compared, describe_shops
from shopbot_scrapy.web.arguments import check_domain, filters_of, known_domains
from shopbot_scrapy.web.messages import LABELS, for_the_page
from shopbot_scrapy.web.service import Service

EXCEL_ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel takes a CSV file to be in the system's own code page."""
ALERTS_IN_A_LIST = 3
# An SVG picture may hold scripts.
_PICTURE_HEADERS = {"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "private, max-age=86400"}
_FOR_ANY_DOMAIN = ("q", "domain", "pages", "deadline", "check", "sort")

router = APIRouter(include_in_schema=False)
templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
templates.globals.update(
    views=views,
    doubts_about=doubts_about,
    wording=wording,
    stars=stars,
    spec_filters=spec_filters,
    labels=LABELS,
    filters_of=filters_of,
    default_minutes=DEFAULT_MINUTES,
    fields=SELECTOR_FIELDS,
)
templates.filters.update(
    counted=counted,
    listing=listing_of,
    id=id,
    shipping_due=shipping_due,
    for_the_page=for_the_page,
    clock=lambda moment: time.strftime("%H:%M", time.localtime(moment)),
    day=lambda moment: time.strftime("%d %b %Y", time.localtime(moment)),
)


def page(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(templates.get_template(f"{name}.html").render(values, page=name), status)


def attachment(content: bytes, file_name: str) -> Response:
    media_type = "text/csv" if file_name.endswith(".csv") else "application/json"
    return Response(content, 200, {"Content-Disposition": f"attachment; filename={file_name}"}, media_type)


@router.get("/")
def search(service: Service, request: Request, order: views.Order = "best") -> Response:
    selection = ShopSelection(service.learned, "")
    given = {name: value for name, value in request.query_params.items() if value.strip()}
    check_domain(service.learned, given.get("domain", ""))
    domain = service.learned.domain(given.get("domain", "").strip() or selection.usual_domain())
    # A link may carry any parameter, and the form keeps filters that are of no use in a new category.
    asked = {name: value for name, value in given.items() if name in (*_FOR_ANY_DOMAIN, *filters_of(domain))}
    currency = asked.get("currency") or selection.usual_currency()
    if currency and asked.keys() & {"min_price", "max_price"} and not parse_query(asked.get("q", "")).currency:
        asked["currency"] = currency  # which the fields name
    if domain.name == selection.usual_domain() == "general":  # so that each shop is judged in its own
        asked.pop("domain", None)
    return page(
        "search",
        asked=asked,
        is_searching=_names_something(asked, domain),
        is_pasted=is_address(asked.get("q", "")),
        order=order,
        domain=domain,
        currency=currency,
        domains=known_domains(service.learned),
        shops=selection.names,
    )


@router.get("/shops")
def shops(service: Service) -> Response:
    described, domains = describe_shops(service.learned), known_domains(service.learned)
    return page(
        "shops", shops=described, domains=domains, jobs=service.learning_jobs(), removed=removed_shops(service.learned)
    )


@router.get("/side-by-side")
def side_by_side(compared: Compared) -> Response:
    return page("side_by_side", compared=compared)


@router.get("/pictures")
async def picture(service: Service, shop: str, url: str) -> Response:
    if not (found := await service.pictures.fetch(shop, url)):
        return Response(status_code=404)
    return Response(found.content, 200, _PICTURE_HEADERS, found.media_type)


@router.get("/history")
def history(service: Service, listing: Annotated[list[str], Query()], title: str = "") -> Response:
    return page(
        "history", title=title, keys=listing, charts=views.charts(load_history(service.learned.folder, listing))
    )


@router.get("/history.csv")
def history_as_csv(service: Service, listing: Annotated[list[str], Query()]) -> Response:
    rows: list[Sequence[Value]] = [["seen_at", "shop", "title", "price", "currency", "url", "listing"]]
    for point in load_history(service.learned.folder, listing):
        seen_at = datetime.fromtimestamp(point.seen_at, UTC).isoformat(timespec="seconds")
        rows.append([seen_at, point.shop, point.title, point.price, point.currency, point.url, point.listing])
    return attachment(csv_of(rows), "history.csv")


@router.get("/watches")
def watches(service: Service) -> Response:
    folder = service.learned.folder
    mark_read(folder, alerts := load_alerts(folder))
    return _watches_page(service.learned, load_watches(folder), alerts, ALERTS_IN_A_LIST)


@router.get("/watches/unread")
def unread_alerts(service: Service) -> int:
    return count_unread(service.learned.folder)


@router.get("/watches/{number}")
def watch(service: Service, number: int) -> Response:
    folder = service.learned.folder
    return _watches_page(service.learned, [load_watch(folder, number)], load_alerts(folder, number), None)


def _watches_page(
    learned: LearnedShops, watches: list[Watch], alerts: list[Alert], most_alerts: int | None
) -> Response:
    selection, domains = ShopSelection(learned, ""), {}
    for watch in watches:
        with suppress(WrongCallError):  # a person's own domain, whose file has gone
            domains[watch.id] = learned.domain(watch.plan.search.get("domain") or selection.usual_domain())
    shops = selection.names
    return page("watches", watches=watches, alerts=alerts, most_alerts=most_alerts, domains=domains, shops=shops)


def _names_something(asked: Mapping[str, str], domain: Domain) -> bool:
    return not asked.keys().isdisjoint(["q", "profile", *domain.attributes])
