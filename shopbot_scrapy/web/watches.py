"""The API for watches."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, ConfigDict, Field

from shopbot_scrapy.storage.outbox import Alert, load_alerts
from shopbot_scrapy.storage.watch_records import DEFAULT_MINUTES, Kind
from shopbot_scrapy.storage.watches import Watch, load_watch, load_watches, remove_watch
from shopbot_scrapy.watching.wording import about_twin
from shopbot_scrapy.web.api import answers, as_json
from shopbot_scrapy.web.arguments import SearchArguments, check_arguments
from shopbot_scrapy.web.service import Service

SENDING_SECONDS = 3
"""How long the answer to a check waits for its alerts to be sent."""

router = APIRouter(prefix="/api/watches")


class TypedRule(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    kind: Kind
    amount: str = Field("", description="A price for `below`; a percentage for `drop` and `rise`.")
    currency: str = Field("", description="Of `below`, such as EUR. A product page's own serves if none is given.")


@router.get("", responses=answers(list[Watch]))
def watches(service: Service) -> Response:
    """Of a notification address, only the scheme is given, as `service`."""
    return as_json(load_watches(service.learned.folder))


@router.post("", status_code=201)
async def add_watch(
    service: Service,
    search: SearchArguments,
    rule: TypedRule,
    notify: Annotated[str, Body(description="An Apprise address. With none, alerts are only kept.")] = "",
    minutes: Annotated[int, Body(description="Between checks.")] = DEFAULT_MINUTES,
) -> dict[str, int | str]:
    """Watch a search, or the product page whose address is its `q`. An equal watch is not added again.

    If that one is paused, `note` says so.
    """
    check_arguments(service.learned, "shop", search)
    number, twin = service.watcher.add(search, rule.model_dump(), minutes, notify)
    return {"id": number, "note": about_twin(twin)} if twin and twin.paused else {"id": number}


@router.post("/check", status_code=204)
async def check_watches(service: Service) -> None:
    """Check every watch now, but for those that are paused."""
    await service.watcher.check(early=True, patience=SENDING_SECONDS)


@router.get("/{number}", responses=answers(Watch))
def watch(service: Service, number: int) -> Response:
    """One watch, with its best offer and its next check."""
    return as_json(load_watch(service.learned.folder, number))


@router.patch("/{number}", responses=answers(Watch))
async def change_watch(
    service: Service,
    number: int,
    search: SearchArguments | None = None,
    rule: TypedRule | None = None,
    notify: Annotated[str | None, Body(description="Another Apprise address, or an empty text for none.")] = None,
    minutes: Annotated[int | None, Body(description="Between checks.")] = None,
    paused: Annotated[bool | None, Body(description="A paused watch is not checked.")] = None,
) -> Response:
    """What is not given stays as it is. A search's argument is taken out by giving it empty."""
    check_arguments(service.learned, "shop", search or {})
    typed_rule = rule.model_dump(exclude_unset=True) if rule else None
    service.watcher.change(number, search, typed_rule, minutes, notify, paused)
    return watch(service, number)


@router.delete("/{number}", status_code=204)
def forget_watch(service: Service, number: int) -> None:
    """Stop watching, and forget the watch's alerts."""
    remove_watch(service.learned.folder, number)


@router.get("/{number}/alerts", responses=answers(list[Alert]))
def alerts(service: Service, number: int) -> Response:
    """Every alert that the watch has raised, the newest first."""
    return as_json(load_alerts(service.learned.folder, load_watch(service.learned.folder, number).id))


@router.post("/{number}/test", status_code=204)
async def send_test(service: Service, number: int) -> None:
    """Send a test message to the watch's address."""
    await asyncio.to_thread(service.watcher.send_test, number)
