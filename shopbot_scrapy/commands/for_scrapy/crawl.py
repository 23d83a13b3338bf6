"""`scrapy crawl`, with each shop's outcome on stderr, one-line errors and an exit status that means something."""

from argparse import Namespace
from pathlib import Path
from urllib.parse import urlsplit

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from w3lib.url import file_uri_to_path

from shopbot_scrapy.addon import FEED_EXPORTERS
from shopbot_scrapy.commands.lines import Listeners, correction_line, report_lines, say
from shopbot_scrapy.commands.running import exit_on_error, run_spider, tune_interpreter
from shopbot_scrapy.crawling.loader import own_spiders
from shopbot_scrapy.crawling.setting_checks import change_settings, refuse_unworkable
from shopbot_scrapy.crawling.signals import offer_checked, shop_finished, warned
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.storage.files import is_writable


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: Namespace) -> None:
        assert self.settings is not None
        tune_interpreter()
        with exit_on_error():
            change_settings(self.settings, dict(pair.split("=", 1) for pair in opts.set if "=" in pair))
            self.settings["FEED_EXPORTERS"].setdict(FEED_EXPORTERS, "addon")  # -o is checked before add-ons run
            try:
                super().process_options(args, opts)
            except UsageError as error:
                raise WrongCallError(str(error)) from None
            if args and args[0] in own_spiders():  # before Scrapy starts a reactor with them
                refuse_unworkable(self.settings)

    def run(self, args: list[str], opts: Namespace) -> None:
        assert isinstance(self.crawler_process, AsyncCrawlerProcess) and self.settings is not None
        with exit_on_error():
            spiders = self.crawler_process.spider_loader.list()
            if len(args) != 1 or args[0] not in spiders:
                raise WrongCallError(f"name one spider to run: {', '.join(spiders)}")
            for feed in map(str, self.settings.getdict("FEEDS")):
                if (path := _local_file(feed)) and not is_writable(path):
                    raise WrongCallError(f"cannot write the feed to {feed}")
            listeners: Listeners = {shop_finished: _print_report, offer_checked: _print_check, warned: say}
            spider = run_spider(self.crawler_process, args[0], opts.spargs, listeners)
            self.exitcode = getattr(spider, "exit_status", 0)  # a user's own spider has none


def _local_file(feed: str) -> Path | None:
    """None for a feed that goes elsewhere, or whose name Scrapy has yet to fill in."""
    if "%(" in feed:
        return None
    return {"": Path(feed), "file": Path(file_uri_to_path(feed))}.get(urlsplit(feed).scheme)


def _print_report(report: ShopReport | LearningReport) -> None:
    for line in report_lines(report):
        say(line)


def _print_check(offer: Offer, corrections: list[str]) -> None:
    if corrections:
        say(correction_line(offer, corrections))
