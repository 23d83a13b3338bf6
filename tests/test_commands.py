import json
import os
import shutil
import subprocess
import sys

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from tests.support import ROOT, Shop, expected

QUICKLY = ("-s", "DOWNLOAD_DELAY=0")


def test_learn_shop_show_and_remove(bot, serve):
    shop = serve(Shop())
    learning = bot.shopbot("learn", f" {shop.home.removeprefix('http://')} ", *QUICKLY)
    assert (learning.returncode, learning.stderr.count("e.g. ")) == (0, 3)

    offers = json.loads(bot.shopbot("shop", "kettle", "--json").stdout)
    assert sorted((offer["title"], offer["price"]) for offer in offers) == expected("kettle")
    assert "10.00 USD" in bot.shopbot("shop", "alder", "kettle").stdout

    assert "answered 2 of 2" in bot.shopbot("shops").stdout
    assert "price" in bot.shopbot("shops", "show", shop.name).stdout
    assert bot.shopbot("shops", "remove", shop.name).returncode == 0
    assert bot.shopbot("shops", "show", shop.name).returncode == 2


def test_an_edit_to_the_learned_file_is_honoured(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    description = bot.description(shop)
    description["read"]["sku"] = [".//a/@href"]
    (bot.learned / f"{shop.name}.json").write_text(json.dumps(description))
    assert [offer["sku"] for offer in bot.shop("alder kettle").offers] == ["/item/0"]


def test_shop_text_cannot_steer_the_terminal(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    shop.card = lambda product: Shop.card(shop, product).replace("kettle", "kettle [bold]\x1b[2J")
    shown = bot.shopbot("shop", "alder", "kettle", "--all").stdout
    assert "[bold]" in shown
    assert "\x1b" not in shown


def test_the_scout_learns_the_shop_that_it_finds(bot):
    with demo_sites() as sites:
        done = bot.shopbot("scout", DEMO_QUERY, "--seeds", sites.reviews, "--pages", "40", "--learn", *QUICKLY)
    assert done.returncode == 0, done.stderr
    assert sites.hidden_shop in [json.loads(path.read_text())["home"] for path in bot.learned.glob("*.json")]


def test_the_demo_runs_from_a_wheel_in_another_folder(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "learned", "tests"))
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next((source / "dist").glob("*.whl")), installed, "zip")
    assert not {"spiders", "pipelines"} & {path.name for path in installed.iterdir()}
    files = [path for path in (source / "shopbot_scrapy").rglob("*.*") if path.suffix != ".pyc"]
    assert [path for path in files if not (installed / path.relative_to(source)).exists()] == []

    script = "import shopbot_scrapy.commands.main as command; print(command.__file__); command.main()"
    environment = os.environ | {"PYTHONPATH": str(installed), "COLUMNS": "200"}
    done = subprocess.run(
        [sys.executable, "-c", script, "demo"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.startswith(str(installed))
    assert (done.returncode, done.stderr.count(": learned"), done.stderr.count(": ok")) == (0, 4, 13), done.stderr
    assert all(line in done.stdout for line in ("You save 3.49 USD", "Rank", "Total: 290.48 USD with delivery"))


def test_a_products_address_learns_its_shop_once(bot, serve):
    shop = serve(Shop())
    for address in (f"{shop.home}item/3", f"{shop.home}item/4?from=mail"):
        assert bot.shopbot("learn", address, *QUICKLY).returncode == 0
        assert [path.stem for path in bot.learned.glob("*.json")] == [shop.name]
    assert bot.description(shop)["home"] == shop.home


def test_a_renamed_shop_keeps_its_record_and_terms_and_is_relearned_in_place(bot, serve):
    shop = serve(Shop())
    bot.learn(shop)
    bot.shop("alder kettle")
    assert bot.shopbot("shops", "set", shop.name, "--shipping", "4,90", "--name", "Ann's Kitchen").returncode == 0
    bot.shopbot("shops", "set", "Ann's Kitchen", "--free-from", "40")
    assert "Ann's Kitchen: learned" in bot.learn(shop).stderr
    assert [path.stem for path in bot.learned.glob("*.json")] == ["Ann's Kitchen"]
    shown = bot.shopbot("shops", "show", "Ann's Kitchen").stdout
    assert "answered 1 of 1" in shown
    assert "4.90 an order, and free from 40.00" in shown
