"""One Scrapyd node, through its JSON API."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Literal, Self
from urllib.parse import unquote

import aiohttp
import msgspec
from w3lib.http import basic_auth_header

from shopbot_scrapy.errors import ShopbotError, WrongCallError
from shopbot_scrapy.ways.site import web_address

PROJECT = "shopbot"
CONNECT_SECONDS = 5
ANSWER_SECONDS = 10
DEPLOY_SECONDS = 60
# Not urlsplit, to which a password with a "/" or "#" in it is part of the address.
_ADDRESS = re.compile(r"(?P<scheme>\w+://|)(?:(?P<credentials>.*)@)?(?P<place>.*)")

JobState = Literal["pending", "running", "finished"]


class NodeError(ShopbotError):
    """A node did not do its part. The cure is another node."""


class _Reply(msgspec.Struct):
    status: Literal["ok", "error"]
    message: str = ""
    currstate: JobState | None = None


@dataclass(frozen=True)
class Node:
    """A job's name is also that of the project version which it runs."""

    url: str
    """Without the password, and so fit to print."""
    authorization: str | None = field(default=None, repr=False, compare=False)

    @classmethod
    def at(cls, typed: str) -> Self:
        parts = _ADDRESS.match(typed.strip())
        assert parts
        try:
            url = web_address(parts["scheme"] + parts["place"]).rstrip("/")
        except WrongCallError:
            raise WrongCallError("write a node's address like http://user:password@host:6800") from None
        user, _, password = map(unquote, (parts["credentials"] or "").partition(":"))
        user = user or os.environ.get("SHOPBOT_NODE_USER", "")
        password = password or os.environ.get("SHOPBOT_NODE_PASSWORD", "")
        if password and not user:
            raise WrongCallError(f"the password for {url} needs a user name; set SHOPBOT_NODE_USER")
        return cls(url, basic_auth_header(user, password, "utf-8").decode() if user else None)

    async def start(self, job: str, egg: bytes, spider: str, settings: dict[str, str]) -> None:
        await self._call("GET", "daemonstatus")  # finds a dead node out sooner than a deployment would
        upload = aiohttp.FormData({"project": PROJECT, "version": job})
        upload.add_field("egg", egg, filename=f"{PROJECT}.egg")
        await self._call("POST", "addversion", DEPLOY_SECONDS, data=upload)
        order = {"project": PROJECT, "_version": job, "jobid": job, "spider": spider}
        changes = [("setting", f"{name}={value}") for name, value in settings.items()]
        await self._call("POST", "schedule", data=[*order.items(), *changes])

    async def state(self, job: str) -> JobState | None:
        """None for a job that it does not know, as after a restart."""
        return (await self._call("GET", "status", params={"job": job})).currstate

    async def log(self, job: str, spider: str, offset: int) -> bytes:
        """What the job's log has from that byte on."""
        path = f"logs/{PROJECT}/{spider}/{job}.log"
        async with self._request("GET", path, ANSWER_SECONDS, headers={"Range": f"bytes={offset}-"}) as response:
            if response.status == HTTPStatus.OK:
                return (await response.read())[offset:]
            return await response.read() if response.status == HTTPStatus.PARTIAL_CONTENT else b""

    async def withdraw(self, job: str) -> None:
        """Stop the job if it has not ended, and delete its egg."""
        with suppress(NodeError):  # it may be ending at this very moment
            await self._call("POST", "cancel", data={"project": PROJECT, "job": job})
        await self._call("POST", "delversion", data={"project": PROJECT, "version": job})

    async def _call(self, method: str, service: str, seconds: float = ANSWER_SECONDS, **options: Any) -> _Reply:
        async with self._request(method, f"{service}.json", seconds, **options) as response:
            try:
                reply = msgspec.json.decode(await response.read(), type=_Reply)
            except ValueError:
                raise NodeError(f"it does not answer as Scrapyd does (HTTP {response.status})") from None
        if reply.status == "error":
            cause = reply.message.strip().rpartition("\n")[2]  # it may be a whole traceback
            raise NodeError(f"{service}.json failed: {cause}")
        return reply

    @asynccontextmanager
    async def _request(
        self, method: str, path: str, seconds: float, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {"Authorization": self.authorization} if self.authorization else {}
        timeout = aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=seconds)
        try:
            async with (
                aiohttp.ClientSession(headers=headers, timeout=timeout) as session,
                session.request(method, f"{self.url}/{path}", allow_redirects=False, **options) as response,
            ):
                if response.status == HTTPStatus.UNAUTHORIZED:
                    raise NodeError("the user or password is wrong; set SHOPBOT_NODE_USER and SHOPBOT_NODE_PASSWORD")
                yield response
        except TimeoutError:
            raise NodeError("it does not answer") from None
        except aiohttp.ClientError as error:
            raise NodeError(f"it cannot be reached ({error})") from None


def nodes_named(addresses: str) -> list[Node]:
    """One address on each line."""
    if not addresses.strip():
        raise WrongCallError("name a Scrapyd node, as in http://host:6800")
    return list(dict.fromkeys(map(Node.at, filter(str.strip, addresses.split("\n")))))
