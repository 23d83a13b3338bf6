"""Checks a job's arguments and the names of its settings, as a person typed them."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from shopbot_scrapy import settings as project
from shopbot_scrapy.errors import WrongCallError

YES, NO = ("yes", "true", "1", "on"), ("no", "false", "0", "off")


def is_yes(arguments: Mapping[str, str], name: str) -> bool:
    answer = arguments.get(name, "no").lower()
    if answer not in YES + NO:
        raise WrongCallError(f"{name} must be yes or no, not {arguments[name]!r}")
    return answer in YES


def number_argument(
    arguments: Mapping[str, str], name: str, default: float, most: float, whole: bool = False, zero: bool = False
) -> float:
    text = arguments.get(name) or str(default)
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        number = math.nan
    if not (0 < number <= most or (zero and number == 0)):
        span = f"from 0 to {most:g}" if zero else f"above 0 and at most {most:g}"
        raise WrongCallError(f"{name} must be a {'whole ' * whole}number {span}, not {text!r}")
    return number


def refuse_unknown(settings: Iterable[str]) -> None:
    """Among those whose names make them ShopBot's own."""
    for name in settings:
        if name.startswith("SHOPBOT_") and not hasattr(project, name):
            hint = "".join(f"; did you mean {similar}?" for similar in get_close_matches(name, dir(project), n=1))
            raise WrongCallError(f"the setting {name} does not exist{hint}")


def named_values(pairs: list[str] | None) -> dict[str, str]:
    if malformed := [pair for pair in pairs or () if "=" not in pair]:
        raise WrongCallError(f"write {malformed[0]!r} as NAME=VALUE")
    return dict(pair.split("=", 1) for pair in pairs or ())


def given(arguments: Mapping[str, Any]) -> dict[str, str]:
    """A spider's arguments, from the options that were used."""
    return {name: str(value) for name, value in arguments.items() if value is not None and value is not False}
