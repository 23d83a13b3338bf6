"""The pages for price lists and baskets."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.deliveries import load_deliveries
from shopbot_scrapy.storage.lists import load_list, load_lists
from shopbot_scrapy.watching.digests import schedules_of
from shopbot_scrapy.web.lists_api import Format, price_file, start_basket
from shopbot_scrapy.web.pages import page
from shopbot_scrapy.web.service import CrawlJob, Service

router = APIRouter(include_in_schema=False)


@router.get("/compare")
def compare(service: Service, name: Annotated[str, Query(alias="list")] = "") -> Response:
    folder = service.learned.folder
    if not name:
        return page("compare", lists=load_lists(folder))
    saved = load_list(folder, name)
    job = service.comparison_with(saved.arguments)
    return page("compare", list_name=name, saved=saved, job=job, schedules=schedules_of(folder, name))


@router.get("/basket")
def basket(service: Service) -> Response:
    return page("basket", shops=service.learned.names(), deliveries=load_deliveries(service.learned.folder))


@router.post("/compare/{name}/start")
async def start_comparison(service: Service, name: str) -> str:
    arguments = load_list(service.learned.folder, name).arguments
    job = service.comparison_with(arguments)
    return (job if job and not job.task.done() else await service.launch("compare", arguments)).id


@router.post("/basket/start")
async def start_planning(job: Annotated[CrawlJob, Depends(start_basket)]) -> str:
    return job.id


@router.get("/errands/{key}/prices.{kind}")
async def download(service: Service, key: str, kind: Format) -> Response:
    job = service.job(key)
    if job.spider.name != "compare" or not job.task.done():
        raise WrongCallError("that is no finished comparison of a list")
    return price_file(job.spider.result, kind)
