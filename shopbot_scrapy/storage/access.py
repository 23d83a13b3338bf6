"""A shop's access settings: the headers, cookies, password and proxy that a person has given for it.

They are secrets, so they are kept in the database, which only its owner can read, and no message repeats a value.
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.database import execute, transaction
from shopbot_scrapy.storage.identities import shop_file

ACCESS_ARGUMENTS = ("header", "cookie", "user", "proxy")
UNSET = "unset"
MAX_VALUE_LENGTH = 8000

_VARIABLE = re.compile(r"\$\{(\w+)\}", re.ASCII)
_NAME = re.compile(r"[\w!#$%&'*+.^`|~\[\]-]+", re.ASCII)
_IDENTIFYING = re.compile(r"user-agent|sec-ch-ua.*", re.IGNORECASE)
_OF_THE_CONNECTION = frozenset(
    ("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "proxy-authorization")
)


class Access(Struct, frozen=True, omit_defaults=True):
    """A value may name environment variables, as `${NAME}`."""

    headers: dict[str, str] = {}
    cookies: dict[str, str] = {}
    user: str | None = None
    """As NAME:PASSWORD, for HTTP basic authentication."""
    proxy: str | None = None

    def __bool__(self) -> bool:
        return bool(self.headers or self.cookies or self.user or self.proxy)

    def __repr__(self) -> str:
        return f"<Access: {self.describe()}>"

    def describe(self) -> str:
        names = [*(f"header {name}" for name in self.headers), *(f"cookie {name}" for name in self.cookies)]
        return ", ".join(names + ["a password"] * bool(self.user) + ["a proxy"] * bool(self.proxy)) or "none"

    def changed(self, typed: Mapping[str, str]) -> Self:
        """`typed` has a line for each use of an option. A name replaces its namesake, and `unset` forgets them all.

        >>> Access(user="ann:pw").changed({"header": "X-Key: k7", "cookie": "a=1; b=2", "user": "unset"})
        <Access: header X-Key, cookie a, cookie b>
        """
        headers, cookies = dict(self.headers), dict(self.cookies)
        for line in _lines(typed, "cookie"):
            cookies = {} if line == UNSET else cookies | _cookies_in(line)
        for line in _lines(typed, "header"):
            if line == UNSET:
                headers = {}
                continue
            name, value = _pair(line, ":", "write a header as 'Name: value'")
            if name.lower() == "cookie":
                cookies |= _cookies_in(value)
            else:
                headers = {old: kept for old, kept in headers.items() if old.lower() != name.lower()} | {name: value}
        user, proxy = (typed.get(name, "").strip() or getattr(self, name) for name in ("user", "proxy"))
        access = type(self)(headers, cookies, None if user == UNSET else user, None if proxy == UNSET else proxy)
        access._check()
        return access

    def resolved(self) -> Self:
        """With the environment's values. Raises WrongCallError if one is missing or unfit."""
        access = self._mapped(lambda value: _VARIABLE.sub(_from_environment, value))
        access._check()
        return access

    def _mapped(self, change: Callable[[str], str]) -> Self:
        headers, cookies = ({name: change(v) for name, v in pairs.items()} for pairs in (self.headers, self.cookies))
        return type(self)(headers, cookies, self.user and change(self.user), self.proxy and change(self.proxy))

    def _check(self) -> None:
        self._mapped(_plain)
        for name in self.headers:
            if _IDENTIFYING.fullmatch(name):
                raise WrongCallError(f"the header {name} cannot be set: ShopBot always says who it is")
            if name.lower() in _OF_THE_CONNECTION:
                raise WrongCallError(f"the header {name} cannot be set: it belongs to the connection")
        if self.user and "authorization" in map(str.lower, self.headers):
            raise WrongCallError("a shop can have a user or an Authorization header, but not both")
        if self.user and ":" not in self.user and not _VARIABLE.search(self.user):
            raise WrongCallError("write the user as NAME:PASSWORD")
        if self.proxy and not _VARIABLE.search(self.proxy) and not _is_proxy(self.proxy):
            raise WrongCallError("write the proxy as http://HOST:PORT, or as http://USER:PASSWORD@HOST:PORT")


class StoredAccess(NamedTuple):
    home: str
    """The address that it was given for. It does not follow a learned file that comes to name another."""
    access: Access


def load_access(folder: Path) -> dict[str, StoredAccess]:
    return {
        shop: StoredAccess(home, msgspec.json.decode(access, type=Access))
        for shop, home, access in execute(folder, "SELECT shop_name(shop), home, access FROM shop_access")
        if shop_file(folder, shop).exists()
    }


def save_access(folder: Path, shop: str, home: str, access: Access) -> None:
    with transaction(folder) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("DELETE FROM shop_access WHERE shop = shop_id(?)", [shop])
        if access:
            row = [shop, home, msgspec.json.encode(access).decode()]
            database.execute("INSERT INTO shop_access VALUES (shop_id(?), ?, ?)", row)


def _lines(typed: Mapping[str, str], option: str) -> list[str]:
    return list(filter(None, map(str.strip, typed.get(option, "").split("\n"))))


def _pair(text: str, mark: str, advice: str) -> tuple[str, str]:
    name, _, value = map(str.strip, text.partition(mark))
    if mark not in text or not _NAME.fullmatch(name):
        raise WrongCallError(advice)
    return name, value


def _cookies_in(line: str) -> dict[str, str]:
    return dict(_pair(pair, "=", "write a cookie as NAME=VALUE") for pair in line.split(";") if pair.strip())


def _plain(value: str) -> str:
    if not value.isprintable() or len(value) > MAX_VALUE_LENGTH:
        raise WrongCallError(f"an access setting must be one line of at most {MAX_VALUE_LENGTH} characters")
    return value


def _from_environment(variable: re.Match[str]) -> str:
    if not (value := os.environ.get(variable[1], "").strip()):
        raise WrongCallError(f"its access settings need the environment variable {variable[1]}, which is not set")
    return value


def _is_proxy(address: str) -> bool:
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and parts.path in "/"
    except ValueError:
        return False
