"""What a person asked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar, get_args

from babel.numbers import is_currency

from shopbot_scrapy.arguments import is_yes
from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import JOB_ARGUMENTS, SEARCH_ARGUMENTS
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Condition, Offer, Product
from shopbot_scrapy.matching.aspects import Aspect
from shopbot_scrapy.matching.evidence import EXACT, Listing
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.query import Query
from shopbot_scrapy.matching.query_syntax import TypedQuery, parse_query
from shopbot_scrapy.matching.specs.meeting import Examiner
from shopbot_scrapy.matching.specs.requirements import Requirements, find_requirements
from shopbot_scrapy.matching.spelling import with_kind_corrected
from shopbot_scrapy.matching.terms import Term, terms_of
from shopbot_scrapy.matching.text import any_phrase, fold, words_of
from shopbot_scrapy.reading.salary import Period, Salary, read_salary

MAX_QUERY_LENGTH = 300
MAX_PROFILE_LENGTH = 1000
PROFILE_WORDS_TO_TYPE = 3

_AMOUNT = re.compile(r"[0-9]{1,12}(?:[.,][0-9]{1,2})?")
_Choice = TypeVar("_Choice", bound=str)

MatchMode = Literal["best", "exact", "near", "all"]
Sort = Literal["total", "unit"]


class MinSalary(NamedTuple):
    amount: Decimal
    period: Period = "year"


@dataclass(frozen=True, kw_only=True)
class SearchCriteria:
    text: str
    """The query, without its exclusions, requirements and price limits."""
    domain: Domain
    attributes: dict[str, str] = field(default_factory=dict)
    """A flag's value is "yes" or "no"."""
    excluded: tuple[str, ...] = ()
    requirements: Requirements = Requirements("")  # noqa: RUF009 (immutable)
    match: MatchMode = "best"
    sort: Sort = "total"
    currency: str | None = None
    min_price: Decimal | None = None
    max_price: Decimal | None = None
    in_stock: bool = False
    condition: Condition | None = None
    profile: str | None = None
    min_salary: MinSalary | None = None
    max_age: int | None = None
    """In days."""

    @classmethod
    def from_arguments(cls, domain: Domain, arguments: Mapping[str, str]) -> "SearchCriteria":
        """Reads a spider's arguments. An empty one counts as not given, as a web form sends them."""
        limits = [name for name, attribute in JOB_ARGUMENTS.items() if attribute in domain.attributes]
        given = _tidied(arguments, known=(*SEARCH_ARGUMENTS, *limits, *domain.attributes))
        typed, requirements = _read_query(given.get("q", ""), domain)
        if "min_salary" in limits and typed.min_price:  # "developer over 60000"
            given.setdefault("min_salary", str(typed.min_price))
            typed = typed._replace(min_price=None, max_price=None)
        if not domain.priced and typed.max_price:
            raise WrongCallError("a posting has no price to stay under; give the lowest salary, as in “over 50000”")
        salary = _salary(given)
        criteria = cls(
            text=typed.text,
            excluded=typed.excluded,
            requirements=requirements,
            domain=domain,
            attributes={
                name: ("yes" if is_yes(given, name) else "no") if attribute.flag else given[name]
                for name, attribute in domain.attributes.items()
                if name in given
            },
            match=_choice(given, "match", get_args(MatchMode)) or "best",
            sort=_choice(given, "sort", get_args(Sort)) or "total",
            currency=_currency(given, typed.currency or (salary.currency if salary else None)),
            min_price=max(_known(_amount(given, "min_price"), typed.min_price), default=None),
            max_price=min(_known(_amount(given, "max_price"), typed.max_price), default=None),
            in_stock=is_yes(given, "in_stock"),
            condition=_choice(given, "condition", get_args(Condition)),
            profile=given.get("profile"),
            min_salary=salary and MinSalary(salary.low, salary.period or "year"),
            max_age=_max_age(given),
        )
        if not words_of(fold(criteria.words)):
            raise WrongCallError("the query is empty: say what to look for, as in q=kettle")
        if (
            criteria.min_price is not None
            and criteria.max_price is not None
            and criteria.min_price > criteria.max_price
        ):
            raise WrongCallError(f"min_price ({criteria.min_price}) is above max_price ({criteria.max_price})")
        return criteria

    @property
    def keep_all(self) -> bool:
        """Whether the answer also holds the offers that are set aside."""
        return self.match == "all"

    @cached_property
    def words(self) -> str:
        """What to type into a shop that has one search box."""
        return self.text or self._profession() or " ".join(self._values.values())

    @property
    def product(self) -> Product:
        """What is asked for, by which a variant is chosen."""
        return Product(name=self.requirements.helpful_words if self.requirements else self.words)

    def exclusion_in(self, listing: Listing) -> str | None:
        """The phrase that it must not have, if it has one."""
        for phrase, terms in self.excluded_terms.items():
            start, end = listing.find(terms[0])[1:3]
            if listing.has_all(terms, at_least=EXACT) and not (end and listing.title.is_denied(start, end)):
                return phrase
        return None

    def admits(self, offer: Offer) -> bool:
        """Of a product's variants."""
        findings = Examiner(self.requirements, [offer], self.domain).findings(offer) if self.requirements else []
        return not self.exclusion_in(Listing(offer)) and all(one.outcome in ("meets", "unknown") for one in findings)

    @cached_property
    def query(self) -> Query:
        raised_flags = [name for name, value in self.attributes.items() if name not in self._values and value == "yes"]
        also_asked = " ".join([*self._values.values(), *raised_flags])
        query = Query.prepare(self.text, self.domain, also_asked, self.condition or "")
        # A used laptop is a laptop, though the filters set it aside.
        return query if query.names_model else replace(query, ignored=query.ignored | {Aspect.CONDITION})

    @cached_property
    def corrected_text(self) -> str | None:
        return with_kind_corrected(self.text) if self.domain.priced and self.domain.accessories else None

    @cached_property
    def attribute_terms(self) -> dict[str, tuple[Term, ...]]:
        return {name: terms_of(value, self.domain) for name, value in self._values.items()}

    @cached_property
    def excluded_terms(self) -> dict[str, tuple[Term, ...]]:
        return {phrase: terms for phrase in self.excluded if (terms := terms_of(phrase, self.domain))}

    @cached_property
    def profile_terms(self) -> tuple[Term, ...]:
        return terms_of(self.profile, self.domain) if self.profile else ()

    @cached_property
    def _values(self) -> dict[str, str]:
        return {name: value for name, value in self.attributes.items() if not self.domain.attributes[name].flag}

    def _profession(self) -> str:
        """The first profession that the profile names, or else its first words."""
        if not self.profile:
            return ""
        profile = fold(self.profile)
        named = re.search(any_phrase(phrase for group in self.domain.related for phrase in group), profile)
        telling = [word for word in words_of(profile) if word not in LEXICON.stop and len(word) > 1]
        return named[0] if named else " ".join(telling[:PROFILE_WORDS_TO_TYPE])


