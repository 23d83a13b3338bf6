"""The list of the ways to ask a shop. A way that is named here can be tried, stored and searched."""

from shopbot_scrapy.ways.browser_search import BrowserSearch
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.form import FormSearch
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.template import UrlTemplate

AnyWay = FormSearch | UrlTemplate | Route | BrowserSearch | Catalogue
