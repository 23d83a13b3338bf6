"""The API and the page for shopping lists."""

import asyncio
from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, Depends, Query, Response
from fastapi.responses import JSONResponse
from msgspec.structs import replace

from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.lists.basket import Basket
from shopbot_scrapy.lists.basket_sheet import WRITERS
from shopbot_scrapy.lists.deciding import choose
from shopbot_scrapy.lists.runs import check_saving
from shopbot_scrapy.storage.baskets import LATEST, SavedBasket, delete_basket, load_basket, load_baskets, save_basket
from shopbot_scrapy.storage.deliveries import load_deliveries
from shopbot_scrapy.storage.lists import SavedList, check_name
from shopbot_scrapy.web.api import answers, as_json
from shopbot_scrapy.web.lists_api import Format
from shopbot_scrapy.web.pages import page
from shopbot_scrapy.web.service import Service
from shopbot_scrapy.web.uploads import FILE_BODY, Upload, spreadsheet

router = APIRouter()

_NOT_ON_THE_PAGE = ("time_limit", "domain", "pages")


async def _shopping_list(
    upload: Upload,
    max_shops: Annotated[int | None, Query(gt=0, description="The most shops to order from.")] = None,
    time_limit: Annotated[float | None, Query(gt=0, description="Seconds for planning.")] = None,
) -> SavedList:
    return await upload.read("quantity", max_shops=max_shops, time_limit=time_limit)


ShoppingList = Annotated[SavedList, Depends(_shopping_list)]
Overwrite = Annotated[bool, Query(alias="replace", description="Save it over another list of that name.")]


@router.post("/api/basket", responses=answers(Basket), openapi_extra=FILE_BODY)
async def plan(
    service: Service,
    listed: ShoppingList,
    save: Annotated[str, Query(description="A name under which to keep the list and its plan.")] = "",
    overwrite: Overwrite = False,
    format: Format = "json",
) -> Response:
    """What to buy where, for a list with a product on each line."""
    if save:
        old = None if overwrite else load_baskets(service.learned.folder).get(save)
        check_saving(save, old.listed if old else None, listed, "send replace=true")
    job = await service.launch("basket", listed.arguments | ({"save": save} if save else {}))
    job.has_been_shown = True
    await asyncio.shield(job.task)
    if job.spider.result is None:
        raise ShopbotError("it was stopped before there was a plan")
    return _plan_file(job.spider.result, format)


@router.get("/api/baskets", responses=answers(dict[str, SavedList]))
def saved_baskets(service: Service) -> Response:
    """The saved shopping lists, by name."""
    return as_json({name: saved.listed for name, saved in load_baskets(service.learned.folder).items() if name})


@router.get("/basket/plan", include_in_schema=False)
@router.get("/api/baskets/{name}", responses=answers(Basket))
def saved_plan(service: Service, name: str = LATEST, format: Format = "json") -> Response:
    """A saved shopping list's latest plan."""
    if not (stored := _plan_in(load_basket(service.learned.folder, name))):
        raise WrongCallError("that list has no plan yet")
    return _plan_file(stored, format)


@router.delete("/api/baskets/{name}", status_code=204)
def forget(service: Service, name: str) -> None:
    """Forget a saved shopping list."""
    delete_basket(service.learned.folder, name)


@router.post("/api/picks", status_code=204)
def pick(
    service: Service,
    line: Annotated[str, Body(description="A line of a shopping list.")],
    url: Annotated[str, Body(description="The product's page. Without it, ShopBot chooses again.")] = "",
    shop: Annotated[str, Body(description="If the address does not show it.")] = "",
) -> None:
    """Buy this product for that line, in every basket."""
    choose(service.learned, line, url, shop)


@router.get("/basket", include_in_schema=False)
def basket_page(service: Service, name: str = LATEST) -> Response:
    folder = service.learned.folder
    baskets = load_baskets(folder)
    saved = load_basket(folder, name) if name else baskets.get(LATEST)
    return page(
        "basket",
        basket_name=name,
        saved=saved,
        text=_text_of(saved.listed) if saved else "",
        plan=saved and _plan_in(saved),
        job=service.running_for(f"basket {name}"),
        names=list(filter(None, baskets)),
        shops=service.learned.names(),
        deliveries=load_deliveries(folder),
    )


@router.post("/basket/start", include_in_schema=False)
async def start_planning(
    service: Service, listed: ShoppingList, name: str = LATEST, overwrite: Overwrite = False
) -> Response:
    """The page shows a file as text. While that text stays as it is, it stands for all that the file had."""
    folder = service.learned.folder
    saved = load_baskets(folder).get(name)
    if saved and _text_of(saved.listed) == _text_of(listed):
        listed = replace(listed, products=saved.listed.products)
    if saved and name:
        unseen = {option: value for option, value in saved.listed.options.items() if option in _NOT_ON_THE_PAGE}
        listed = replace(listed, options=unseen | listed.options)
    service.rehearse("basket", listed.arguments)
    if saved and name and not overwrite and listed.arguments != saved.listed.arguments:
        return JSONResponse({"detail": f"this would change the saved list {name!r}"}, 412)
    save_basket(folder, name, listed)
    job = await service.launch("basket", listed.arguments | {"save": name}, f"basket {name}")
    return as_json({"id": job.id, "text": _text_of(listed)})


@router.post("/basket/save", include_in_schema=False, status_code=204)
def save_as(service: Service, name: Annotated[str, Body()], of: Annotated[str, Body()] = LATEST) -> None:
    folder = service.learned.folder
    check_name(name)
    if name in load_baskets(folder):
        raise WrongCallError(f"another shopping list is named {name!r}; choose another name, or remove that one")
    saved = load_basket(folder, of)
    save_basket(folder, name, saved.listed, _plan_in(saved))


def _text_of(listed: SavedList) -> str:
    return "\n".join(product.typed or product.label for product in listed.products)


def _plan_in(saved: SavedBasket) -> Basket | None:
    return msgspec.json.decode(saved.plan, type=Basket) if saved.plan else None


def _plan_file(planned: Basket, kind: Format) -> Response:
    return as_json(planned) if kind == "json" else spreadsheet(WRITERS[kind](planned), "basket", kind)
