"""Finds a page's search boxes, and tells them from the forms that must never be submitted.

Each text field gathers evidence from itself, its form and its surroundings. The weights are log-odds.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from lxml import etree
from scrapy.http import TextResponse

from shopbot_scrapy.reading.page import Element, elements_at, text_of, tree_of
from shopbot_scrapy.reading.vocabulary import load_vocabulary, names_of, plain_words
from shopbot_scrapy.searching.labels import label_of

_WORDS = load_vocabulary(Path(__file__).with_suffix(".toml"))
_PRIOR = -3.0
_EVEN_ODDS = 0.5
_NEARBY_LEVELS = 3
_LINKS_OF_A_WHOLE_PAGE = 15

_NOT_TYPED_IN = frozenset({"hidden", "submit", "button", "image", "reset", "checkbox", "radio", "range", "color"})
_NEVER_IN_A_SEARCH = frozenset({"password", "email", "file"})
_NOT_FOR_WORDS = _NOT_TYPED_IN | _NEVER_IN_A_SEARCH | {"tel", "number", "url", "date", "time", "month", "week"}
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")
_BUTTONS = etree.XPath(".//button | .//input[@type='submit' or @type='image' or @type='button']")


@dataclass(frozen=True, slots=True)
class SearchBox:
    index: int | None
    """Its form's position among `//form`; None for a box that is in no form."""
    query_field: str | None
    score: float
    """From 0.5 to 1. At 0.8 and above it is clearly the site's search."""
    field: Element = field(compare=False, repr=False)


def find_search_forms(response: TextResponse) -> list[SearchBox]:
    """The page's search boxes, best first: one for each search form, and any that stand outside forms."""
    root = tree_of(response)
    positions = {form: index for index, form in enumerate(root.iter("form"))}
    forms_by_id = {form.get("id"): form for form in positions if form.get("id")}
    boxes = defaultdict(list)
    for box in filter(_takes_words, root.iter("input")):
        form = forms_by_id.get(box.get("form"), next(box.iterancestors("form"), None))
        if (score := _score(box, form)) >= _EVEN_ODDS:
            found = SearchBox(None if form is None else positions[form], box.get("name") or None, score, box)
            boxes[box if form is None else form].append(found)
    return sorted((max(rivals, key=_merit) for rivals in boxes.values()), key=_merit, reverse=True)


def _merit(box: SearchBox) -> float:
    return box.score


def _type(control: Element) -> str:
    return control.get("type", "text").strip().lower()


def _takes_words(control: Element) -> bool:
    return _type(control) not in _NOT_FOR_WORDS


def _score(box: Element, form: Element | None) -> float:
    if form is None or _wraps_the_page(form):
        group = _neighbourhood(box)
        # The neighbourhood is a guess, and may take in a sign-in that stands beside the box.
        if _asks_for_personal_data(group) and not _WORDS.mentions("search", names_of(box)):
            return 0.0
        odds = _PRIOR + _field_evidence(box) + _group_evidence(box, group)
    elif _asks_for_personal_data(form):
        return 0.0
    else:
        odds = _PRIOR + _field_evidence(box) + _group_evidence(box, form) + _form_evidence(form)
    return round(1 / (1 + math.exp(-odds)), 4)


def _wraps_the_page(form: Element) -> bool:
    """As in ASP.NET, where one form holds the search box, the sign-in and everything else."""
    posts = form.get("method", "").lower() == "post"
    return posts and next(islice(form.iter("a"), _LINKS_OF_A_WHOLE_PAGE, None), None) is not None


def _neighbourhood(box: Element) -> Element:
    """What stands in for the form of a box that has none of its own: the nearest ancestor with a button."""
    group = box
    for group in islice(box.iterancestors(), _NEARBY_LEVELS):
        if elements_at(_BUTTONS, group):
            break
    return group


def _asks_for_personal_data(group: Element) -> bool:
    return any(c.tag == "textarea" or _type(c) in _NEVER_IN_A_SEARCH for c in group.iter("input", "textarea"))


def _field_evidence(box: Element) -> float:
    name, identity = plain_words(box.get("name")), names_of(box)
    label = plain_words(label_of(box), box.get("value"))
    query_name = bool(_WORDS["query_name"].fullmatch(name))
    return (
        2.0 * (_type(box) == "search" or box.get("role") == "searchbox" or box.get("enterkeyhint") == "search")
        + 2.5 * query_name
        + 1.5 * _WORDS.mentions("search", identity)
        + 2.0 * _WORDS.mentions("search", label)
        - 0.5 * (not name)
        - 6.0 * (_WORDS.mentions("other_field", plain_words(name, box.get("id"))) and not query_name)
        - 3.0 * (_WORDS.mentions("other_field", label) or _WORDS.mentions("other_form", label))
        - 2.0 * _WORDS.mentions("narrowing", f"{identity} {label}")
        - 3.0 * ("readonly" in box.attrib and not query_name)
    )


def _group_evidence(box: Element, group: Element) -> float:
    around = [group, *islice(box.iterancestors(), _NEARBY_LEVELS), *islice(group.iterancestors(), 1)]
    buttons = plain_words(*map(_button_words, elements_at(_BUTTONS, group)))
    others = [other for other in group.iter("input") if other is not box and _type(other) not in _NOT_TYPED_IN]
    return (
        1.0 * any(node.tag == "search" or _WORDS.mentions("search", names_of(node)) for node in around)
        + 1.5 * _WORDS.mentions("search", buttons)
        - 3.0 * (_WORDS.mentions("other_form", buttons) and not _WORDS.mentions("search", buttons))
        - 3.0 * any("mail" in names_of(other) for other in others)
        - 0.7 * min(len(others), 2)
    )


def _form_evidence(form: Element) -> float:
    action = plain_words(_ORIGIN.sub("", form.get("action", "")))
    return (
        2.0 * _WORDS.mentions("search", action)
        + 1.0 * (form.get("method", "get").lower() != "post")
        - 5.0 * _WORDS.mentions("other_form", plain_words(form.get("id"), form.get("name"), form.get("class")))
        - 3.0 * _WORDS.mentions("other_form", action)
    )


def _button_words(button: Element) -> str:
    shown = map(button.get, ("value", "alt", "title", "aria-label", "src"))
    return plain_words(text_of(button), *shown, *map(names_of, button.iter("*")))
