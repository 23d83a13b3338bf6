"""Sends a shop's access settings to that shop alone.

The download handler adds them to a copy of each request, as the last step before the network. No middleware, redirect,
cache, log or learner ever holds a request that has them.
"""

import hashlib
import json
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import cached_property
from html import escape
from urllib.parse import quote, unquote, urlsplit

from scrapy import exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.http import Request, Response
from w3lib.http import basic_auth_header

from shopbot_scrapy.errors import ShopError, StorageError, WrongCallError
from shopbot_scrapy.reading.pages.page import plain_words
from shopbot_scrapy.storage.access import Access, StoredAccess, load_access
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.vocabulary import markup_pattern
from shopbot_scrapy.ways.site import Site

_KEY_LIKE = re.compile(r"(?!.*://)(?=.*\d)(?=.*[A-Za-z])\S{8,}|[\w+=-]{16,}")
"""Any other value, such as a currency, a region or an address, may stand in a page by chance."""
_NOT_A_CODE = re.compile(r"(?!.*://)(?=.*[A-Za-z])(?:.*\d.*|.{4,})")
_AS_A_VALUE = (rb"([?&;][\w.-]+=|\bvalue=[\"']?)%s(?=[&#\"'\s>]|$)", rb'("\s*:\s*")%s(?=")')
"""In an address, a form's field or JSON. Elsewhere a short secret may be a word of a title."""
_AS_A_WORD = (rb"()(?<![\w/<.-])%s(?![\w/=-])",)
"""But no step of a path, and no name of a tag or an attribute, which a replay needs."""
_NO_SECRET = re.compile(r"accept.*|content-type|cache-control|x-forwarded-.*|x-requested-with", re.IGNORECASE)
_PROXY_FAILURES = (exceptions.DownloadConnectionRefusedError, exceptions.CannotResolveHostError, TunnelError)


class AccessSettings:
    """Those of all shops, for one run."""

    def __init__(self, learned: LearnedShops) -> None:
        self._learned = learned

    @cached_property
    def by_site(self) -> dict[str, StoredAccess]:
        with suppress(StorageError):  # the spider reports a database that cannot be used
            return {Site(stored.home).name: stored for stored in load_access(self._learned.folder).values()}
        return {}

    def of(self, home: str) -> Access:
        stored = self.by_site.get(Site(home).name)
        return stored.access if stored else Access()

    def grant(self, home: str, access: Access) -> None:
        """For this run only."""
        self.by_site[Site(home).name] = StoredAccess(home, access)

    def for_request(self, visited: Site, url: str) -> Access | None:
        """The settings of the shop that is being visited, if the URL is that shop's and no less secure."""
        if not self.by_site or not (stored := self.by_site.get(Site(visited.home).name)):
            return None
        site = Site(stored.home)
        if not site.hosts(url) or (site.home.startswith("https:") and not url.startswith("https:")):
            return None
        holders = [other for other in (site, *self._learned_sites) if other.holds(url)]
        innermost = max(holders, key=lambda other: len(urlsplit(other.home).path.rstrip("/")), default=site)
        return stored.access if innermost.name == site.name else None

    @cached_property
    def _learned_sites(self) -> list[Site]:
        sites = []
        for name in self._learned.names():
            with suppress(StorageError):
                sites.append(Site(self._learned.load(name).home))
        return sites


async def download_with(access: Access, request: Request, send: Callable[[Request], Awaitable[Response]]) -> Response:
    try:
        access = access.resolved()
    except WrongCallError as error:
        raise ShopError("broken", str(error)) from None
    masks = _Masks(access, urlsplit(request.url).netloc)
    sent = masks.unmasked(request)
    _authorise(sent, access)
    try:
        response = await send(sent)
    except _PROXY_FAILURES as error:
        if not access.proxy:
            raise
        reason = "would not connect to it" if isinstance(error, TunnelError) else "cannot be reached"
        raise ShopError("unreachable", f"its proxy {reason}") from None
    except exceptions.DownloadTimeoutError:  # its text has the address as it was sent
        raise exceptions.DownloadTimeoutError(f"Getting {request.url} took too long.") from None
    if response.status == 407:
        raise ShopError("unreachable", "its proxy asks for a password (HTTP 407)")
    request.meta["download_latency"] = sent.meta.get("download_latency")
    # The person's cookies win anyway. Kept out of the jar, they cannot reach another host or a log.
    response.headers.setlist("Set-Cookie", _other_cookies(response.headers.getlist("Set-Cookie"), access))
    return masks.masked(response)


