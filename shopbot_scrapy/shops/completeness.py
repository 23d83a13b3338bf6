"""Whether the pages that were read hold all of a shop's results, and if not, why and by how much."""

from contextlib import suppress

from shopbot_scrapy.errors import UnreadablePageError
from shopbot_scrapy.reading.pages.fragments import is_fragment, markup_of
from shopbot_scrapy.reading.pages.json_data import json_of, outer_values
from shopbot_scrapy.reading.pages.page import text_of, tree_of
from shopbot_scrapy.shops.fit import repeats_the_words, shows_an_error
from shopbot_scrapy.shops.result_pages import was_sent_home
from shopbot_scrapy.text import counted
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Question, Reader, ResultPage, Way

LEAST_FULL_PAGE = 8


def why_incomplete(way: Way, read: Reader, question: Question, last: ResultPage, limit: int) -> str | None:
    """The reason that results are missing, given the last page that was fetched. None if none are."""
    if last.is_cut:
        return "a page broke off, was too long to read, or was cut short by the shop"
    has_all_stated = last.seen == last.total
    states_more = last.total is not None and last.total > last.seen
    if last.offers:
        sequel = way.sequel(question, last)
        if sequel == "capped" and not has_all_stated:
            return f"its search gives at most {last.seen}"
        if last.number >= limit and (sequel == "promised" or (sequel == "possible" and not has_all_stated)):
            return f"the limit of {counted(limit, 'page')} was reached"
    elif last.previous and not has_all_stated:
        was_promised = states_more or way.sequel(question, last.previous) == "promised"
        if fault := _fault(read, question, last, was_promised):
            return f"page {last.number} {fault}"
    return "the shop states more than its pages gave" if states_more else None


def missing_note(reason: str, seen: int, total: int | None) -> str:
    """For a shop's report.

    >>> missing_note("page 3 could not be read", 48, 310)
    'read 48 of about 310 results: page 3 could not be read'
    """
    count = (
        f"{seen} of about {total} results" if total and total > seen else f"only the first {counted(seen, 'result')}"
    )
    return f"read {count}: {reason}"


def _fault(read: Reader, question: Question, page: ResultPage, was_promised: bool) -> str | None:
    """What is wrong with a later page that brought nothing new. None if it is just the end of the list."""
    # Many shops answer for a page past the last with the last again, or with "nothing found", and some link to it.
    follows_a_full_page = page.previous and page.previous.size >= max(page.first.size, LEAST_FULL_PAGE)
    if page.size and was_promised and (page.number == 2 or follows_a_full_page):
        return "repeated the first" if page.number == 2 else "repeated an earlier one"
    if page.size:
        return None
    if was_sent_home(page.response):
        return "led to the home page" if was_promised else None
    if page.response.status in EMPTY_STATUSES:
        return f"answered HTTP {page.response.status}" if was_promised else None
    with suppress(UnreadablePageError):
        if read.is_failure_page(page.response):
            return "had no results" if was_promised and follows_a_full_page else None
    with suppress(UnreadablePageError):
        if _is_an_empty_list(page, question.words, was_promised):
            return None
    return "could not be read"


def _is_an_empty_list(page: ResultPage, words: str, was_promised: bool) -> bool:
    if (markup := markup_of(page.response)) is None:
        errors = (value for path, value in outer_values(json_of(page.response)) if "error" in path.lower())
        return not any(errors) and not (was_promised and page.number == 2)
    text = text_of(tree_of(markup))
    if shows_an_error(markup):
        return False
    if text in ("", "0"):
        return is_fragment(page.response) and (not was_promised or page.number > 2)
    return not was_promised and repeats_the_words(markup, words)
