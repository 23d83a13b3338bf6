"""Runs the app on Scrapy's own event loop, so that a search pays no start-up time."""

import asyncio
import gc
import logging
import re
import socket
import sys
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from scrapy.crawler import AsyncCrawlerRunner
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp

from shopbot_scrapy import __version__
from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.settings import SHOPBOT_ADDRESS
from shopbot_scrapy.web import api, baskets, errands, lists_api, lists_pages, pages, watches
from shopbot_scrapy.web.access import AccessControl, is_loopback
from shopbot_scrapy.web.arguments import search_arguments
from shopbot_scrapy.web.messages import for_the_page
from shopbot_scrapy.web.service import BusyError, CrawlService

MAX_BODY_BYTES = 2**20
_TAKES_A_LIST = re.compile(r"/api/(?:compare|basket|lists/[^/]+|matches/marks)|/basket/start|/compare/preview")
_SHUTDOWN_SECONDS = 3
_COLLECTING_SECONDS = 10
_STATUSES = {WrongCallError: 400, BusyError: 429}


class _Server(uvicorn.Server):
    """Checks the watches for as long as it serves."""

    def __init__(self, runner: AsyncCrawlerRunner, token: str) -> None:
        service = CrawlService(runner)
        app = create_app(service, token)
        super().__init__(
            uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=_SHUTDOWN_SECONDS)
        )
        self._runner = runner
        self._watcher = service.watcher

    async def main_loop(self) -> None:
        chores = [asyncio.create_task(chore) for chore in (self._watcher.keep_checking(), _keep_collecting())]
        await super().main_loop()
        # uvicorn would log a traceback for each request that it has to cut off.
        logging.getLogger("uvicorn.error").disabled = True
        # Open requests are waiting for spiders, and now answer with what has arrived.
        await self._runner.stop()
        for chore in chores:
            chore.cancel()


async def _keep_collecting() -> None:
    """A finished crawl is a cycle that holds its pages, and the settings make Python's own collections rare."""
    gc.freeze()  # what has been imported stays, and is not looked through each time
    while True:
        await asyncio.sleep(_COLLECTING_SECONDS)
        gc.collect()


def listen(host: str, port: int, token: str) -> socket.socket:
    if not (token or is_loopback(host)):
        raise WrongCallError(f"other machines could reach {host!r}; set SHOPBOT_TOKEN to a long secret first")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ShopbotError(f"cannot listen on port {port}: {error.strerror}; choose another with --port") from None


def create_app(service: CrawlService, token: str) -> FastAPI:
    # FastAPI's own documentation pages load from a CDN.
    refusals: dict[int | str, dict[str, Any]] = {"4XX": api.answers(api.Refusal)[200]}
    app = FastAPI(title="ShopBot", version=__version__, docs_url=None, redoc_url=None, responses=refusals)
    app.state.service = service
    for routes in (api, watches, lists_api, baskets, pages, lists_pages, errands):
        app.include_router(routes.router)
    document = app.openapi()
    document["components"]["schemas"] |= api.schemas
    document["paths"]["/api/offers"]["get"]["parameters"] = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in search_arguments(service.learned).items()
    ]
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_middleware(_limiting_bodies)
    app.middleware("http")(AccessControl(token))
    app.exception_handler(ShopbotError)(_refuse)
    app.exception_handler(RequestValidationError)(_refuse_malformed)
    app.exception_handler(404)(_refuse_unknown)
    return app


def _limiting_bodies(app: ASGIApp) -> ASGIApp:
    """A list has a limit of its own, which is held while it is read."""
    limited = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)
    return lambda scope, *channels: (app if _TAKES_A_LIST.fullmatch(scope.get("path", "")) else limited)(
        scope, *channels
    )


async def serve_pages(runner: AsyncCrawlerRunner, listener: socket.socket, token: str = "") -> None:
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    if runner.settings["SHOPBOT_ADDRESS"] == SHOPBOT_ADDRESS:
        runner.settings.set("SHOPBOT_ADDRESS", address, "cmdline")
    print(f"ShopBot is at {address} (Ctrl-C stops it)", file=sys.stderr)
    await _Server(runner, token).serve([listener])


def _explain(request: Request, status: int, cause: str) -> Response:
    if "sec-fetch-site" in request.headers or not request.url.path.startswith("/api/"):  # only browsers send that
        cause = for_the_page(cause)
    if "text/html" in request.headers.get("accept", ""):
        return pages.page("error", status, cause=cause)
    return JSONResponse({"detail": cause}, status)


def _refuse(request: Request, error: ShopbotError) -> Response:
    return _explain(request, _STATUSES.get(type(error), 503), str(error))


def _refuse_unknown(request: Request, _: Exception) -> Response:
    return _explain(request, 404, "there is no such page")


def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer would repeat the request, and with it a notification address."""
    mistakes = "; ".join(f"{mistake['loc'][-1]}: {mistake['msg']}" for mistake in error.errors())
    return _explain(request, 400, mistakes)
