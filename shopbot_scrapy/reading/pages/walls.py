"""Recognises a page that stands in front of a shop: a bot check, a consent wall or a notice of an outage."""

from urllib.parse import urlsplit

from lxml import etree
from scrapy.http import HtmlResponse, Response

from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.pages.page import plain_words, strings_at, text_of, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases

_MOST_TEXT = 2500
_MOST_LINKS = 12
_WIDGET_NAMES = etree.XPath("//div/@class | //div/@id | //iframe/@src")


def refuse_wall(response: Response) -> None:
    """Raise ShopError if the page is a wall. A wall says little: a shop's page with a cookie banner is none."""
    if not isinstance(response, HtmlResponse):
        return
    root = tree_of(response)
    if len(root.findall(".//a[@href]")) > _MOST_LINKS or len(text := plain_words(text_of(root))) > _MOST_TEXT:
        return
    headings = plain_words(*(text_of(heading) for heading in root.iter("title", "h1")))
    path = plain_words(urlsplit(response.url).path)
    widgets = plain_words(*strings_at(_WIDGET_NAMES, root))
    inputs = {box.get("type", "text").lower() for box in root.iter("input")}
    searchable = not inputs.isdisjoint({"search", "text"})
    if phrases("walls.bot_check").search(f"{headings} {text}") or (
        markup_pattern("walls.bot_widget").search(widgets) and not searchable
    ):
        raise ShopError("blocked", "it shows a bot check or a CAPTCHA, which ShopBot does not get round")
    if not searchable and phrases("walls.consent").search(f"{path} {headings}") and phrases("walls.agree").search(text):
        raise ShopError("blocked", "it shows a consent wall, and ShopBot agrees to nothing on your behalf")
    if phrases("walls.outage").search(headings if searchable else f"{headings} {text}"):
        raise ShopError("unreachable", "it says that it is down or closed for maintenance")
    if not searchable and "password" in inputs:
        raise ShopError("blocked", "it asks for a password")
