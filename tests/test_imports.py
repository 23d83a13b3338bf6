"""What importing does to a process, which only a new one can show."""

import subprocess
import sys
from decimal import Decimal

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.history import record_prices
from shopbot_scrapy.storage.watch_records import Plan, Rule
from shopbot_scrapy.storage.watches import add_watch
from tests.plumbing import describe
from tests.support import ROOT, Shop

COMMANDS = """
import sys
from shopbot_scrapy.commands.main import main

for command in ("--help", "shops", "watch list", "history", "history kettle --json"):
    sys.argv[1:] = command.split()
    try:
        main()
    except SystemExit as ending:
        assert not ending.code, command
    assert not {"scrapy", "twisted"} & sys.modules.keys(), command
"""

MODULES = """
import copyreg, gc, pathlib, sys
from importlib import import_module
from multiprocessing.reduction import ForkingPickler

def state():
    reducers = copyreg.dispatch_table | ForkingPickler._extra_reducers
    pickled = {kind for kind, reducer in reducers.items() if "scrapy" in f"{kind.__module__} {reducer.__module__}"}
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), sys.getswitchinterval(), pickled

before = state()
for folder in ("shopbot_scrapy", "spiders", "pipelines"):
    for path in sorted(pathlib.Path(folder).rglob("[!_]*.py")):
        import_module("shopbot_scrapy." + ".".join(path.with_suffix("").parts).removeprefix("shopbot_scrapy."))
        assert state() == before, path
        print(path)
assert "twisted.internet.reactor" not in sys.modules
"""


def output_of(script, bot):
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=bot.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_commands_that_do_not_crawl_do_not_import_scrapy(bot, serve):
    describe(bot, shop := serve(Shop()))
    add_watch(bot.learned, Plan({"q": "toaster"}, Rule("new")), "")
    record_prices(bot.learned, [Offer(shop="ann", title="Alder kettle", price=Decimal(12))], 0)
    printed = output_of(COMMANDS, bot)
    assert all(text in printed for text in ("Usage: shopbot", shop.name, "toaster", "Alder kettle at ann"))


def test_importing_a_module_leaves_the_collector_the_switch_interval_and_pickling_alone(bot):
    assert "spiders/shop.py" in output_of(MODULES, bot)
