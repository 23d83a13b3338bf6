"""Decides who may use the server, and what its pages may load."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from hashlib import sha256
from ipaddress import ip_address
from secrets import compare_digest

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse

_COOKIE = "shopbot"
_HEADERS = {
    "Content-Security-Policy": ("default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class AccessControl:
    token: str

    async def __call__(self, request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = self._intercept(request) or await answer(request)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    def _intercept(self, request: Request) -> Response | None:
        if _is_from_another_site(request):
            return PlainTextResponse("Requests from other sites' pages are refused.", 403)
        if not self.token:
            is_ours = is_loopback(request.url.hostname or "")
            return None if is_ours else PlainTextResponse("This server does not go by that name.", 403)
        key = _digest(self.token)
        if compare_digest(_digest(request.query_params.get("token", "")), key):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(_COOKIE, key, httponly=True)
            return welcome
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if any(
            compare_digest(each.encode(), key.encode()) for each in (_digest(bearer), request.cookies.get(_COOKIE, ""))
        ):
            return None
        return PlainTextResponse("Open /?token=TOKEN once, or send it as a bearer token.", 401)


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _is_from_another_site(request: Request) -> bool:
    """Following a shared link to the search page does not count."""
    headers = request.headers
    if (request.method, request.url.path, headers.get("sec-fetch-dest")) == ("GET", "/", "document"):
        return False
    if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
        return True
    return headers.get("sec-fetch-site") in ("cross-site", "same-site")
