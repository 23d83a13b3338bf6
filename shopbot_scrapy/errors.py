"""Errors whose text is one line that a person can act on."""


class ShopbotError(Exception):
    """Shown as it is, with no traceback."""


class WrongCallError(ShopbotError):
    """An argument, or a file named by one, is wrong. The exit status is 2."""


class UnreadablePageError(ShopbotError):
    """The page is past a stated limit, or is not a page at all."""


class InductionError(ShopbotError):
    """No wrapper fits the sample pages."""
