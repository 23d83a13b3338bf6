"""The list of the ways to ask a shop. A way that is named here can be proposed, tried, stored and searched."""

from typing import get_args

from shopbot_scrapy.searching.browser_search import BrowserSearch
from shopbot_scrapy.searching.catalogue import Catalogue
from shopbot_scrapy.searching.form import FormSearch
from shopbot_scrapy.searching.route import Route
from shopbot_scrapy.searching.template import UrlTemplate
from shopbot_scrapy.searching.way import Way

AnyWay = FormSearch | UrlTemplate | Route | BrowserSearch | Catalogue
WAYS: tuple[type[Way], ...] = get_args(AnyWay)
