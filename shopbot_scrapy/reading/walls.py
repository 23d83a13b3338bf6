"""Recognises a page that stands in front of a shop: a bot check, a consent wall or a notice of an outage."""

from pathlib import Path
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse, Response

from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.reading.page import text_of, tree_of
from shopbot_scrapy.reading.vocabulary import load_vocabulary, plain_words

_MOST_TEXT = 2500
_MOST_LINKS = 12


def refuse_wall(response: Response) -> None:
    """Raise ShopError if the page is a wall. A wall says little: a shop's page with a cookie banner is none."""
    if not isinstance(response, HtmlResponse):
        return
    words = load_vocabulary(Path(__file__).with_suffix(".toml"))
    root = tree_of(response)
    headings = plain_words(*(text_of(heading) for heading in root.iter("title", "h1")))
    text = plain_words(text_of(root))
    if len(text) > _MOST_TEXT or len(root.findall(".//a[@href]")) > _MOST_LINKS:
        return
    path = plain_words(urlsplit(response.url).path)
    widgets = plain_words(*response.xpath("//div/@class | //div/@id | //iframe/@src").getall())
    searchable = bool(response.xpath("//input[@type='search' or @type='text' or not(@type)]"))
    if words["bot_check"].search(f"{headings} {text}") or (words["bot_widget"].search(widgets) and not searchable):
        raise ShopError("blocked", "it shows a bot check or a CAPTCHA, which ShopBot does not get round")
    if not searchable and words["consent"].search(f"{path} {headings}") and words["agree"].search(text):
        raise ShopError("blocked", "it shows a consent wall, and ShopBot agrees to nothing on your behalf")
    if words["outage"].search(headings if searchable else f"{headings} {text}"):
        raise ShopError("unreachable", "it says that it is down or closed for maintenance")
    if not searchable and response.xpath("//input[@type='password']"):
        raise ShopError("blocked", "it asks for a password")
