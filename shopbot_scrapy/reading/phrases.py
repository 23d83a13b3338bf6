"""Looks for any of many phrases in a text, in time that does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterable

_UNSPACED_SCRIPTS = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Thai, kana, Han, Hangul
_UNSPACED = re.compile(f"[{_UNSPACED_SCRIPTS}]")
_WORD = re.compile(rf"[^\W\d_{_UNSPACED_SCRIPTS}]+")


def words_of(text: str) -> list[str]:
    """The words, in lower case, of the scripts that set words apart."""
    return _WORD.findall(text.lower())


class Phrases:
    """Phrases match as whole words, whatever the case and punctuation; in unspaced scripts they match anywhere."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._unspaced: list[str] = []
        self._by_longest_word: dict[str, list[str]] = defaultdict(list)
        for phrase in phrases:
            if _UNSPACED.search(phrase):
                self._unspaced.append(phrase)
            else:
                words = words_of(phrase)
                self._by_longest_word[max(words, key=len)].append(f" {' '.join(words)} ")

    def found_in(self, text: str) -> bool:
        words = words_of(text)
        if keys := self._by_longest_word.keys() & words:
            line = f" {' '.join(words)} "
            if any(phrase in line for key in keys for phrase in self._by_longest_word[key]):
                return True
        return bool(_UNSPACED.search(text)) and any(phrase in text for phrase in self._unspaced)
