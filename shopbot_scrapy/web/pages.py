"""The pages, and the live fragments that a running spider streams into them."""

import json
import time
from collections.abc import AsyncIterator
from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import Environment, PackageLoader

from shopbot_scrapy.crawling.feeds import CsvExporter, JsonExporter
from shopbot_scrapy.domains.loader import domain_names
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.reading.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.shopping.roster import Roster
from shopbot_scrapy.storage.history import listing_of, load_history
from shopbot_scrapy.storage.watches import DEFAULT_MINUTES, load_watches
from shopbot_scrapy.text import counted
from shopbot_scrapy.web import views
from shopbot_scrapy.web.api import describe_shops
from shopbot_scrapy.web.desk import AtDesk, Desk

router = APIRouter(include_in_schema=False)
_templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_templates.globals.update(views=views, default_minutes=DEFAULT_MINUTES, fields=SELECTOR_FIELDS)
_templates.filters.update(
    counted=counted,
    listing=listing_of,
    day=lambda moment: time.strftime("%d %b %Y", time.localtime(moment)),
)


def page(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values, page=name), status)


@router.get("/")
def search(desk: AtDesk, request: Request) -> Response:
    roster = Roster(desk.learned, "")
    asked = {name: value for name, value in request.query_params.items() if value}
    domain = desk.learned.domain(asked.get("domain") or roster.usual_domain())
    return page("search", asked=asked, domain=domain, domains=_domains(desk), shops=roster.names)


@router.get("/shops")
def shops(desk: AtDesk) -> Response:
    return page("shops", shops=describe_shops(desk.learned), domains=_domains(desk))


@router.get("/history")
def history(desk: AtDesk, listing: Annotated[list[str], Query()], title: str = "") -> Response:
    return page("history", title=title, charts=views.charts(load_history(desk.learned.folder, listing)))


@router.get("/watches")
def watches(desk: AtDesk) -> Response:
    return page("watches", watches=load_watches(desk.learned.folder))


@router.post("/errands/{spider}")
async def start(desk: AtDesk, spider: Literal["shop", "learn", "teach", "scout"], arguments: dict[str, str]) -> str:
    if spider == "teach" and not arguments.get("field"):
        raise WrongCallError("name the field to correct")
    return (await desk.start(spider, arguments)).id


@router.post("/errands/{key}/stop", status_code=204)
async def stop(desk: AtDesk, key: str) -> None:
    await desk.errand(key).crawler.stop_async()


@router.get("/errands/{key}/frames")
async def frames(desk: AtDesk, key: str) -> Response:
    errand = desk.errand(key)
    template = _templates.get_template(f"live/{'learn' if errand.spider.name == 'teach' else errand.spider.name}.html")

    async def events() -> AsyncIterator[str]:
        async for done in errand.frames():
            html = template.render(errand=errand, spider=errand.spider, done=done)
            yield f"data: {json.dumps({'html': html, 'done': done})}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


@router.get("/errands/{key}/offers.{kind}")
async def download(desk: AtDesk, key: str, kind: Literal["json", "csv"]) -> Response:
    errand, file = desk.errand(key), BytesIO()
    exporter = (CsvExporter if kind == "csv" else JsonExporter).from_crawler(errand.crawler, file, encoding="utf-8")
    exporter.start_exporting()
    for offer in getattr(errand.spider, "offers", ()):
        exporter.export_item(offer)
    exporter.finish_exporting()
    return Response(file.getvalue(), headers={"Content-Disposition": f"attachment; filename=offers.{kind}"})


def _domains(desk: Desk) -> list[str]:
    return domain_names(desk.learned.folder / "domains")
