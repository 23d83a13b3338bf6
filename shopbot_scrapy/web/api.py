"""The JSON API for offers, shops and history. Prices are strings, so that they stay exact."""

import asyncio
from typing import Annotated, Any, Literal, cast

import msgspec
from fastapi import APIRouter, Body, Depends, Query, Request, Response

from shopbot_scrapy import __version__
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.search.saving import Saving
from shopbot_scrapy.search.side_by_side import SideBySide
from shopbot_scrapy.shops.dependents import dependents
from shopbot_scrapy.shops.explanation import explain_shop
from shopbot_scrapy.storage.descriptions import SampleOffer
from shopbot_scrapy.storage.history import PricePoint, load_history
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import ShopStatistics, load_statistics
from shopbot_scrapy.storage.undo import Change, latest_change, undo
from shopbot_scrapy.storage.watches import load_watches
from shopbot_scrapy.web.service import Service

router = APIRouter(prefix="/api")
schemas: dict[str, Any] = {}
"""Those that the routes' answers refer to, for the OpenAPI document."""


class Shop(msgspec.Struct, frozen=True):
    name: str
    health: str
    facts: dict[str, str] = {}
    samples: tuple[SampleOffer, ...] = ()
    domain: str | None = None
    can_undo: bool = False
    latest_change: Change | None = None
    """What undoing would take back."""
    dependents: list[str] = []
    """The watches and saved lists that use it."""


class Found(msgspec.Struct, frozen=True):
    """Each offer also has `listing`, its key in the history. `pasted` is there if `q` was a product's address."""

    offers: list[Offer]
    shops: list[ShopReport]
    pasted: Saving | None = None
    reading: str | None = None
    """How a query with requirements was understood."""


class Refusal(msgspec.Struct, frozen=True):
    detail: str


class Health(msgspec.Struct, frozen=True):
    status: Literal["ok"]
    version: str
    shops: int
    watches: int


def describe_shops(learned: LearnedShops) -> list[Shop]:
    statistics, depending, shops = load_statistics(learned.folder), dependents(learned), []
    for name in learned.names():
        try:
            known, health = learned.load(name), statistics.get(name, ShopStatistics(name)).health
            facts, change = explain_shop(learned, name, known), latest_change(learned, name, known)
            shops.append(
                Shop(name, health, facts, known.samples, known.domain, bool(change), change, depending.get(name, []))
            )
        except StorageError as error:
            shops.append(Shop(name, str(error)))
    return shops


def as_json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def answers(kind: object) -> dict[int | str, dict[str, Any]]:
    """FastAPI cannot describe msgspec's types by itself."""
    (schema,), referred_to = msgspec.json.schema_components([kind], ref_template="#/components/schemas/{name}")
    schemas.update(referred_to)
    return {200: {"content": {"application/json": {"schema": schema}}}}


@router.get("/health", responses=answers(Health))
def health(service: Service) -> Response:
    """Status 200 while the server runs and its database can be read, and otherwise 503. It asks no shop."""
    return as_json(Health("ok", __version__, len(service.learned.names()), len(load_watches(service.learned.folder))))


@router.get("/offers", responses=answers(Found))
async def offers(service: Service, request: Request) -> Response:
    """Ask the shops. The best offer comes first."""
    job = await service.start("shop", request.query_params)
    await asyncio.shield(job.task)
    answer, listings = job.spider.answer, await job.listings()
    ranked = [msgspec.to_builtins(offer) | {"listing": listings.get(id(offer))} for offer in answer.offers]
    remarks = {name: value for name, value in (("pasted", answer.saving), ("reading", answer.reading)) if value}
    return as_json({"offers": ranked, "shops": list(answer.reports.values()), **remarks})


async def read_side_by_side(
    service: Service, url: Annotated[list[str], Query(description="A product's page.")]
) -> SideBySide:
    job = await service.launch("specs", {"urls": " ".join(url)})
    await asyncio.shield(job.task)
    return cast(SideBySide, job.spider.result)


Compared = Annotated[SideBySide, Depends(read_side_by_side)]


@router.get("/specs", responses=answers(SideBySide))
def specs(compared: Compared) -> Response:
    """Products' specifications side by side, with the differences marked."""
    return as_json(compared)


@router.get("/shops", responses=answers(list[Shop]))
def shops(service: Service) -> Response:
    """The learned shops, with their health and how they are asked and read."""
    return as_json(describe_shops(service.learned))


@router.post("/shops", responses=answers(list[LearningReport]))
async def learn_shop(
    service: Service,
    home: Annotated[str, Body(description="The shop's home page.")],
    domain: Annotated[str, Body(description="A category's name. A shop that is known keeps its own.")] = "",
) -> Response:
    """Learn a shop, and report how that went."""
    job = await service.start("learn", {"home": home, "domain": domain})
    await asyncio.shield(job.task)
    job.has_been_shown = True
    return as_json(list(job.spider.reports.values()))


@router.delete("/shops/{name}", status_code=204)
async def forget_shop(service: Service, name: str) -> None:
    """Forget how a shop is asked and read. If it is being learned, that is stopped."""
    await service.remove_shop(name)


@router.post("/shops/{name}/undo", status_code=204)
def undo_change(service: Service, name: str) -> None:
    """Take back the shop's latest correction, relearning or removal."""
    undo(service.learned, name)


@router.get("/history", responses=answers(list[PricePoint]))
def history(service: Service, listing: Annotated[list[str], Query(description="An offer's `listing`.")]) -> Response:
    """The prices seen for these listings, oldest first."""
    return as_json(load_history(service.learned.folder, listing))
