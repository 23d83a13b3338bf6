"""The arguments that a visitor may give each spider. None of them names a file on the server."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, WithJsonSchema

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import JOB_ARGUMENTS, domain_names
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Condition
from shopbot_scrapy.matching.criteria import MatchMode, Sort
from shopbot_scrapy.storage.learned import LearnedShops

MAX_LENGTH = 1000

Schema = dict[str, Any]


def _schema(kind: str, description: str, **keywords: object) -> Schema:
    return {"type": kind, "description": description, **keywords}


_SEARCH = {
    "q": _schema("string", "What to look for."),
    "domain": _schema("string", "The name of a category, such as books. By default, the one that the shops share."),
    "shops": _schema("string", "The shops to ask: names apart by commas, or `all`."),
    "match": _schema("string", "Which offers to give; `all` includes those set aside.", enum=[*get_args(MatchMode)]),
    "sort": _schema("string", "By total, or by the price per kg, l, m or item.", enum=[*get_args(Sort)]),
    "currency": _schema("string", "The ISO 4217 code in which totals are compared."),
    "min_price": _schema("number", "The lowest total."),
    "max_price": _schema("number", "The highest total."),
    "in_stock": _schema("boolean", "Leave out what is sold out or on preorder."),
    "condition": _schema("string", "By default, new.", enum=[*get_args(Condition)]),
    "profile": _schema("string", "For jobs: a few sentences about the applicant, to rank postings by."),
    "min_salary": _schema("string", "For jobs: an amount and its period, such as 50000/year."),
    "max_age": _schema("integer", "For jobs: the oldest posting, in days."),
    "pages": _schema("integer", "The most result pages to read at each shop."),
    "deadline": _schema("number", "Seconds after which the search ends with what has arrived."),
    "check": _schema("integer", "How many of the first rows to confirm on their product pages."),
}
_OF_OTHER_SPIDERS = {
    "learn": ("home", "domain", "probes", "robots"),
    "teach": ("home", "domain", "robots", "example", "words", "field", "value"),
    "scout": ("q", "seeds", "searxng", "pages", "strategy", "agents", "cost", "random_seed"),
}


def _as_texts(given: object) -> object:
    """A spider takes every argument as text, while JSON has numbers and truth values too."""
    if not isinstance(given, dict):
        return given
    return {name: str(value) if isinstance(value, int | float) else value for name, value in given.items()}


SearchArguments = Annotated[
    dict[str, str],
    BeforeValidator(_as_texts),
    WithJsonSchema({"type": "object", "properties": _SEARCH, "description": "A domain's attributes serve too."}),
]


def known_domains(learned: LearnedShops) -> list[str]:
    return domain_names(learned.folder / "domains")


def search_arguments(learned: LearnedShops) -> dict[str, Schema]:
    """Each with its JSON schema: those of every search, and then the domains' attributes."""
    attributes = {}
    for domain in known_domains(learned):
        with suppress(WrongCallError):  # a search in that domain reports its file's mistake
            for name, attribute in learned.domain(domain).attributes.items():
                kind = "boolean" if attribute.flag else "string"
                attributes[name] = _schema(kind, f"The {name} asked for, in a domain that has it, such as {domain}.")
    return _SEARCH | attributes


def filters_of(domain: Domain) -> list[str]:
    """The arguments that a form offers. A salary or a date is asked for as a limit, and not as words."""
    limits = {attribute: name for name, attribute in JOB_ARGUMENTS.items() if attribute in domain.attributes}
    own = [limits.get(attribute, attribute) for attribute in domain.attributes]
    if domain.priced:
        return [*own, "shops", "min_price", "max_price", "currency", "condition", "in_stock"]
    return [*own, *["currency"] * ("salary" in limits), "shops", "profile"]


def check_arguments(learned: LearnedShops, spider: str, arguments: Mapping[str, str]) -> None:
    allowed = search_arguments(learned) if spider == "shop" else _OF_OTHER_SPIDERS[spider]
    for name, value in arguments.items():
        if name not in allowed:
            raise WrongCallError(f"no argument named {name!r} can be given from the web; use {', '.join(allowed)}")
        if len(value) > MAX_LENGTH:
            raise WrongCallError(f"{name} is longer than {MAX_LENGTH} characters")
    check_domain(learned, arguments.get("domain", ""))


def check_domain(learned: LearnedShops, name: str) -> None:
    """In a terminal, a file's path serves as a domain too."""
    if name.strip() not in ("", *known_domains(learned)):
        raise WrongCallError(f"there is no domain of that name; choose from {', '.join(known_domains(learned))}")
