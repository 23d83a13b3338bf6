"""The pages, and the live fragments that a running spider streams into them."""

import json
import time
from collections.abc import AsyncIterator
from io import BytesIO
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import Environment, PackageLoader

from shopbot_scrapy.comparison import remarks
from shopbot_scrapy.crawling.feeds import CsvExporter, JsonExporter
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.matching.listings import listing_of
from shopbot_scrapy.reading.wrapper import SELECTOR_FIELDS
from shopbot_scrapy.shopping.selection import ShopSelection
from shopbot_scrapy.storage.history import load_history
from shopbot_scrapy.text import counted
from shopbot_scrapy.watching.plans import DEFAULT_MINUTES
from shopbot_scrapy.watching.store import load_watches
from shopbot_scrapy.web import views
from shopbot_scrapy.web.api import describe_shops
from shopbot_scrapy.web.arguments import check_domain, known_domains
from shopbot_scrapy.web.service import Service

router = APIRouter(include_in_schema=False)
_templates = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_templates.globals.update(views=views, remarks=remarks, default_minutes=DEFAULT_MINUTES, fields=SELECTOR_FIELDS)
_templates.filters.update(
    counted=counted,
    listing=listing_of,
    id=id,
    day=lambda moment: time.strftime("%d %b %Y", time.localtime(moment)),
)


def page(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{name}.html").render(values, page=name), status)


@router.get("/")
def search(service: Service, request: Request) -> Response:
    selection = ShopSelection(service.learned, "")
    asked = {name: value for name, value in request.query_params.items() if value}
    check_domain(service.learned, asked.get("domain", ""))
    domain = service.learned.domain(asked.get("domain") or selection.usual_domain())
    return page("search", asked=asked, domain=domain, domains=known_domains(service.learned), shops=selection.names)


@router.get("/shops")
def shops(service: Service) -> Response:
    return page("shops", shops=describe_shops(service.learned), domains=known_domains(service.learned))


@router.get("/history")
def history(service: Service, listing: Annotated[list[str], Query()], title: str = "") -> Response:
    return page("history", title=title, charts=views.charts(load_history(service.learned.folder, listing)))


@router.get("/watches")
def watches(service: Service) -> Response:
    return page("watches", watches=load_watches(service.learned.folder))


@router.post("/errands/{spider}")
async def start(service: Service, spider: Literal["shop", "learn", "teach", "scout"], arguments: dict[str, str]) -> str:
    if spider == "teach" and not arguments.get("field"):
        raise WrongCallError("name the field to correct")
    return (await service.start(spider, arguments)).id


@router.post("/errands/{key}/stop", status_code=204)
async def stop(service: Service, key: str) -> None:
    await service.job(key).crawler.stop_async()


@router.get("/errands/{key}/frames")
async def frames(service: Service, key: str) -> Response:
    job = service.job(key)
    template = _templates.get_template(f"live/{'learn' if job.spider.name == 'teach' else job.spider.name}.html")

    async def events() -> AsyncIterator[str]:
        async for done in job.frames():
            listings = await job.listings() if done and job.spider.name == "shop" else {}
            html = template.render(job=job, spider=job.spider, done=done, listings=listings)
            yield f"data: {json.dumps({'html': html, 'done': done})}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


@router.get("/errands/{key}/offers.{kind}")
async def download(service: Service, key: str, kind: Literal["json", "csv"]) -> Response:
    job, file = service.job(key), BytesIO()
    exporter = (CsvExporter if kind == "csv" else JsonExporter).from_crawler(job.crawler, file, encoding="utf-8")
    exporter.start_exporting()
    for offer in getattr(job.spider, "offers", ()):
        exporter.export_item(offer)
    exporter.finish_exporting()
    return Response(file.getvalue(), headers={"Content-Disposition": f"attachment; filename=offers.{kind}"})
