"""The JSON API. Prices are strings, so that they stay exact."""

import asyncio
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Body, Query, Request, Response

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.shopping.explanation import explain_shop, health_of
from shopbot_scrapy.storage.descriptions import LearnedShops, SampleOffer
from shopbot_scrapy.storage.history import PricePoint, listing_of, load_history
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics
from shopbot_scrapy.watching.store import DEFAULT_MINUTES, Watch, load_watches, remove_watch
from shopbot_scrapy.web.arguments import check_arguments
from shopbot_scrapy.web.service import Service

router = APIRouter(prefix="/api")
schemas: dict[str, Any] = {}
"""Those that the routes' answers refer to, for the OpenAPI document."""


class Shop(msgspec.Struct, frozen=True):
    name: str
    health: str
    facts: dict[str, str] = {}
    samples: tuple[SampleOffer, ...] = ()


class Found(msgspec.Struct, frozen=True):
    """Each offer also has `listing`, its key in the history."""

    offers: list[Offer]
    shops: list[ShopReport]


def describe_shops(learned: LearnedShops) -> list[Shop]:
    statistics, shops = load_statistics(learned.folder), []
    for name in learned.names():
        try:
            description, health = learned.load(name), health_of(statistics.get(name, ShopStatistics(name)))
            shops.append(Shop(name, health, explain_shop(learned, name, description), description.samples))
        except StorageError as error:
            shops.append(Shop(name, str(error)))
    return shops


def _as_json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _answers(kind: object) -> dict[int | str, dict[str, Any]]:
    """FastAPI cannot describe msgspec's types by itself."""
    (schema,), referred_to = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    schemas.update(referred_to)
    return {200: {"content": {"application/json": {"schema": schema}}}}


@router.get("/offers", responses=_answers(Found))
async def offers(service: Service, request: Request, q: str = "") -> Response:
    """Ask the shops, with any of the shop spider's arguments."""
    job = await service.start("shop", {**request.query_params, "q": q})
    await asyncio.shield(job.task)
    search = job.spider
    ranked = [msgspec.to_builtins(offer) | {"listing": listing_of(offer)} for offer in search.offers]
    return _as_json({"offers": ranked, "shops": list(search.reports.values())})


@router.get("/shops", responses=_answers(list[Shop]))
def shops(service: Service) -> Response:
    """The learned shops, with their health and how they are asked and read."""
    return _as_json(describe_shops(service.learned))


@router.post("/shops", responses=_answers(list[LearningReport]))
async def learn_shop(service: Service, home: Annotated[str, Body()], domain: Annotated[str, Body()] = "") -> Response:
    """Learn a shop, and report how that went."""
    job = await service.start("learn", {"home": home, "domain": domain})
    await asyncio.shield(job.task)
    return _as_json(list(job.spider.reports.values()))


@router.delete("/shops/{name}", status_code=204)
def forget_shop(service: Service, name: str) -> None:
    """Forget how a shop is asked and read."""
    service.learned.remove(name)


@router.get("/history", responses=_answers(list[PricePoint]))
def history(service: Service, listing: Annotated[list[str], Query()]) -> Response:
    """The prices seen for these listings, oldest first."""
    return _as_json(load_history(service.learned.folder, listing))


@router.get("/watches", responses=_answers(list[Watch]))
def watches(service: Service) -> Response:
    """Of a notification address, only the scheme is given, as `service`."""
    return _as_json(load_watches(service.learned.folder))


@router.post("/watches", status_code=201)
async def add_watch(
    service: Service,
    search: dict[str, str],
    rule: dict[str, str],
    notify: Annotated[str, Body()],
    minutes: Annotated[int, Body()] = DEFAULT_MINUTES,
) -> dict[str, int]:
    """`rule` has `kind` (below, drop, rise, back_in_stock or new), and for some `amount` and `currency`."""
    check_arguments(service.learned, "shop", search)
    return {"id": service.watcher.add(search, rule, minutes, notify)}


@router.post("/watches/check", status_code=204)
async def check_watches(service: Service) -> None:
    """Check every watch now."""
    await service.watcher.check(early=True)


@router.delete("/watches/{number}", status_code=204)
def forget_watch(service: Service, number: int) -> None:
    """Stop watching, and drop the alerts that are not yet sent."""
    remove_watch(service.learned.folder, number)
