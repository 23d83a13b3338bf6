"""A line of a shopping list: a count or an amount, and a thing."""

import re
from decimal import Decimal
from functools import cache

from msgspec.structs import replace

from shopbot_scrapy.gtin import read_gtin
from shopbot_scrapy.items import Product
from shopbot_scrapy.lists.files.amounts import in_decimals, meanings
from shopbot_scrapy.matching.differences import difference
from shopbot_scrapy.matching.lexicon import folded_words
from shopbot_scrapy.matching.parsing.content import Content
from shopbot_scrapy.matching.parsing.kinds import GLUE, Flag
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.quantities import mentions
from shopbot_scrapy.matching.parsing.titles import parse_title
from shopbot_scrapy.matching.text import any_of, fold, words_of
from shopbot_scrapy.vocabulary import words

MAX_QUANTITY = 100_000
_SHORTEST_GTIN = 8
_LONGEST_AMOUNT = 3  # words, as in "1.5 fl oz"
_DOZEN = 12
_FEW = 2


def named(text: str) -> Product:
    """By its words, or by its GTIN."""
    if text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('""', '"').strip()
    gtin = read_gtin(text) if len(text) >= _SHORTEST_GTIN else None
    return Product(name="" if gtin else text, gtin=gtin)


def read_line(typed: str) -> Product:
    """Whether a number belongs to the name after all, as in "7 Up", is settled by what the shops have.

    >>> [(line.quantity, line.count_of, line.name) for line in map(read_line, ["12 eggs", "2 packs of eggs"])]
    [(12, 'pieces', 'eggs'), (2, 'packs', 'eggs')]
    >>> line = read_line("1500 g of rice")
    >>> line.amount, line.unit, line.name
    (Decimal('1.5'), 'kg', 'rice')
    """
    text = _in_digits(in_decimals(typed))
    if line := _packs_of_a_size(text):
        return replace(line, typed=typed)
    found = next(filter(None, (form.fullmatch(text) for form in _forms())), None)
    return replace(_counted(found) if found else _measured(text), typed=typed)


def _packs_of_a_size(text: str) -> Product | None:
    """ "2 x 6 eggs" and "2 six-packs of beer", but not "4 x 6 photo paper". The size is its amount."""
    if not (found := _sized_form().fullmatch(text)):
        return None
    size, title = int(found["size"] or meanings("sized_packs")[found["word"].lower()]), parse_title(found["name"])
    if not (size > 1 and title.head and title.head.has(Flag.BULK, Flag.COUNTED)):
        return None
    if not (found["word"] or found["mark"]):
        counted = f"{size} {found['name']}"
        if not found["count"] or _starts_with_a_size(counted) or not parse_title(counted).content:
            return None
    quantity = int(found["count"] or 1)
    return Product(name=found["name"], quantity=quantity, count_of="packs", amount=Decimal(size), unit="item")


def _counted(found: re.Match[str]) -> Product:
    parts = found.groupdict()
    quantity, name = int(parts["count"]), parts["name"].strip()
    is_bare = "bare" in parts
    if is_bare and not parts["noun"] and _starts_with_a_size(found.string):
        return _measured(found.string)
    noun = fold(parts.get("noun") or "")
    if noun in folded_words("lists.dozen"):
        quantity *= _DOZEN
    title = parse_title(name)
    if noun in folded_words("lists.packs") and quantity > _DOZEN:  # "tea, 80 bags"
        count_of = "either"
    elif noun in folded_words("lists.containers") or noun in portions():
        count_of = "pieces" if noun in portions() else "containers"
        if difference(title, parse_title(f"{name}, {noun}")):  # tins of tomatoes are no tomatoes
            name = (
                found.string[found.start("noun") :] if found.start("noun") < found.start("name") else f"{name} {noun}"
            )
    elif noun in folded_words("lists.packs", "lists.crates") or (title.content and not noun):
        count_of = "packs"
    else:
        is_loose = bool(title.head and title.head.has(Flag.SOLID))
        is_several = any(is_plural(one, title.language) for one in title.nouns)
        if is_bare:
            is_several = is_several or is_loose or (title.language != "en" and bool(parse_title(found.string).content))
        else:  # "2 x potatoes" are two bags, but "potatoes x6" are hardly six
            is_several = is_several and is_loose and quantity > _FEW
        count_of = "pieces" if noun or is_several else "either"
    doubt = None if 0 < quantity <= MAX_QUANTITY else f"its quantity must be from 1 to {MAX_QUANTITY:,}"
    if quantity == 1 and noun not in folded_words("lists.dozen"):
        return replace(named(name) if not is_bare or noun else _measured(name), count_of="packs")
    return replace(named(name), quantity=quantity or 1, count_of=count_of, doubt=doubt)


