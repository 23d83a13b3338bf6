"""The pages for price lists."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.changes import HEADINGS
from shopbot_scrapy.lists.files.product_list import layout_of
from shopbot_scrapy.lists.price_list import Order, arranged
from shopbot_scrapy.lists.runs import latest_table, table_of
from shopbot_scrapy.storage.list_runs import run_times
from shopbot_scrapy.storage.lists import load_list, load_lists
from shopbot_scrapy.watching.digests import schedules_of
from shopbot_scrapy.web.lists_api import Format, price_file
from shopbot_scrapy.web.pages import page, templates
from shopbot_scrapy.web.service import Service
from shopbot_scrapy.web.uploads import Upload

router = APIRouter(include_in_schema=False)


@router.get("/compare")
def compare(
    service: Service,
    name: Annotated[str, Query(alias="list")] = "",
    run: int = 0,
    order: Order = "row",
    undercut: bool = False,
    start: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    folder = service.learned.folder
    if not name:
        return page("compare", lists=load_lists(folder))
    saved, table = load_list(folder, name), table_of(folder, run) if run else latest_table(folder, name)
    return page(
        "price_list",
        list_name=name,
        saved=saved,
        table=table,
        prices=table and arranged(table.prices, order, undercut),
        view={"list": name, "run": run, "order": order, "undercut": undercut},
        start=start,
        headings=HEADINGS,
        runs=run_times(folder, name),
        job=service.running_for(f"compare {name}"),
        schedules=schedules_of(folder, name),
    )


@router.post("/compare/preview")
async def preview(upload: Upload, detail: str = "price") -> Response:
    """How a chosen file would be read, with its sheets and columns to pick from."""
    layout = await asyncio.to_thread(layout_of, upload.content, upload.sheet, upload.encoding)
    try:
        notes, problem = (await upload.read(detail)).notes, None
    except WrongCallError as error:
        notes, problem = [], str(error)
    values = {"layout": layout, "upload": upload, "notes": notes, "problem": problem, "detail": detail}
    return HTMLResponse(templates.get_template("live/preview.html").render(values))


@router.post("/compare/{name}/start")
async def start_comparison(service: Service, name: str) -> str:
    job = service.running_for(f"compare {name}")
    return (job or await service.launch("compare", {"list": name}, f"compare {name}")).id


@router.get("/errands/{key}/prices.{kind}")
async def download(service: Service, key: str, kind: Format) -> Response:
    """Of a comparison that was stopped, and so is not stored."""
    job = service.job(key)
    if job.spider.name != "compare" or not job.task.done():
        raise WrongCallError("that is no finished comparison of a list")
    return price_file(job.spider.result, kind)
