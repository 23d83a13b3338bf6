"""Finds, reads and checks domain descriptions."""

import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import msgspec

from shopbot_scrapy.domains.description import Attribute, Domain, Phrase
from shopbot_scrapy.errors import WrongCallError

SHIPPED = Path(__file__).parent
SUFFIX = ".toml"
SEARCH_ARGUMENTS = ("q", "match", "sort", "currency", "min_price", "max_price", "in_stock", "condition", "profile")
JOB_ARGUMENTS = {"min_salary": "salary", "max_age": "date"}
"""Further arguments, each taken by the domains that have the attribute beside it."""


def load_domain(name: str = "general", folder: Path | None = None) -> Domain:
    """The domain of that name, from `folder` (a person's own) or else from those that ship with ShopBot.

    The path of a TOML file serves as a name too.
    """
    is_path = name.lower().endswith(SUFFIX)
    path = Path(name).expanduser() if is_path else _files(folder).get(name)
    if path is None:
        raise WrongCallError(f"there is no domain named {name!r}; choose from {', '.join(domain_names(folder))}")
    try:
        return _read(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise WrongCallError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise WrongCallError(f"{path}: the file is not UTF-8; save it as UTF-8") from None
    except (ValueError, msgspec.ValidationError) as error:
        raise WrongCallError(f"{path}: {error}".replace("`$.", "`")) from None


def domain_names(folder: Path | None = None) -> list[str]:
    """The names that `load_domain` knows."""
    return sorted(_files(folder))


def _files(folder: Path | None) -> dict[str, Path]:
    places = (SHIPPED, folder) if folder else (SHIPPED,)
    return {path.stem: path for place in places for path in place.glob(f"*{SUFFIX}")}


@lru_cache(maxsize=32)
def _read(path: Path, _modified: int) -> Domain:
    table = {"name": path.stem} | tomllib.loads(path.read_text(encoding="utf-8-sig"))
    _check_named_values(table, "attributes", Attribute)
    _check_named_values(table, "set_aside", tuple[Phrase, ...])
    domain = msgspec.convert(table, Domain)
    if mistake := next(_mistakes(domain), None):
        raise ValueError(mistake)
    return domain


def _check_named_values(table: dict[str, object], key: str, shape: type) -> None:
    """msgspec writes `[...]` for a key that the person chose, so these are checked one by one to name it."""
    values = table.get(key)
    for name, value in values.items() if isinstance(values, dict) else ():
        try:
            msgspec.convert(value, shape)
        except msgspec.ValidationError as error:
            problem, _, inner_key = str(error).partition(" - at `$")
            raise ValueError(f"{problem} - at `{key}.{name}{inner_key or '`'}") from None


def _mistakes(domain: Domain) -> Iterator[str]:
    for name, attribute in domain.attributes.items():
        key = f"attributes.{name}"
        if name in SEARCH_ARGUMENTS or name in JOB_ARGUMENTS:
            yield f"Every search already has an argument of this name - at `{key}`"
        if attribute.flag and not attribute.pattern:
            yield f"A flag needs a `pattern` - at `{key}`"
        yield from _bad_expression(attribute.pattern or "", f"{key}.pattern")
        for index, label in enumerate(attribute.labels):
            yield from _bad_expression(label, f"{key}.labels[{index}]")
    for index, query in enumerate(domain.popular):
        for name in sorted(query.keys() - domain.attributes.keys() - {"q"}):
            yield f"`{name}` is neither `q` nor an attribute - at `popular[{index}]`"


def _bad_expression(expression: str, key: str) -> Iterator[str]:
    try:
        re.compile(expression, re.IGNORECASE)
    except re.error as error:
        yield f"Not a regular expression: {error} - at `{key}`"
