"""The JSON API for price lists and their matches."""

import asyncio
from collections.abc import Mapping
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Header, Query, Response
from fastapi.responses import JSONResponse

from shopbot_scrapy.lists.changes import Change
from shopbot_scrapy.lists.deciding import Decider, Verdict, load_marks
from shopbot_scrapy.lists.page_check import check_page
from shopbot_scrapy.lists.price_list import Order, PriceList, PriceRow, arranged
from shopbot_scrapy.lists.price_sheet import WRITERS
from shopbot_scrapy.lists.runs import Table, require_table, table_of
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.list_runs import run_times
from shopbot_scrapy.storage.lists import Decision, SavedList, load_decisions, load_list, load_lists, save_list
from shopbot_scrapy.watching.digests import remove_list, schedule_list
from shopbot_scrapy.web.api import answers, as_json
from shopbot_scrapy.web.service import CrawlService, Service
from shopbot_scrapy.web.uploads import FILE_BODY, Upload, body_of, spreadsheet

router = APIRouter(prefix="/api")

Format = Literal["json", "csv", "xlsx"]


def price_file(prices: PriceList, kind: Format) -> Response:
    return as_json(prices.rows) if kind == "json" else spreadsheet(WRITERS[kind](prices), "prices", kind)


def _table(service: Service, name: str, run: Annotated[int, Query(description="By default the latest.")] = 0) -> Table:
    return table_of(service.learned.folder, run) if run else require_table(service.learned.folder, name)


@router.post("/compare", responses=answers(list[PriceRow]), openapi_extra=FILE_BODY)
async def compare(service: Service, upload: Upload, format: Format = "json") -> Response:
    """Find each product of a CSV, XLSX, XLS or ODS file at each shop."""
    return await _compared(service, (await upload.read("price")).arguments, format)


@router.get("/lists", responses=answers(dict[str, SavedList]))
def saved_lists(service: Service) -> Response:
    """The saved price lists, by name."""
    return as_json(load_lists(service.learned.folder))


@router.put("/lists/{name}", responses=answers(SavedList), openapi_extra=FILE_BODY)
async def save(service: Service, name: str, upload: Upload, if_none_match: Annotated[str, Header()] = "") -> Response:
    """Save a price list, in place of any of that name. With `If-None-Match: *`, a name that is taken gets 412."""
    if if_none_match and name in load_lists(service.learned.folder):
        return JSONResponse({"detail": f"another list is named {name!r}"}, 412)
    listed = await upload.read("price")
    service.rehearse("compare", listed.arguments)
    await asyncio.to_thread(save_list, service.learned.folder, name, listed)
    return as_json(listed)


@router.post("/lists/{name}/compare", responses=answers(list[PriceRow]))
async def compare_saved(service: Service, name: str, format: Format = "json") -> Response:
    """Compare a saved list, and store the run."""
    return await _compared(service, {"list": name}, format)


@router.get("/lists/{name}/runs")
def runs(service: Service, name: str) -> list[dict[str, int | float]]:
    """The list's stored runs, the latest first."""
    load_list(service.learned.folder, name)
    return [{"run": run, "ran_at": at} for run, at in run_times(service.learned.folder, name).items()]


@router.get("/lists/{name}/table", responses=answers(list[PriceRow]))
def table(
    stored: Annotated[Table, Depends(_table)],
    format: Format = "json",
    order: Order = "row",
    undercut: Annotated[bool, Query(description="Only the rows where a shop is cheaper.")] = False,
) -> Response:
    """A stored run's table, under your present decisions. No shop is asked."""
    return price_file(arranged(stored.prices, order, undercut), format)


@router.get("/lists/{name}/changes", responses=answers(list[Change]))
def changes(stored: Annotated[Table, Depends(_table)]) -> Response:
    """What a stored run found changed since the one before."""
    return as_json(stored.changes)


@router.post("/lists/{name}/schedule", status_code=201)
def schedule(
    service: Service,
    name: str,
    notify: Annotated[str, Body()] = "",
    minutes: Annotated[int | None, Body()] = None,
    at: Annotated[str, Body(description="A time of day, such as 07:00, in place of `minutes`.")] = "",
) -> dict[str, int]:
    """Add or change the watch that runs the list, and sends one digest of who moved and who undercuts."""
    return {"id": schedule_list(service.learned.folder, name, minutes, notify, at).number}


@router.delete("/lists/{name}", status_code=204)
def forget(service: Service, name: str) -> None:
    """Forget a saved list with its runs and its schedule."""
    remove_list(service.learned.folder, name)


@router.get("/matches", responses=answers(list[Decision]))
def matches(service: Service) -> Response:
    """The matches that have been confirmed or rejected."""
    return as_json(load_decisions(service.learned.folder))


@router.post("/matches", status_code=204)
async def decide_match(
    service: Service,
    verdict: Annotated[Verdict, Body()],
    product: Annotated[str, Body(description="A row's `reference`, or its SKU, GTIN, part number or name.")],
    url: Annotated[str, Body(description="The offer's page.")],
    shop: Annotated[str, Body(description="If the address does not show it.")] = "",
) -> None:
    """Say that a page is, or is not, a product. Later comparisons keep to it."""
    decider = await asyncio.to_thread(Decider, service.learned)
    decision = await asyncio.to_thread(decider.decide, verdict, product, url, shop)
    if decision.is_confirmed:
        await check_page(service.watcher.runner, decision)
    await asyncio.to_thread(decider.save)


@router.post("/matches/marks", openapi_extra=FILE_BODY)
def take_marks(service: Service, content: Annotated[bytes, Depends(body_of)]) -> dict[str, int]:
    """Take the yes and no on the Details sheet of a table."""
    return {"changed": load_marks(service.learned, content)}


@router.patch("/shops/{shop}")
def change_shop(
    service: Service,
    shop: str,
    name: Annotated[str | None, Body()] = None,
    shipping: Annotated[str | float | None, Body(description="Its charge for one order, or `unset`.")] = None,
    free_from: Annotated[str | float | None, Body(description="The value from which an order ships free.")] = None,
) -> dict[str, str]:
    """Rename a shop, or set its delivery terms in its own currency."""
    shipping, free_from = (None if amount is None else str(amount) for amount in (shipping, free_from))
    return {"name": set_shop(service.learned, shop, name=name, shipping=shipping, free_from=free_from)}


async def _compared(service: CrawlService, arguments: Mapping[str, str], kind: Format) -> Response:
    job = await service.launch("compare", arguments)
    job.has_been_shown = True
    await asyncio.shield(job.task)
    return price_file(job.spider.result, kind)
