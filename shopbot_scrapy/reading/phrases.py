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
        self._by_longest_word: dict[str, dict[str, str]] = defaultdict(dict)
        for phrase in phrases:
            if _UNSPACED.search(phrase):
                self._unspaced.append(phrase)
            else:
                words = words_of(phrase)
                self._by_longest_word[max(words, key=len)][f" {' '.join(words)} "] = phrase

    def found_in(self, text: str) -> list[str]:
        """The phrases that the text holds."""
        words = words_of(text)
        found = []
        if keys := self._by_longest_word.keys() & words:
            line = f" {' '.join(words)} "
            found = [phrase for key in keys for spaced, phrase in self._by_longest_word[key].items() if spaced in line]
        if not text.isascii() and _UNSPACED.search(text):
            found += (phrase for phrase in self._unspaced if phrase in text)
        return found
