"""What holds for every command."""

import json
import shlex

import pytest
import typer.main
from typer.testing import CliRunner

from shopbot_scrapy import __version__
from shopbot_scrapy.commands.main import app
from shopbot_scrapy.storage.lists import SavedList, save_list
from tests.plumbing import describe
from tests.support import Shop

SHOPBOT = typer.main.get_command(app)


def commands_in(group, path=()):
    for name, command in getattr(group, "commands", {}).items():
        yield (*path, name), command
        yield from commands_in(command, (*path, name))


# `crawl` shows Scrapy's help, and a group's examples are its commands'.
COMMANDS = {
    " ".join(path): one for path, one in commands_in(SHOPBOT) if path != ("crawl",) and not hasattr(one, "commands")
}


def test_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"shopbot {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_an_example_that_parses(name):
    command = COMMANDS[name]
    _, found, arguments = (command.epilog or "").partition(f"shopbot {name}")
    assert found
    command.make_context(name, shlex.split(arguments))


@pytest.mark.parametrize("command", ["shops", "shops list", "history", "lists", "matches", "rates", "watch list"])
def test_json_is_json_even_with_nothing_to_list(command, tmp_path):
    done = CliRunner().invoke(app, [*command.split(), "--json", "-s", f"SHOPBOT_LEARNED_DIR={tmp_path}"])
    assert isinstance(json.loads(done.stdout), list | dict)


def test_data_goes_to_stdout_and_progress_to_stderr(bot, serve):
    shop, other = serve(Shop()), serve(Shop())
    learning = bot.shopbot("learn", shop.home, "--json", "-s", "DOWNLOAD_DELAY=0")
    assert [report["outcome"] for report in json.loads(learning.stdout)] == ["ok"]
    assert f"{shop.name}: learned" in learning.stderr
    assert json.loads(bot.shopbot("shops", "show", shop.name, "--json").stdout)["home"] == shop.home

    describe(bot, other)
    (bot.learned / f"{other.name}.json").write_text("{")
    listed = {row["shop"]: row for row in json.loads(bot.shopbot("shops", "--json").stdout)}
    assert (listed[shop.name]["asked_through"], "damaged" in listed[other.name]["error"]) == ("form", True)


def test_letters_that_the_output_cannot_take_are_no_crash(bot):
    save_list(bot.learned, "чай", SavedList([]))
    bot.environment["PYTHONIOENCODING"] = "cp1252"
    assert bot.spawn("shopbot_scrapy", "lists").stdout == "???: 0 products\n"