def _read_query(query: str, domain: Domain) -> tuple[TypedQuery, Requirements]:
    """A long query is a pasted title, in which nothing is a limit, unless it turns out to be a request."""
    if domain.priced and domain.accessories:
        typed = parse_query(query, may_be_long=True)
        if requirements := find_requirements(typed.text):
            return typed._replace(text=requirements.core), requirements
    return parse_query(query), Requirements("")


def _tidied(arguments: Mapping[str, str], known: tuple[str, ...]) -> dict[str, str]:
    for name, value in arguments.items():
        if name not in known:
            raise WrongCallError(f"there is no argument named {name!r}; this domain takes {', '.join(known)}")
        limit = MAX_PROFILE_LENGTH if name == "profile" else MAX_QUERY_LENGTH
        if len(value) > limit:
            raise WrongCallError(f"{name} has {len(value)} characters, and the limit is {limit}")
    return {name: " ".join(value.split()) for name, value in arguments.items() if value.strip()}


def _choice(given: Mapping[str, str], name: str, choices: tuple[_Choice, ...]) -> _Choice | None:
    if name not in given:
        return None
    for choice in choices:
        if given[name].lower() == choice:
            return choice
    raise WrongCallError(f"{name} must be {' or '.join(choices)}, not {given[name]!r}")


def _known(*amounts: Decimal | None) -> list[Decimal]:
    return [amount for amount in amounts if amount is not None]


def _currency(given: Mapping[str, str], in_query: str | None) -> str | None:
    code = given.get("currency", in_query)
    if code and not re.fullmatch("[A-Za-z]{3}", code):
        raise WrongCallError(f"currency must be a three-letter code such as EUR, not {code!r}")
    if code and not is_currency(code.upper()):
        raise WrongCallError(f"ShopBot knows no currency {code.upper()}; give an ISO 4217 code such as EUR")
    if code and in_query and code.upper() != in_query:
        raise WrongCallError(f"the query's price limit is in {in_query}, but currency is {code.upper()}; leave one out")
    return code and code.upper()


def _amount(given: Mapping[str, str], name: str) -> Decimal | None:
    """Three digits after a mark are refused: 1,200 and 1.200 mean different amounts to different people."""
    if name not in given:
        return None
    if not _AMOUNT.fullmatch(given[name]):
        raise WrongCallError(f"{name} must be a plain amount such as 1200 or 19.99, not {given[name]!r}")
    return Decimal(given[name].replace(",", "."))


def _salary(given: Mapping[str, str]) -> Salary | None:
    if "min_salary" not in given:
        return None
    typed = given["min_salary"]
    if typed.startswith("-") or not (salary := read_salary(typed, given.get("currency", "").upper() or None)):
        raise WrongCallError(
            f"min_salary must be an amount, perhaps with a period ({', '.join(get_args(Period))}), "
            f"such as 50000/year, not {typed!r}"
        )
    return salary


def _max_age(given: Mapping[str, str]) -> int | None:
    if "max_age" not in given:
        return None
    days = re.fullmatch(r"([0-9]{1,5}) ?(?:d|days?)?", given["max_age"].lower())
    if not days:
        raise WrongCallError(f"max_age must be a number of days, such as 7, not {given['max_age']!r}")
    return int(days[1])
