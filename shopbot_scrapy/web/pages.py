"""The pages. What a running spider streams into them is in errands.py."""

import time
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import JOB_ARGUMENTS
from shopbot_scrapy.lists.files.spreadsheets import Value, csv_of
from shopbot_scrapy.money.totals import shipping_due
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.search.answer import doubts_about
from shopbot_scrapy.search.selection import ShopSelection
from shopbot_scrapy.storage.history import load_history
from shopbot_scrapy.storage.listing_keys import listing_of
from shopbot_scrapy.storage.outbox import count_unread, load_alerts, mark_read
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.storage.watches import load_watch, load_watches
from shopbot_scrapy.text import counted
from shopbot_scrapy.watching import wording
from shopbot_scrapy.ways.site import is_address
from shopbot_scrapy.web import views
from shopbot_scrapy.web.api import describe_shops
from shopbot_scrapy.web.arguments import check_domain, known_domains, search_arguments
from shopbot_scrapy.web.messages import LABELS, for_the_page
from shopbot_scrapy.web.service import Service

EXCEL_ENCODING = "utf-8-sig"
"""Without the byte order mark, Excel takes a CSV file to be in the system's own code page."""
ALERTS_IN_A_LIST = 3
_PRICE_FILTERS = ("min_price", "max_price", "currency", "condition", "in_stock")
_FOR_ANY_DOMAIN = ("q", "domain", "shops", "pages", "deadline", "check")

router = APIRouter(include_in_schema=False)
templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
templates.globals.update(
    views=views,
    doubts_about=doubts_about,
    wording=wording,
    labels=LABELS,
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
    given = {name: value for name, value in request.query_params.items() if value.strip() and name != "order"}
    check_domain(service.learned, given.get("domain", ""))
    domain = service.learned.domain(given.get("domain", "").strip() or selection.usual_domain())
    # The form keeps its filters when the category changes, and some may be of no use in the new one.
    filters = _filters(domain)
    useless = search_arguments(service.learned).keys() - {*_FOR_ANY_DOMAIN, *domain.attributes, *filters}
    asked = {name: value for name, value in given.items() if name not in useless}
    if domain.name == selection.usual_domain() == "general":  # so that each shop is judged in its own
        asked.pop("domain", None)
    return page(
        "search",
        asked=asked,
        is_searching=_names_something(asked, domain),
        is_pasted=is_address(asked.get("q", "")),
        order=order,
        domain=domain,
        filters=filters,
        domains=known_domains(service.learned),
        shops=selection.names,
    )


@router.get("/shops")
def shops(service: Service) -> Response:
    described, domains = describe_shops(service.learned), known_domains(service.learned)
    return page("shops", shops=described, domains=domains, jobs=service.learning_jobs())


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
    return page("watches", watches=load_watches(folder), alerts=alerts, most_alerts=ALERTS_IN_A_LIST)


@router.get("/watches/unread")
def unread_alerts(service: Service) -> int:
    return count_unread(service.learned.folder)


@router.get("/watches/{number}")
def watch(service: Service, number: int) -> Response:
    folder = service.learned.folder
    return page("watches", watches=[load_watch(folder, number)], alerts=load_alerts(folder, number), most_alerts=None)


def _filters(domain: Domain) -> list[str]:
    """The arguments that the form offers beside the domain's attributes."""
    if domain.priced:
        return [*_PRICE_FILTERS]
    limits = [name for name, attribute in JOB_ARGUMENTS.items() if attribute in domain.attributes]
    return [*limits, *["currency"] * ("min_salary" in limits), "profile"]


def _names_something(asked: Mapping[str, str], domain: Domain) -> bool:
    return not asked.keys().isdisjoint(["q", "profile", *domain.attributes])
