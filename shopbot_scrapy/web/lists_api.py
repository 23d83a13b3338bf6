"""The JSON API for price lists and baskets. A list is sent as a request's body, just as its file has it."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Query, Request, Response

from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.lists.basket import Basket
from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES, read_product_list
from shopbot_scrapy.lists.price_list import PriceList, PriceRow
from shopbot_scrapy.lists.price_sheet import WRITERS
from shopbot_scrapy.search.decisions import Verdict, decide
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.lists import Decision, SavedList, load_decisions, load_list, load_lists, save_list
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES
from shopbot_scrapy.watching.digests import remove_list, schedule_list
from shopbot_scrapy.web.api import answers, as_json
from shopbot_scrapy.web.service import CrawlJob, CrawlService, Service

router = APIRouter(prefix="/api")

Format = Literal["json", "csv", "xlsx"]
_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


@dataclass
class _Upload:
    request: Request
    column: Annotated[list[str] | None, Query(description="FIELD=HEADER, for a header that is not known.")] = None
    sheet: Annotated[str, Query(description="The sheet of a workbook.")] = ""
    encoding: Annotated[str, Query(description="Of text that is not UTF-8.")] = ""
    shops: Annotated[str, Query(description="The shops to ask: names apart by commas.")] = ""
    currency: Annotated[str, Query(description="The ISO 4217 code in which prices are compared.")] = ""

    async def read(self, detail: str, **options: float | None) -> SavedList:
        if self.request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
            raise WrongCallError("send the list itself as the request's body, not a form or JSON")
        content = bytearray()
        async for chunk in self.request.stream():
            content += chunk
            if len(content) > MAX_MEGABYTES * 2**20:
                raise WrongCallError(f"the list is larger than {MAX_MEGABYTES} MB")
        named = {field: title for field, _, title in (each.partition("=") for each in self.column or ()) if title}
        try:
            listed = await asyncio.to_thread(
                read_product_list,
                bytes(content),
                detail=detail,
                columns=named,
                sheet=self.sheet,
                encoding=self.encoding,
            )
        except WrongCallError as error:
            raise WrongCallError(f"the list cannot be used: {error}") from None
        typed = options | {"shops": self.shops.strip(), "currency": self.currency.strip()}
        given = {name: str(value) for name, value in typed.items() if value}
        return SavedList(listed.products, given, [listed.summary, *listed.warnings])


Upload = Annotated[_Upload, Depends()]


async def start_basket(
    service: Service,
    upload: Upload,
    max_shops: Annotated[int | None, Query(gt=0, description="The most shops to order from.")] = None,
    time_limit: Annotated[float | None, Query(gt=0, description="Seconds for planning.")] = None,
) -> CrawlJob:
    listed = await upload.read("quantity", max_shops=max_shops, time_limit=time_limit)
    return await service.launch("basket", listed.arguments)


def price_file(prices: PriceList, kind: Format) -> Response:
    if kind == "json":
        return as_json(prices.rows)
    return Response(WRITERS[kind](prices), headers={"Content-Disposition": f"attachment; filename=prices.{kind}"})


@router.post("/compare", responses=answers(list[PriceRow]), openapi_extra=_FILE)
async def compare(service: Service, upload: Upload, format: Format = "json") -> Response:
    """Find each product of a CSV, XLSX, XLS or ODS file at each shop."""
    return await _compared(service, await upload.read("price"), format)


@router.post("/basket", responses=answers(Basket), openapi_extra=_FILE)
async def basket(job: Annotated[CrawlJob, Depends(start_basket)]) -> Response:
    """What to buy where, for a list with a product on each line."""
    await asyncio.shield(job.task)
    if job.spider.result is None:
        raise ShopbotError("it was stopped before there was a plan")
    return as_json(job.spider.result)


@router.get("/lists", responses=answers(dict[str, SavedList]))
def saved_lists(service: Service) -> Response:
    """The saved price lists, by name."""
    return as_json(load_lists(service.learned.folder))


@router.put("/lists/{name}", responses=answers(SavedList), openapi_extra=_FILE)
async def save(service: Service, name: str, upload: Upload) -> Response:
    """Save a price list, in place of any of that name."""
    listed = await upload.read("price")
    service.rehearse("compare", listed.arguments)
    await asyncio.to_thread(save_list, service.learned.folder, name, listed)
    return as_json(listed)


@router.post("/lists/{name}/compare", responses=answers(list[PriceRow]))
async def compare_saved(service: Service, name: str, format: Format = "json") -> Response:
    """Compare a saved list."""
    return await _compared(service, load_list(service.learned.folder, name), format)


@router.post("/lists/{name}/schedule", status_code=201)
def schedule(
    service: Service, name: str, notify: Annotated[str, Body()] = "", minutes: Annotated[int, Body()] = DEFAULT_MINUTES
) -> dict[str, int]:
    """Add a watch that runs the list, and sends one digest of who moved and who undercuts."""
    return {"id": schedule_list(service.learned.folder, name, minutes, notify)}


@router.delete("/lists/{name}", status_code=204)
def forget(service: Service, name: str) -> None:
    """Forget a saved list, and its schedule."""
    remove_list(service.learned.folder, name)


@router.get("/matches", responses=answers(list[Decision]))
def matches(service: Service) -> Response:
    """The matches that have been confirmed or rejected."""
    return as_json(load_decisions(service.learned.folder))


@router.post("/matches", status_code=204)
def decide_match(
    service: Service,
    verdict: Annotated[Verdict, Body()],
    product: Annotated[str, Body(description="A row's `reference`, or its GTIN, part number or name.")],
    url: Annotated[str, Body(description="The offer's page.")],
    shop: Annotated[str, Body(description="If the address does not show it.")] = "",
) -> None:
    """Say that a page is, or is not, a product. Later comparisons keep to it."""
    decide(service.learned, verdict, product, url, shop)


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


async def _compared(service: CrawlService, listed: SavedList, kind: Format) -> Response:
    job = await service.launch("compare", listed.arguments)
    job.has_been_shown = True
    await asyncio.shield(job.task)
    return price_file(job.spider.result, kind)