def without_secrets(access: Access, url: str, page: bytes) -> bytes:
    """For a page that may be sent to others: a short secret goes wherever it stands as a word."""
    return _Masks(access.resolved(), urlsplit(url).netloc).mask(page, _AS_A_WORD)


def _authorise(request: Request, access: Access) -> None:
    request.headers.update(access.headers)
    if access.cookies:
        jarred = _other_cookies((request.headers.get("Cookie") or b"").split(b"; "), access)
        given = [f"{name}={value}".encode() for name, value in access.cookies.items()]
        request.headers["Cookie"] = b"; ".join(filter(None, given + jarred))
    if access.user:
        name, _, password = access.user.partition(":")
        request.headers["Authorization"] = basic_auth_header(name, password, "utf-8")
    if access.proxy:
        proxy = urlsplit(access.proxy if "://" in access.proxy else f"http://{access.proxy}")
        request.meta["proxy"] = f"{proxy.scheme}://{proxy.netloc.rpartition('@')[2]}"
        request.headers.pop("Proxy-Authorization", None)  # the environment's proxy's
        if proxy.username:
            name, password = unquote(proxy.username), unquote(proxy.password or "")
            request.headers["Proxy-Authorization"] = basic_auth_header(name, password, "utf-8")


def _other_cookies(cookies: Iterable[bytes], access: Access) -> list[bytes]:
    return [cookie for cookie in cookies if cookie.partition(b"=")[0].strip().decode("latin-1") not in access.cookies]


class _Masks:
    """A shop may repeat a secret in a link or a hidden field. ShopBot sees a placeholder there, and sends the secret.

    A placeholder comes from the setting's name, so one in a learned file outlasts a change of the secret.
    """

    def __init__(self, access: Access, host: str) -> None:
        headers = {name.lower(): value for name, value in access.headers.items() if not _NO_SECRET.fullmatch(name)}
        values = {f"header {name}": value.rpartition(" ")[2] for name, value in headers.items()}  # after "Bearer"
        values |= {f"cookie {name}": value for name, value in access.cookies.items()}
        user, _, values["password"] = (access.user or "").partition(":")
        if access.user:
            values["basic token"] = basic_auth_header(user, values["password"], "utf-8").decode().removeprefix("Basic ")
        self._secrets = {
            f"secret{hashlib.sha256(name.encode()).hexdigest()[:12]}".encode(): value
            for name, value in values.items()
            if (_KEY_LIKE.fullmatch(value) or _is_short_secret(name, value)) and value not in host
        }

    def unmasked(self, request: Request) -> Request:
        """Always a copy."""
        is_form = b"urlencoded" in (request.headers.get("Content-Type") or b"")
        headers = {name: list(map(self._unmask, values)) for name, values in request.headers.items()}
        return request.replace(
            url=self._unmask(request.url.encode(), quoted=True).decode(),
            body=self._unmask(request.body, quoted=is_form),
            # Nothing can be masked in a compressed answer.
            headers=headers | ({b"Accept-Encoding": [b"identity"]} if self._secrets else {}),
        )

    def masked(self, response: Response) -> Response:
        return response.replace(
            url=self.mask(response.url.encode()).decode(),
            body=self.mask(response.body),
            headers={name: list(map(self.mask, values)) for name, values in response.headers.items() if values},
        )

    def _unmask(self, text: bytes, quoted: bool = False) -> bytes:
        for placeholder, secret in self._secrets.items():
            text = text.replace(placeholder, (quote(secret, safe="") if quoted else secret).encode())
        return text

    def mask(self, text: bytes, places: Iterable[bytes] = _AS_A_VALUE) -> bytes:
        """`places` are where a short secret is masked."""
        for placeholder, secret in self._secrets.items():
            in_json = json.dumps(secret)[1:-1]
            for spelling in (secret, quote(secret, safe=""), escape(secret), in_json, in_json.replace("/", "\\/")):
                if _KEY_LIKE.fullmatch(secret):
                    text = text.replace(spelling.encode(), placeholder)
                elif spelling.encode() in text:
                    for place in places:
                        text = re.sub(place % re.escape(spelling.encode()), rb"\g<1>" + placeholder, text)
        return text


def _is_short_secret(name: str, value: str) -> bool:
    """Only its name tells. A bare number could be a price, and a few letters a currency."""
    is_named = name == "password" or markup_pattern("requests.credential").search(plain_words(name))
    return bool(is_named and _NOT_A_CODE.fullmatch(value))
