import doctest
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

import shopbot_scrapy
from tests.support import ROOT

PACKAGE = Path(shopbot_scrapy.__file__).parent
WITH_EXAMPLES = [
    module.name
    for module in pkgutil.walk_packages([str(PACKAGE)], "shopbot_scrapy.")
    if ">>> " in Path(module.module_finder.find_spec(module.name).origin).read_text(encoding="utf-8")
]
PAGES_WITH_EXAMPLES = [page for page in sorted(ROOT.glob("docs/**/*.md")) if ">>> " in page.read_text(encoding="utf-8")]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings_are_true(name):
    results = doctest.testmod(import_module(name), optionflags=doctest.NORMALIZE_WHITESPACE)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_in_the_manual_are_true(page):
    text = page.read_text(encoding="utf-8").replace("\n```\n", "\n\n")  # a fence is no part of the output
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples)
    assert results.attempted
    assert not results.failed
