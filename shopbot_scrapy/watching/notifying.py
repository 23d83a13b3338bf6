"""Sends the outbox through Apprise."""

import asyncio
import json
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from threading import Thread

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, OverflowMode

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.outbox import claim_alert, due_alerts, settle_alert

TITLE = "ShopBot"
ADDRESSES_AT_ONCE = 64
TIMEOUTS_IN_A_DEADLINE = 8
_TARGET_LISTS = ("topics", "targets")
_ROOM_FOR_THE_TITLE = 32
_NTFY_BYTES = 4096
"""A longer message becomes an attachment, or is refused. So does one that JSON's escapes make twice as long."""


def check_address(address: str) -> None:
    if address and len(_apprise(address)) != 1:
        raise WrongCallError("give one notification address that Apprise knows, such as ntfy://TOPIC")


def send(address: str, body: str) -> bool:
    """Whether each of the address's targets took it."""
    outcomes = [_deliver(target, body) for target in _targets(address)]
    return bool(outcomes) and all(outcomes)


def _targets(address: str) -> list[NotifyBase]:
    """A service for each topic, chat or recipient, since Apprise says only whether all of them took a message."""
    services = []
    for service in _apprise(address):
        name = next((name for name in _TARGET_LISTS if isinstance(getattr(service, name, None), list)), "")
        targets = getattr(service, name, [])
        for target in targets if len(targets) > 1 else ():
            services.append(single := _apprise(address)[0])
            setattr(single, name, [target])
        services += [service] * (len(targets) <= 1)
    return services


def _deliver(service: NotifyBase, body: str) -> bool:
    """A person who has set Apprise's `overflow` gets what that does to a long message."""
    if service.overflow_mode == OverflowMode.UPSTREAM:
        body = shortened(body, partial(_fits, service))
    outcomes: list[object] = []
    notify = partial(Apprise(service, asset=service.asset).notify, body, title=TITLE, body_format=NotifyFormat.TEXT)
    # A timeout holds for each read, so a server that trickles would keep the thread, and the process, for ever.
    sending = Thread(target=lambda: outcomes.append(notify()), daemon=True)
    sending.start()
    sending.join(TIMEOUTS_IN_A_DEADLINE * service.socket_read_timeout)
    return any(outcomes)


def _apprise(address: str) -> Apprise:
    for library in ("apprise", "urllib3"):  # their messages quote the address, which holds the secret
        logging.getLogger(library).propagate = False
    # With no deadline Apprise sends in this thread. Its own few are shared, and slow addresses would take them all.
    # A redirect would take the address's headers to another host, and lose the message.
    return Apprise(address, asset=AppriseAsset(async_mode=False, service_timeout=0, http_redirects=False))


def shortened(body: str, fits: Callable[[str], bool]) -> str:
    r"""The heading and as many whole lines as fit, with a count of the rest. The first is cut if even it does not fit.

    >>> shortened("kettle\nAlder 10.00\nBirch 12.00\nCedar 14.00", lambda text: len(text) < 32)
    'kettle\nAlder 10.00\nand 2 more'
    """
    lines = body.split("\n")
    first = (lines[1:] or lines)[0]
    fewer = ("\n".join([*lines[:count], f"and {len(lines) - count} more"]) for count in range(len(lines) - 1, 1, -1))
    cut = (first[:length] for length in range(len(first), 0, -1))
    return next(filter(fits, chain([body], fewer, cut)), first)


def _fits(service: NotifyBase, body: str) -> bool:
    text = body + " " * _ROOM_FOR_THE_TITLE
    if service.service_name == "ntfy":
        return len(text.encode()) <= _NTFY_BYTES and len(json.dumps(text)) <= service.body_maxlen
    return len(text.encode()) <= service.body_maxlen and not 0 < service.body_max_line_count <= text.count("\n")


class Sender:
    """Each address gets its alerts in order, in a thread of its own, so that a slow one holds up no other."""

    def __init__(self, folder: Path) -> None:
        self.failures = 0
        self._folder = folder
        self._threads = ThreadPoolExecutor(ADDRESSES_AT_ONCE)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._under_way: dict[int, asyncio.Task[None]] = {}

    async def start_sending(self, early: bool = False) -> None:
        """The alerts that are due, and with `early` also those that wait for a retry."""
        for number, address in await asyncio.to_thread(due_alerts, self._folder, time.time(), early):
            if number not in self._under_way:
                self._under_way[number] = asyncio.create_task(self._send_in_turn(number, address, early))

    async def wait(self, seconds: float | None = None) -> None:
        """Until what is under way has been tried. After `seconds`, that goes on unwatched."""
        if self._under_way:
            await asyncio.wait(self._under_way.values(), timeout=seconds)

    async def _send_in_turn(self, number: int, address: str, early: bool) -> None:
        try:
            async with self._turns[address]:
                has_failed = await asyncio.get_running_loop().run_in_executor(self._threads, self._try, number, early)
            self.failures += has_failed
        except Exception as error:  # its claim runs out, and it is tried again
            self.failures += 1
            logging.getLogger(__name__).error("An alert was not sent: %r", error)
        finally:
            del self._under_way[number]

    def _try(self, number: int, early: bool) -> bool:
        """Whether it failed. It has not if another process has taken it."""
        if (alert := claim_alert(self._folder, time.time(), number, early)) is None:
            return False
        targets = dict(enumerate(_targets(alert.notify)))
        reached = frozenset(at for at in targets if at in alert.reached or _deliver(targets[at], alert.body))
        is_sent = bool(targets) and len(reached) == len(targets)
        settle_alert(self._folder, alert._replace(reached=reached), is_sent, time.time())
        return not is_sent