def _measured(text: str) -> Product:
    """An amount at either end is what is wanted, unless it is the thing's size, as that of a 1.7 l kettle is."""
    title = parse_title(text)
    content = None if title.head and title.head.is_mere_container and len(title.nouns) == 1 else title.content
    parts = re.sub(r"\s*[,;:\t()]\s+|[;\t()]", " ", text).split()
    if content and content.unit != "item" and not content.pieces:
        for length in range(1, min(_LONGEST_AMOUNT + 1, len(parts))):
            for amount, rest in ((parts[:length], parts[length:]), (parts[-length:], parts[:-length])):
                if _is_amount(" ".join(amount), content):
                    name = " ".join(rest[fold(rest[0]) in folded_words("lists.of") :]).strip(" -–")
                    return Product(name=name or text, amount=content.quantity, unit=content.unit)
    return named(text)


def _is_amount(text: str, content: Content) -> bool:
    folded = fold(text).rstrip(".")
    is_whole = any(one.match[0] == folded for one in mentions(folded))
    return is_whole and parse_title(text).content == content


def _starts_with_a_size(text: str) -> bool:
    return any(size.start == 0 for size in parse_title(text).sizes)


def is_plural(noun: Noun, language: str) -> bool:
    """The kinds are listed in the singular, so another form is a plural."""

    def joined(name: str) -> str:
        return "".join(word for word in words_of(fold(name)) if word not in GLUE)

    said = joined(" ".join(noun.words))
    names = [joined(name) for kind in noun.kinds for own in (language, "en") for name in kind.names(own)]
    is_inflected = bool(names) and not said.endswith(tuple(names))
    return is_inflected or any(re.search(f"{ending}$", said) for ending in words("lists.plurals", language))


def _in_digits(text: str) -> str:
    for phrase in sorted(meanings("numbers"), key=len, reverse=True):
        if fold(text[: len(phrase)]) == fold(phrase) and text[len(phrase) :].startswith(" "):
            return meanings("numbers")[phrase] + text[len(phrase) :]
    return text


@cache
def portions() -> dict[str, str]:
    """Such as "slice" for "scheiben"."""
    return {fold(word): portion for word, portion in meanings("portions").items()}


@cache
def _sized_form() -> re.Pattern[str]:
    packs, of, mark = (any_of(words(f"lists.{key}")) for key in ("packs", "of", "after_pack_size"))
    count = rf"(?P<count>[1-9][0-9]{{0,2}})(?: ?[x×*] ?| (?:{packs}) (?:(?:{of}|à) )?| (?=[0-9]*[^0-9 ]))"
    size = rf"(?P<word>{any_of(meanings('sized_packs'))})|(?P<size>[0-9]{{1,3}})(?P<mark>(?(count)[ -]?|-?)(?:{mark}))?"
    return re.compile(rf"(?:{count})?(?:{size}) (?:(?:{of}) )?(?P<name>.+)", re.IGNORECASE)


@cache
def _forms() -> list[re.Pattern[str]]:
    nouns = (word for key in ("packs", "crates", "pieces", "containers", "dozen") for word in words(f"lists.{key}"))
    noun, of = f"(?P<noun>{any_of([*nouns, *meanings('portions')])})\\.?", any_of(words("lists.of"))
    count, last_count = r"(?P<count>[0-9]{1,7})", r"(?P<count>[0-9]{1,3})"
    packs_of = f"(?:{noun} (?:(?:{of}) )?)?"
    after_no_number = r"(?<! [0-9])(?<! [0-9]{2})(?<! [0-9]{3})"
    forms = (
        # Not "4 x 6 photo paper" or "2x4 lumber", but "2 x 400 g beans".
        rf"{count}(?: ?[x*] | ?× ?|x(?=[^\W\d]{{3}}))(?![0-9]{{1,3}} (?![mk]?[gl]\b|pack)){packs_of}(?P<name>.+)",
        rf"{count} ?[\t;,] ?(?![0-9])(?P<name>.+)",
        rf"(?P<name>.+?),? (?:{any_of(words('columns.quantity'))})[.:]? ?{last_count}",
        rf"(?P<name>.+?),? \(?{last_count} ?(?:[x×]|{noun})\)?",
        rf"(?P<name>.+?) ?\([x×]? ?{last_count}\)",
        # Not "paper 4 x 6", "cable 1,5" or "Poco X3".
        rf"(?P<name>.+?)(?: ?[\t;] ?|(?:,| [-–]|:) x?| (?-i:[x×])|{after_no_number}(?:,| [x×] )){last_count}",
        rf"(?P<bare>){count} {packs_of}(?![x×] ?[0-9]|in [0-9])(?P<name>[0-9]*[^\W\d].*)",
    )
    return [re.compile(form, re.IGNORECASE) for form in forms]
