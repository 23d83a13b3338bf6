"""Rewords the messages of lower layers for the page, where nobody can type a command or an argument's name."""

import re

# By habit, such a message gives its cause, and then its advice in a clause of its own.
_TERMINAL_ADVICE = re.compile(
    r"""
    ;[^;]*(?: `shopbot\ | `--?\w | \ --[a-z] | `seeds` | \bshops=all ) [^;(]*?(?=;|\ \(|\.?$)
    | ,\ as\ in\ q=\w+
    | \ with\ -a\ .*
    """,
    re.VERBOSE,
)
LABELS = {
    "min_price": "Lowest price",
    "max_price": "Highest price",
    "min_salary": "Lowest salary",
    "max_age": "Days since posting",
    "profile": "About you",
    "max_shops": "Most shops",
}
"""Of the forms' fields, by argument."""
_ARGUMENT = re.compile(rf"\b(?:{'|'.join(name for name in LABELS if '_' in name)})\b")


def for_the_page(message: object) -> str:
    """
    >>> for_the_page("no way to search it worked; `shopbot teach` can show ShopBot one")
    'no way to search it worked'
    >>> for_the_page("min_price (9) is above max_price (5)")
    '“Lowest price” (9) is above “Highest price” (5)'
    """
    return _ARGUMENT.sub(lambda name: f"“{LABELS[name[0]]}”", _TERMINAL_ADVICE.sub("", str(message)))
