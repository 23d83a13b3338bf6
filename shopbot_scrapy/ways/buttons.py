"""The controls of a drawn page that the browser may press. All of them only search, or show more."""

import re
from itertools import islice, takewhile

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import Element, text_of, tree_of
from shopbot_scrapy.vocabulary import phrases
from shopbot_scrapy.ways.links import speaks_of

MAX_OPENERS = 4
_LONGEST_CAPTION = 40
_BUTTON_REACH = 3
_ICONS = ("i", "span", "svg", "img", "div")
_NAMING_ATTRIBUTES = ("id", "class", "title", "aria-label", "aria-controls", "alt", "href", "for", "data-testid")


def search_openers(response: TextResponse) -> list[Element]:
    """What might bring out a hidden search box: real controls first, then icons."""
    root = tree_of(response)
    controls = [*root.iter("button", "a", "summary", "label"), *root.iter(*_ICONS)]
    short = (control for control in controls if len(control) < 4 and len(text_of(control)) <= _LONGEST_CAPTION)
    return list(islice((control for control in short if _says("search", control)), MAX_OPENERS))


def search_submitter(box: Element) -> Element | None:
    """The button beside a box that does not answer to Enter."""
    for group in islice(box.iterancestors(), _BUTTON_REACH):
        buttons = [control for control in group.iter("*") if _is_button(control) and box not in control.iter()]
        if saying := [button for button in buttons if _says("search", button)]:
            return saying[0]
        if (icon := adjacent_search_control(box)) is not None:
            return icon
        if buttons:
            return buttons[0] if len(buttons) == 1 else None
    return None


def adjacent_search_control(box: Element) -> Element | None:
    """A button or an icon that is called search, right beside the box or beside a wrapper that holds only the box."""
    wrappers = takewhile(lambda wrapper: len(wrapper) == 1, islice(box.iterancestors(), _BUTTON_REACH))
    for part in (box, *wrappers):
        for neighbour in (*islice(part.itersiblings("*"), 1), *islice(part.itersiblings("*", preceding=True), 1)):
            control = next(filter(_is_button, islice(neighbour.iter("*"), _BUTTON_REACH)), neighbour)
            is_icon = control.tag in _ICONS and len(control) < 2 and not text_of(control)
            if (is_icon or _is_button(control)) and _says("search", control):
                return control
    return None


def more_buttons(response: TextResponse) -> list[Element]:
    """ "Load more" and its like, last first. Links that lead somewhere are the pager's business."""
    return [
        control
        for control in reversed(list(tree_of(response).iter("button", "a", "div", "span")))
        if _is_button(control)
        and "disabled" not in control.attrib
        and next(control.iterancestors("aside", "header", "footer"), None) is None
        and (control.tag in ("button", "a") or len(control) < 4)
        and _asks_for_more(text_of(control) or control.get("aria-label", ""))
    ]


def _asks_for_more(label: str) -> bool:
    return bool(phrases("pagination.more").search(label) or phrases("pagination.next").fullmatch(label))


def _is_button(control: Element) -> bool:
    if control.tag == "a":
        return control.get("href", "#").startswith(("#", "javascript:"))
    if control.tag not in ("button", "input"):
        return control.get("role") == "button" or "onclick" in control.attrib
    return control.get("type", "submit" if control.tag == "button" else "text") in ("submit", "button", "image")


def _says(topic: str, control: Element) -> bool:
    names = (part.get(name) for part in control.iter("*") for name in _NAMING_ATTRIBUTES)
    return speaks_of(topic, text_of(control), control.get("value"), *names)


def option_named(page: TextResponse, label: str) -> Element | None:
    """The option or label that says least beside these words: "Large", and not "X-Large"."""
    words = re.compile(rf"(?<!\w){re.escape(label)}(?!\w)")
    named = (control for control in tree_of(page).iter("option", "label") if words.search(text_of(control)))
    return min(named, key=lambda control: len(text_of(control)), default=None)
