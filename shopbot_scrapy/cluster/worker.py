"""A job's side: sets up its shard, and reports each shop the moment that it is done."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from scrapy import signals
from scrapy.crawler import Crawler

from shopbot_scrapy.cluster.messages import SHARD_FILE, Answer, JobSummary, Report, Shard, log_line
from shopbot_scrapy.crawling.signals import Listener, shop_finished
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.hosts import load_hosts, save_hosts
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.shop_state import load_shop_state, save_shop_state


class ShardWorker:
    def __init__(
        self,
        crawler: Crawler,
        learned: LearnedShops,
        listener: Listener,
        offers_of: Callable[[str], list[Offer]] = lambda _: [],
    ) -> None:
        self._crawler, self._learned, self._listener = crawler, learned, listener
        shard_file, log_file = self._learned.folder / SHARD_FILE, crawler.settings.get("LOG_FILE")
        if not (log_file and shard_file.is_file()):
            raise WrongCallError(
                f"{crawler.spidercls.name} is started by --node, on a Scrapyd node that has a logs_dir"
            )
        self._log = Path(log_file)
        self._offers_of = offers_of
        self.shard = msgspec.msgpack.decode(shard_file.read_bytes(), type=Shard)
        for shop, state in self.shard.states.items():
            save_shop_state(self._learned, shop, state)
        save_hosts(self._learned.folder, self.shard.hosts, forget_before=0)
        crawler.signals.connect(self._send_answer, shop_finished)
        crawler.signals.connect(self._send_summary, signals.engine_stopped)

    def _send_answer(self, report: Report) -> None:
        if not self._crawler.crawling:  # cut short by a stop, and so left to another node
            return
        changes = load_shop_state(self._learned, report.shop).changes_since(self.shard.states[report.shop])
        self._send(Answer(report, self._offers_of(report.shop), changes))

    def _send_summary(self) -> None:
        before = {host.origin: host for host in self.shard.hosts}
        hosts = [host for origin, host in load_hosts(self._learned.folder).items() if host != before.get(origin)]
        self._send(JobSummary(hosts, self._listener.warnings))

    def _send(self, message: Answer[Report] | JobSummary) -> None:
        with self._log.open("ab") as log:
            log.write(log_line(self.shard.job, message))
