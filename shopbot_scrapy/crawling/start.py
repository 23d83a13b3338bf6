"""The request whose callback does a spider's work, so that its items take Scrapy's usual path."""

from collections.abc import Callable
from typing import Any

from scrapy.http import Request, Response

_IS_START = "shopbot_start"


def start_request(callback: Callable[..., Any]) -> Request:
    return Request("about:blank", callback, dont_filter=True, meta={_IS_START: True, "dont_cache": True})


class StartMiddleware:
    """Answers it at once, with nothing fetched."""

    def process_request(self, request: Request) -> Response | None:
        return Response(request.url) if request.meta.get(_IS_START) else None
