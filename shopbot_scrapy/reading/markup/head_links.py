"""What a page's head says of its other addresses."""

from scrapy.http import TextResponse

from shopbot_scrapy.reading.pages.page import absolute_url, tree_of


def language_of(page: TextResponse) -> str:
    return tree_of(page).get("lang", "").lower()


def canonical_url(page: TextResponse) -> str | None:
    link = tree_of(page).find("head/link[@rel='canonical']")
    return None if link is None else absolute_url(page.url, link.get("href", ""))


def translation_of(page: TextResponse, language: str) -> str | None:
    """Its address in that language, if it is in another. `en` serves for `en-gb`."""
    if not language or language_of(page) in ("", language):
        return None
    links = tree_of(page).iterfind("head/link[@hreflang]")
    hrefs = {link.get("hreflang", "").lower(): link.get("href") for link in links}
    href = hrefs.get(language) or hrefs.get(language.partition("-")[0])
    url = absolute_url(page.url, href) if href else None
    return None if url == page.url else url
