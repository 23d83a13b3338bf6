"""Errors whose text is one line that a person can act on."""

import logging

from shopbot_scrapy.items import Outcome


class ShopbotError(Exception):
    """Shown as it is, with no traceback."""


class WrongCallError(ShopbotError):
    """An argument, or a file named by one, is wrong. The exit status is 2."""


class UnreadablePageError(ShopbotError):
    """The page is past a stated limit, or is not a page at all."""


class InductionError(ShopbotError):
    """No wrapper fits the sample pages."""


class StorageError(ShopbotError):
    """A learned file or the database cannot be read or written."""


class MisfitError(ShopbotError):
    """A shop answers, but its description no longer fits it. The cure is to learn it again."""


class ShopError(ShopbotError):
    """A shop did not give what was asked of it."""

    def __init__(self, outcome: Outcome, reason: str) -> None:
        super().__init__(reason)
        self.outcome: Outcome = outcome


def diagnose(error: Exception) -> tuple[Outcome, str]:
    """One shop's failure as its outcome. Even a fault of ours must not stop the other shops."""
    if not isinstance(error, ShopbotError):
        logging.getLogger(__name__).debug("Unexpected error", exc_info=error)
        return "broken", f"ShopBot failed on its pages ({error!r}); `-L DEBUG` shows where"
    return error.outcome if isinstance(error, ShopError) else "broken", str(error)
