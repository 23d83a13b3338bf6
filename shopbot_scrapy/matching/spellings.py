"""Regular expressions for the ways in which a folded title may spell one term of a query.

`before` and `after` are the query's neighbouring words, to which a title may glue the term: "boombox", "4070ti".
"""

import re
from typing import NamedTuple

from shopbot_scrapy.matching.text import UNSPACED, has_digit, singular, words_of

SHORTEST_PLURAL = 3
LONG_WORD = 5  # from this length on, a word may be inflected or end a compound and still be itself
LONG_CODE = 5
UNSPACED_PHRASE = 6  # characters; most Chinese words have two, and a title may put others between them
SMALL_NUMBER = 100  # below this, a number is easily met by chance

NUMBER = re.compile(r"v?(\d{1,4}(?:[.,]\d+)?)")
YEAR = r"(?:19|20)\d\d"
RUN = re.compile(r"\d+|[^\W\d_]+")

_WORD_START, _WORD_END = "(?<![a-zα-ωа-я])", "(?![a-zα-ωа-я])"
_NUMBER_START, _NUMBER_END = r"(?<!\d)(?<!\d[.,])", r"(?![.,]?\d)"
_GAP = "[-/., ]{0,3}"
_NO_UNIT = r"(?![- ]?(?:[gtm]b|w|mp|pack|pk|pin|users?|%)(?![a-z]))"


class Spelling(NamedTuple):
    exact: str
    loose: str = ""
    rival: str = ""


def word_spelling(word: str, before: str, after: str) -> Spelling:
    """The end of a compound, as in "Eierkocher" for "Kocher", is a lesser match."""
    if re.match(f"[{UNSPACED}]", word):
        return Spelling(
            " ?".join(word), loose=".*".join(re.findall("..?", word)) if len(word) <= UNSPACED_PHRASE else ""
        )
    body = _inflected(word)
    return Spelling(_start(before) + body + _end(after), loose=body + _WORD_END if len(word) >= LONG_WORD else "")


def number_spelling(text: str, before: str, after: str) -> Spelling:
    """8 is also "v8" and "8.0", but not 8.5, 18 or "8 GB". Another number after the same word is a rival."""
    number = text.removeprefix("v").replace(",", ".").removesuffix(".0")
    body = number.replace(".", "[.,]") + r"(?:\.0)?" + _NUMBER_END
    loose = _NUMBER_START + body
    if re.fullmatch(YEAR, number):
        short = rf"(?<![\w.,/-]){number[2:]}(?![\w.,/-]){_NO_UNIT}"
        return Spelling(f"{loose}{_end(after)}|{short}", loose, rival=rf"\b(?!{number}){YEAR}\b")
    if float(number) < SMALL_NUMBER:
        exact = rf"(?:{_start(before)}|(?<=\bv)){loose}{_end(after)}{_NO_UNIT}"
        digits = rf"\d{{1,{len(number) + 1}}}(?:\.\d)?"
    else:
        exact, digits = loose + _end(after), rf"\d{{{len(number)}}}"
    lead = "v" if text.startswith("v") else f"{before}[- ]?v?" if before.isalpha() and len(before) > 1 else ""
    return Spelling(exact, loose, rival=rf"\b{lead}(?!{body}){digits}{_NUMBER_END}{_NO_UNIT}" if lead else "")


def code_spelling(code: str, before: str, after: str) -> Spelling:
    """A code in any spacing. With a suffix more or less it is a lesser match, and with other digits a rival."""
    runs = RUN.findall(code)
    characters = "".join(runs)
    body = _GAP.join(characters if len(characters) >= LONG_CODE else runs)
    start = r"(?<!\d)" if code[0].isdigit() else _start(before)
    whole = body + (r"(?!\d)" if code[-1].isdigit() else "")
    loose = body if len(characters) > LONG_CODE else start + whole
    if runs[-1].isalpha() and len(stem := "".join(runs[:-1])) >= LONG_CODE:
        loose += rf"|{start}{_GAP.join(stem)}(?!\d)"
    shape = _GAP.join(rf"\d{{1,{len(run) + 1}}}" if run.isdigit() else run for run in runs)
    return Spelling(start + whole + _end(after), loose, rival=f"{start}(?!{whole}){shape}" if len(runs) > 1 else "")


def size_spelling(text: str) -> Spelling:
    """As typed; other units are compared by amount. The bare number, as in "QE55Q60" for 55", is a lesser match."""
    pieces = re.findall(r"[\d.,]+|[^\d\s-]+", text)
    number = next(filter(has_digit, pieces))
    typed = "[- ]?".join(map(re.escape, pieces))
    return Spelling(_NUMBER_START + typed + _WORD_END, loose=_NUMBER_START + re.escape(number) + _NUMBER_END)


def phrase_pattern(phrase: str) -> str:
    """For a synonym or a translation."""
    words = words_of(phrase)
    if len(phrase) < LONG_WORD or has_digit(phrase):
        return rf"(?<![\w.]){'[- ]?'.join(words)}s?(?!\w|[.,]\d)"
    return _WORD_START + "[- ]?".join(map(_inflected, words)) + _WORD_END


def _inflected(word: str) -> str:
    """The word with any common ending, whole or split in two ("boom box")."""
    stem = singular(word)
    if len(stem) < SHORTEST_PLURAL:
        return stem
    endings = "(?:e?[sn]|e|in)?" if len(stem) > LONG_WORD else "(?:e?s)?"
    return "[- ]?".join([*stem[:-1], "(?:ys?|ies?)" if stem.endswith("y") else stem[-1] + endings])


def _start(before: str) -> str:
    return f"(?:{_WORD_START}|(?<={re.escape(before)}))" if before else _WORD_START


def _end(after: str) -> str:
    return f"(?:{_WORD_END}|(?={re.escape(after)}))" if after else _WORD_END
