"""The caller's side: hands shops to nodes, and hands those that go unanswered to other nodes."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Generic
from uuid import uuid4

from scrapy.settings import BaseSettings

from shopbot_scrapy.cluster.messages import Answer, JobSummary, LogReader, Report
from shopbot_scrapy.cluster.node import Node, NodeError
from shopbot_scrapy.cluster.shards import Homes, changed_settings, pack, split_by_host
from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.crawling.signals import Listener
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.storage.hosts import save_hosts
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.text import counted, duration

POLL_SECONDS = 0.2
QUEUE_SECONDS = 15
"""How long a job may wait for its turn at a node. Scrapyd looks at its queue every 5 s."""
WITHDRAWAL_SECONDS = 3


@dataclass
class Dispatcher(Generic[Report]):
    """Each shop is with one node at a time, and `accept` gets at most one answer for it."""

    settings: BaseSettings
    store: Store
    listener: Listener
    nodes: list[Node]
    spider: str
    """The one that the nodes run."""
    report_type: type[Report]
    arguments: Callable[[Homes], Mapping[str, str]]
    """That spider's, for a share of the shops."""
    accept: Callable[[Answer[Report]], None]
    longest_silence: float
    """In seconds. A job that reports nothing for longer is taken to hang."""
    last_start: float = math.inf
    """By the event loop's clock. No job is started after it."""
    _open_jobs: dict[str, Node] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        if self.settings.get("SHOPBOT_RECORD") or self.settings.get("SHOPBOT_REPLAY"):
            raise WrongCallError("--record and --replay cannot be used with --node, whose traffic is elsewhere")

    async def close(self) -> None:
        """Stop the jobs that were left running when `dispatch` was cancelled."""
        await asyncio.gather(*map(self._withdraw, list(self._open_jobs)))

    async def dispatch(self, homes: Homes, nodes: list[Node] | None = None) -> None:
        """Returns when every shop has its answer, or has no node or time left. By default all nodes take part."""
        nodes = self.nodes if nodes is None else nodes
        if not nodes or asyncio.get_running_loop().time() >= self.last_start:
            return
        shares = dict(zip(nodes, split_by_host(homes, len(nodes)), strict=True))

        async def see_through(node: Node) -> None:
            if unanswered := await self._run_job(node, shares[node]):
                await self.dispatch(unanswered, [other for other in nodes if other != node])

        await for_each([node for node in nodes if shares[node]], see_through, at_once=len(nodes))

    async def _run_job(self, node: Node, homes: Homes) -> Homes:
        """Returns the shops that are still unanswered."""
        job, unanswered = uuid4().hex, dict(homes)
        for shop in homes:
            self.listener.progress(shop, f"with {node.url}")
        egg = await asyncio.to_thread(pack, self.store.shops, job, homes, self.arguments(homes))
        self._open_jobs[job] = node
        try:
            await node.start(job, egg, self.spider, changed_settings(self.settings))
            await self._follow(node, job, unanswered)
        except NodeError as error:
            if unanswered:
                self.listener.warn(f"node {node.url} left {counted(len(unanswered), 'shop')} unanswered: {error}")
        await self._withdraw(job)
        return unanswered

    async def _follow(self, node: Node, job: str, unanswered: Homes) -> None:
        """Only the job's own messages count, for Scrapyd calls a killed job finished too."""
        log = LogReader(job, self.report_type)
        heard_at = time.monotonic()
        while True:
            await asyncio.sleep(POLL_SECONDS)
            state = await node.state(job)  # asked first, so that a finished job's log is read to its end
            for message in log.read(await node.log(job, self.spider, log.offset)):
                heard_at = time.monotonic()
                if isinstance(message, JobSummary):
                    self._take_leave(node, message)
                    state = "finished"
                elif unanswered.pop(message.report.shop, None):
                    self.accept(message)
            if state not in ("pending", "running"):
                if unanswered:
                    raise NodeError("its job ended early; Scrapyd's own output may say why")
                return
            patience = QUEUE_SECONDS if state == "pending" else self.longest_silence
            if time.monotonic() - heard_at > patience:
                raise NodeError(f"its job was {state} for {duration(patience)} with no word")

    def _take_leave(self, node: Node, summary: JobSummary) -> None:
        for warning in summary.warnings:
            self.listener.warn(f"node {node.url}: {warning}")
        with self.store.bookkeeping("robots.txt files"):
            save_hosts(self.store.folder, summary.hosts, forget_before=0)

    async def _withdraw(self, job: str) -> None:
        with suppress(NodeError, TimeoutError):
            async with asyncio.timeout(WITHDRAWAL_SECONDS):
                await self._open_jobs[job].withdraw(job)
        self._open_jobs.pop(job, None)
