"""Finds a page's search boxes, and tells them from the forms that must never be submitted.

Each text field gathers evidence from itself, its form and its surroundings. The weights are log-odds.
"""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import Element, names_of, plain_words, text_of, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases
from shopbot_scrapy.ways.buttons import adjacent_search_control
from shopbot_scrapy.ways.controls import kind_of
from shopbot_scrapy.ways.labels import label_of

_OTHER_ACTIONS = ("actions.cart", "actions.checkout", "actions.wish_list", "actions.sign_in", "actions.subscribe")
_TOPICS = {
    "search": phrases("search.search"),
    "other_field": phrases("search.other_field"),
    "other_form": phrases("search.other_form", *_OTHER_ACTIONS),
    "narrowing": phrases("search.narrowing"),
}
_SCORE = attrgetter("score")
_PRIOR = -3.0
_EVEN_ODDS = 0.5
_NEARBY_LEVELS = 3
_CONTROLS_NEARBY = 10
_LINKS_OF_A_WHOLE_PAGE = 15

_BUTTON_TYPES = frozenset({"submit", "button", "image"})
_NOT_TYPED_IN = _BUTTON_TYPES | {"hidden", "reset", "checkbox", "radio", "range", "color"}
_NEVER_IN_A_SEARCH = frozenset({"password", "email", "file"})
_NOT_FOR_WORDS = _NOT_TYPED_IN | _NEVER_IN_A_SEARCH | {"tel", "number", "url", "date", "time", "month", "week"}
_ORIGIN = re.compile(r"^(?:https?:)?//[^/]*")


@dataclass(frozen=True, slots=True)
class SearchBox:
    index: int | None
    """Its form's position among `//form`; None for a box that is in no form."""
    query_field: str | None
    score: float
    """From 0.5 to 1. At 0.8 and above it is clearly the site's search."""
    field: Element = field(compare=False, repr=False)


class _Group(NamedTuple):
    """A form, or what stands in for one, with what it says of every box in it."""

    element: Element
    evidence: float
    asks_for_personal_data: bool


def find_search_forms(response: TextResponse) -> list[SearchBox]:
    """The page's search boxes, best first: one for each search form, and any that stand outside forms."""
    root = tree_of(response)
    positions = {form: index for index, form in enumerate(root.iter("form"))}
    forms_by_id = {form.get("id"): form for form in positions if form.get("id")}
    discovery = cache(_discovery)
    boxes = defaultdict(list)
    for box in filter(_may_take_a_query, root.iter("input")):
        form = forms_by_id.get(box.get("form"), next(box.iterancestors("form"), None))
        group = discovery(_neighbourhood(box) if form is None or _wraps_the_page(form) else form)
        if (score := _score(box, group)) >= _EVEN_ODDS:
            found = SearchBox(None if form is None else positions[form], box.get("name") or None, score, box)
            boxes[box if form is None else form].append(found)
    return sorted((max(rivals, key=_SCORE) for rivals in boxes.values()), key=_SCORE, reverse=True)


@lru_cache(maxsize=2**12)
def _mentions(topic: str, words: str) -> bool:
    """As a programmer would name it, or in any language."""
    return bool(markup_pattern(f"forms.{topic}").search(words) or _TOPICS[topic].search(words))


def _may_take_a_query(box: Element) -> bool:
    is_for_something_else = _mentions("other_field", plain_words(box.get("name"), box.get("id")))
    return kind_of(box) not in _NOT_FOR_WORDS and (_has_query_name(box) or not is_for_something_else)


def _has_query_name(box: Element) -> bool:
    return markup_pattern("forms.query_name").fullmatch(plain_words(box.get("name"))) is not None


def _score(box: Element, group: _Group) -> float:
    # A neighbourhood is a guess, and may take in a sign-in that stands beside the box.
    if group.asks_for_personal_data and (group.element.tag == "form" or not _is_called_search(box)):
        return 0.0
    around = (group.element, *islice(group.element.iterancestors(), 1), *islice(box.iterancestors(), _NEARBY_LEVELS))
    odds = _PRIOR + _field_evidence(box) + group.evidence + 1.0 * any(map(_is_called_search, around))
    # With no name and no form it has only its type to show for itself, and that type is for nothing else.
    odds += 2.5 * (group.element.tag != "form" and not box.get("name") and kind_of(box) == "search")
    # A script sends such a box's words when the control beside it is clicked.
    odds += 4.0 * (group.element.tag != "form" and adjacent_search_control(box) is not None)
    return round(1 / (1 + math.exp(-odds)), 4)


def _is_called_search(element: Element) -> bool:
    return element.tag == "search" or _mentions("search", names_of(element))


def _wraps_the_page(form: Element) -> bool:
    """As in ASP.NET, where one form holds the search box, the sign-in and everything else."""
    posts = form.get("method", "").lower() == "post"
    return posts and next(islice(form.iter("a"), _LINKS_OF_A_WHOLE_PAGE, None), None) is not None


def _neighbourhood(box: Element) -> Element:
    """What stands in for the form of a box that has none of its own: the nearest ancestor with a button."""
    group = box
    for ancestor in islice(box.iterancestors(), _NEARBY_LEVELS):
        if ancestor.tag in ("form", "body"):
            break
        group = ancestor
        if any(map(_is_button, islice(group.iter("button", "input"), _CONTROLS_NEARBY))):
            break
    return group


def _is_button(control: Element) -> bool:
    return control.tag == "button" or kind_of(control) in _BUTTON_TYPES


def _field_evidence(box: Element) -> float:
    label = plain_words(label_of(box), box.get("value"))
    return (
        2.0 * (kind_of(box) == "search" or box.get("role") == "searchbox" or box.get("enterkeyhint") == "search")
        + 2.5 * _has_query_name(box)
        + 1.5 * _is_called_search(box)
        + 2.0 * _mentions("search", label)
        - 0.5 * (not box.get("name"))
        - 3.0 * (_mentions("other_field", label) or _mentions("other_form", label))
        - 2.0 * _mentions("narrowing", f"{names_of(box)} {label}")
        - 3.0 * ("readonly" in box.attrib and not _has_query_name(box))
    )


def _discovery(group: Element) -> _Group:
    controls = list(group.iter("input", "button", "textarea"))
    buttons = plain_words(*map(_button_words, filter(_is_button, controls)))
    fields = [control for control in controls if control.tag == "input" and kind_of(control) not in _NOT_TYPED_IN]
    says_search = _mentions("search", buttons)
    evidence = (
        1.5 * says_search
        - 3.0 * (_mentions("other_form", buttons) and not says_search)
        - 3.0 * any("mail" in names_of(other) for other in fields)
        - 0.7 * len(fields[1:3])
        + (_form_evidence(group) if group.tag == "form" else 0.0)
    )
    return _Group(group, evidence, any(c.tag == "textarea" or kind_of(c) in _NEVER_IN_A_SEARCH for c in controls))


def _form_evidence(form: Element) -> float:
    action = plain_words(_ORIGIN.sub("", form.get("action", "")))
    return (
        2.0 * _mentions("search", action)
        + 1.0 * (form.get("method", "get").lower() != "post")
        - 5.0 * _mentions("other_form", plain_words(form.get("id"), form.get("name"), form.get("class")))
        - 3.0 * _mentions("other_form", action)
    )


def _button_words(button: Element) -> str:
    shown = map(button.get, ("value", "alt", "title", "aria-label", "src"))
    return plain_words(text_of(button), *shown, *map(names_of, button.iter("*")))
