import pytest

from shopbot_scrapy.watching.rules import Rule, Verdict
from shopbot_scrapy.watching.store import Plan, add_watch, claim_watch, load_watches, settle_check
from tests.web.support import PATIENCE, Receiver, SaleShop, running_server

BARGAIN = ("alder", "kettle", "--below=11", "--currency=usd")


@pytest.fixture
def receiver(bot, serve):
    """For watches on a shop that has been learned."""
    assert bot.learn(serve(SaleShop())).returncode == 0
    return serve(Receiver())


def test_a_watch_is_added_listed_and_removed_in_a_terminal(bot, receiver):
    added = bot.shopbot("watch", "add", "kettle", "--drop=15%", "--every=30", "--notify", receiver.address)
    assert "Added watch 1" in added.stderr
    assert load_watches(bot.learned)[0].plan.minutes == 30
    assert bot.shopbot("watch", "list").stdout == "1  kettle: a drop of 15%, by json (not checked yet)\n"
    assert bot.shopbot("watch", "remove", "1").returncode == 0
    assert "there is no watch 1" in bot.shopbot("watch", "remove", "1").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--drop=ten"], "plain number"),
        (["--below=5"], "currency"),
        (["--new", "--every=1"], "5 minutes"),
        (["--new", "--rise=5"], "give one of"),
        (["--new"], "Apprise"),
    ],
)
def test_a_wrong_watch_is_refused_with_its_cause(bot, options, cause):
    refused = bot.shopbot("watch", "add", "kettle", "--notify=secret", *options)
    assert refused.returncode == 2
    assert cause in refused.stderr and "secret" not in refused.stderr


def test_an_hourly_watch_is_due_for_an_hourly_job_that_starts_a_little_sooner(tmp_path):
    add_watch(tmp_path, Plan({"q": "kettle"}, Rule("new"), minutes=60), "json://127.0.0.1/")
    [watch] = load_watches(tmp_path)
    settle_check(tmp_path, watch, 0, "checked", lambda memory: Verdict(memory, []))
    assert [claim_watch(tmp_path, watch, now, early=False) for now in (3000, 3595)] == [False, True]


def test_the_server_checks_a_watch_unasked(bot, receiver):
    with running_server(bot) as server:
        assert server.client.get("/api/watches").json() == []
        bot.shopbot("watch", "add", *BARGAIN, "--notify", receiver.address)
        assert "Alder kettle" in receiver.messages.get(timeout=PATIENCE)


def test_an_alert_that_could_not_be_sent_comes_later_and_once(bot, receiver):
    bot.shopbot("watch", "add", *BARGAIN, "--notify", receiver.address)
    receiver.status = 500
    failed = bot.shopbot("watch", "run")
    assert failed.returncode == 1
    assert "1 alert not sent yet" in failed.stdout and "secret" not in failed.stdout + failed.stderr
    receiver.status = 200
    assert [bot.shopbot("watch", "run", "--all").returncode for _ in range(2)] == [0, 0]
    assert receiver.messages.qsize() == 1
