"""The routes by which a page starts a spider, follows it, stops it and downloads what it found."""

import asyncio
import json
from collections.abc import AsyncIterator
from io import BytesIO
from typing import Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from shopbot_scrapy.crawling.feeds import CsvExporter, JsonExporter
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.web.pages import EXCEL_ENCODING, attachment, templates
from shopbot_scrapy.web.service import Service
from shopbot_scrapy.web.views import Order

router = APIRouter(prefix="/errands", include_in_schema=False)


@router.post("/{spider}")
async def start(
    service: Service, spider: Literal["shop", "learn", "teach", "scout"], arguments: dict[str, str], tab: str = ""
) -> str:
    if spider == "teach" and not (arguments.get("field") or arguments.get("example")):
        raise WrongCallError("name the field to correct")  # or it would open a browser on the server
    return (await service.start(spider, arguments, tab and f"{tab} {spider}")).id


@router.post("/{key}/stop", status_code=204)
async def stop(service: Service, key: str) -> None:
    await service.job(key).stop()


@router.get("/{key}/frames")
async def frames(service: Service, key: str, order: Order = "best", search: str = "") -> Response:
    job = await service.search_kept_as(key, dict(parse_qsl(search)))
    template = templates.get_template(f"live/{'learn' if job.is_learning else job.spider.name}.html")

    async def events() -> AsyncIterator[str]:
        async for done in job.frames():
            listings = await job.listings() if done and job.spider.name == "shop" else {}
            html = template.render(job=job, spider=job.spider, done=done, order=order, listings=listings)
            job.has_been_shown |= done
            yield f"data: {json.dumps({'html': html, 'done': done})}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


@router.get("/{key}/offers.{kind}")
async def download(
    service: Service, key: str, kind: Literal["json", "csv"], set_aside: bool = False, search: str = ""
) -> Response:
    """The offers that the page shows, and with `set_aside` the others too."""
    job, file = await service.search_kept_as(key, dict(parse_qsl(search))), BytesIO()
    await asyncio.shield(job.task)
    exporter_type, encoding = (CsvExporter, EXCEL_ENCODING) if kind == "csv" else (JsonExporter, "utf-8")
    exporter = exporter_type.from_crawler(job.crawler, file, encoding=encoding)
    exporter.start_exporting()
    for offer in job.spider.answer.offers if job.spider.name == "shop" else ():
        if set_aside or not offer.set_aside:
            exporter.export_item(offer)
    exporter.finish_exporting()
    return attachment(file.getvalue(), f"offers.{kind}")
