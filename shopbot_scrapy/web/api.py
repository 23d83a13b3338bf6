"""The JSON API. Prices are strings, so that they stay exact."""

import asyncio
from typing import Annotated

import msgspec
from fastapi import APIRouter, Body, Query, Request, Response

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.shopping.explanation import explain_shop, health_of
from shopbot_scrapy.storage.descriptions import LearnedShops
from shopbot_scrapy.storage.history import listing_of, load_history
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics
from shopbot_scrapy.storage.watches import DEFAULT_MINUTES, load_watches, remove_watch
from shopbot_scrapy.web.desk import AtDesk, check_arguments

router = APIRouter(prefix="/api")


class Shop(msgspec.Struct, frozen=True):
    name: str
    health: str
    facts: dict[str, str] = {}


def describe_shops(learned: LearnedShops) -> list[Shop]:
    statistics, shops = load_statistics(learned.folder), []
    for name in learned.names():
        try:
            facts = explain_shop(learned, name, learned.load(name))
            shops.append(Shop(name, health_of(statistics.get(name, ShopStatistics(name))), facts))
        except StorageError as error:
            shops.append(Shop(name, str(error)))
    return shops


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type="application/json")


@router.get("/offers")
async def offers(desk: AtDesk, request: Request, q: str = "") -> Response:
    """Ask the shops, with any of the shop spider's arguments. An offer's `listing` is its key in the history."""
    errand = await desk.start("shop", {**request.query_params, "q": q})
    await asyncio.shield(errand.task)
    search = errand.spider
    ranked = [msgspec.to_builtins(offer) | {"listing": listing_of(offer)} for offer in search.arrange(search.offers)]
    return as_json({"offers": ranked, "shops": list(search.reports.values())})


@router.get("/shops")
def shops(desk: AtDesk) -> Response:
    """The learned shops, with their health and how they are asked and read."""
    return as_json(describe_shops(desk.learned))


@router.post("/shops")
async def learn_shop(desk: AtDesk, home: Annotated[str, Body()], domain: Annotated[str, Body()] = "") -> Response:
    """Learn a shop, and report how that went."""
    errand = await desk.start("learn", {"home": home, "domain": domain})
    await asyncio.shield(errand.task)
    return as_json(list(errand.spider.reports.values()))


@router.delete("/shops/{name}", status_code=204)
def forget_shop(desk: AtDesk, name: str) -> None:
    desk.learned.remove(name)


@router.get("/history")
def history(desk: AtDesk, listing: Annotated[list[str], Query()]) -> Response:
    """The prices seen for these listings, oldest first."""
    return as_json(load_history(desk.learned.folder, listing))


@router.get("/watches")
def watches(desk: AtDesk) -> Response:
    return as_json(load_watches(desk.learned.folder))


@router.post("/watches", status_code=201)
async def add_watch(
    desk: AtDesk,
    search: dict[str, str],
    rule: dict[str, str],
    notify: Annotated[str, Body()],
    minutes: Annotated[int, Body()] = DEFAULT_MINUTES,
) -> dict[str, int]:
    """`rule` has `kind` (below, drop, rise, back_in_stock or new), and for some `amount` and `currency`."""
    check_arguments(search)
    return {"id": desk.watcher.add(search, rule, minutes, notify)}


@router.post("/watches/check", status_code=204)
async def check_watches(desk: AtDesk) -> None:
    """Check every watch now."""
    await desk.watcher.check(early=True)


@router.delete("/watches/{number}", status_code=204)
def forget_watch(desk: AtDesk, number: int) -> None:
    remove_watch(desk.learned.folder, number)
