"""Which answers count as failures, and how much of one is read."""

from scrapy.http import Response, TextResponse

from shopbot_scrapy.errors import ShopError

CUT_OFF = "cut_off"
"""The flag of a response that is only the start of its page."""
MAX_NODES = 100_000
"""Tags of a page, or objects of a JSON answer. Reading more would hold up the other shops."""
NOT_FOUND = (404, 410)
_REFUSALS = {
    401: "it asks for a password",
    403: "it refuses ShopBot",
    429: "it asks for fewer requests",
    451: "it is barred here",
}


def within_limit(response: TextResponse) -> TextResponse:
    """The start of a long page, flagged as such. Raises ShopError for JSON, which cannot be read in part."""
    body = response.body
    if len(body) <= MAX_NODES:
        return response
    if body.lstrip()[:1] in (b"{", b"["):
        if body.count(b"{") > MAX_NODES:
            raise ShopError("broken", f"its answer has more than {MAX_NODES:,} objects")
    elif body.count(b"<") > MAX_NODES:
        rest = body.split(b"<", MAX_NODES)[-1]
        return response.replace(body=body[: -len(rest) - 1], flags=[*response.flags, CUT_OFF])
    return response


def refuse_failure(response: Response) -> None:
    status = response.status
    if status in _REFUSALS:
        raise ShopError("blocked", f"{_REFUSALS[status]} (HTTP {status})")
    if status >= 500:
        raise ShopError("unreachable", f"it is out of order (HTTP {status})")
    if status >= 300:
        raise ShopError("broken", f"{response.url} answered HTTP {status}")
