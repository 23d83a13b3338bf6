"""Each test kills a process just before one of its statements runs, with a transaction open."""

import signal
import subprocess
import sys

from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.outbox import CLAIM_SECONDS
from shopbot_scrapy.storage.watch_records import Memory, Plan, Rule, Verdict
from shopbot_scrapy.storage.watches import add_watch, claim_watch, load_watches, settle_check
from tests.support import ROOT

PRELUDE = """
import os, signal, sqlite3, sys
from decimal import Decimal
from pathlib import Path
from shopbot_scrapy.watching.rules import Memory, Verdict
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage import history
from shopbot_scrapy.storage import watches

folder, fatal_text, connect = Path(sys.argv[1]), sys.argv[2], sqlite3.connect

def doomed(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: fatal_text in statement and os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect = doomed
"""


def killed_at(fatal_text, script, folder):
    process = subprocess.run([sys.executable, "-c", PRELUDE + script, folder, fatal_text], cwd=ROOT)
    assert process.returncode == -signal.SIGKILL


def test_a_kill_amid_prices_keeps_the_earlier_searches_whole(tmp_path):
    script = """
for shops in (["saved", "also saved"], ["half written", "fatal"]):
    history.record_prices(folder, [Offer(shop=shop, title="T", price=Decimal(1)) for shop in shops], now=1)
"""
    killed_at("fatal", script, tmp_path)
    with transaction(tmp_path) as database:
        assert {row["shop"] for row in database.execute("SELECT shop FROM prices")} == {"saved", "also saved"}


def test_a_kill_between_seeing_a_change_and_queuing_its_alert_leaves_it_to_be_seen_again(tmp_path):
    add_watch(tmp_path, Plan({"q": "kettle"}, Rule("new")), "json://127.0.0.1/")
    script = """
verdict = Verdict(Memory(shops=frozenset("s")), ["news"])
[watch] = watches.load_watches(folder)
watches.claim_watch(folder, watch, 1, early=False)
watches.settle_check(folder, watch, 1, "checked", lambda _: verdict)
"""
    killed_at("INSERT INTO alerts", script, tmp_path)
    [watch] = load_watches(tmp_path)
    assert (watch.status, watch.unsent) == ("not checked yet", 0)
    assert claim_watch(tmp_path, watch, 1 + CLAIM_SECONDS, early=False)
    settle_check(tmp_path, watch, 2, "checked", lambda memory: Verdict(memory, ["news"] if memory == Memory() else []))
    assert load_watches(tmp_path)[0].unsent == 1
