"""A run is recorded with its shops up, and replayed by someone else with them gone."""

import json
import re

import pytest

from tests.crawling.test_access import OPTIONS, TradeShop, secrets_in
from tests.every_way import PATIENTLY, WAYS, by_shop, shops_for
from tests.learning.test_plain_shops import MultipartShop, TokenShop
from tests.plumbing import describe, refusing
from tests.support import Answer, Bot, Shop, expected, serving


@pytest.fixture
def stranger(tmp_path_factory):
    return Bot(tmp_path_factory.mktemp("stranger"))


def timeless(offers):
    return [offer | {"seen_at": None, "notes": None} for offer in offers]


def test_a_search_is_replayed_in_every_way_with_its_failures(bot, stranger):
    recording = bot.folder / "recording"
    with shops_for(bot), refusing() as down:
        describe(bot, down)
        bot.shop("kettle", shops="form,catalogue")  # so that robots.txt and the catalogue are stored, and not fetched
        live = bot.shop("kettle", *PATIENTLY, "-s", f"SHOPBOT_RECORD={recording}", deadline=200)
    replayed = stranger.shop("kettle", *PATIENTLY, "-s", f"SHOPBOT_REPLAY={recording}", deadline=200)
    assert by_shop(replayed.offers) == dict.fromkeys(WAYS, expected("kettle"))
    assert timeless(replayed.offers) == timeless(live.offers)
    assert replayed.reports[down.name]["reason"] == "it refuses connections"
    assert not stranger.learned.exists()

    other = stranger.shop("blender", "-s", f"SHOPBOT_REPLAY={recording}", shops="form")
    assert other.reports["form"]["reason"].endswith("q=blender is not in the recording")


class EchoingShop(Shop):
    def box(self):
        field = '<input type="hidden" name="trade" value="k7"><button>'
        return "<p>Your key is k7.</p>" + super().box().replace("<button>", field)

    def answer(self, request):
        is_refused = request.path == self.search_path and request.values.get("trade") != "k7"
        return Answer("No key", 403) if is_refused else super().answer(request)


def test_a_short_secret_that_the_shop_repeats_is_in_no_file(bot, stranger, serve):
    shop, recording = serve(EchoingShop()), bot.folder / "recording"
    bot.shopbot("learn", shop.home, "--header", "X-Key: k7", *PATIENTLY, "--record", recording)
    assert bot.shop("kettle", "-s", f"SHOPBOT_RECORD={recording}").found(shop) == expected("kettle")
    files = [path for path in bot.folder.rglob("*") if path.suffix in (".json", ".html")]
    assert not [path for path in files if re.search(r"\bk7\b", path.read_text())]
    assert stranger.shop("kettle", "-s", f"SHOPBOT_REPLAY={recording}").found(shop) == expected("kettle")


def test_learning_is_replayed_and_replaces_no_file(bot, stranger):
    recording = bot.folder / "recording"
    with serving(TokenShop()) as token, serving(MultipartShop()) as multipart:
        learn = ("learn", token.home, multipart.home, *PATIENTLY)
        assert bot.shopbot(*learn, "--record", recording).returncode == 0
    learned = bot.description(token)
    assert stranger.shopbot(*learn, "--replay", recording).returncode == 0
    for shop in (token, multipart):
        assert stranger.description(shop) | {"learned_at": ""} == bot.description(shop) | {"learned_at": ""}
    assert "its present file was kept" in bot.shopbot(*learn, "--replay", recording).stderr
    assert bot.description(token) == learned
    assert b"session=1" not in (recording / "001-learn" / "traffic.json").read_bytes()


def test_a_recording_has_no_secret_and_needs_none(bot, stranger):
    recording = bot.folder / "recording"
    with serving(TradeShop()) as shop:
        bot.shopbot("learn", shop.home, *OPTIONS, *PATIENTLY, "--record", recording)
        bot.shopbot("shops", "explain", shop.name, "kettle", "--record", recording)
    assert sorted(path.name for path in recording.iterdir()) == ["001-learn", "002-explain"]
    assert not secrets_in([path.read_bytes() for path in recording.rglob("*") if path.is_file()])
    trace = json.loads(
        stranger.shopbot("shops", "explain", shop.name, "kettle", "--replay", recording, "--json").stdout
    )
    assert by_shop(trace["offers"]) == {shop.name: expected("kettle")}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--replay", "{}/nothing"), "has no recording of `learn`"),
        (("--replay", "{}"), "cannot replay"),
        (("--record", "{}/001-learn/traffic.json"), "cannot record in"),
        (("--record", "{}", "--replay", "{}"), "cannot be used with"),
    ],
)
def test_a_wrong_folder_is_refused_before_any_request(bot, options, cause):
    (bot.folder / "001-learn").mkdir()
    exchange = {"method": "GET", "url": "", "page": "../../secret.txt"}
    (bot.folder / "001-learn" / "traffic.json").write_text(json.dumps({"recorded_at": 0, "exchanges": [exchange]}))
    with serving(TokenShop()) as shop:
        done = bot.shopbot("learn", shop.home, *(option.format(bot.folder) for option in options))
    assert (done.returncode, cause in done.stderr, shop.asked) == (2, True, []), done.stderr
