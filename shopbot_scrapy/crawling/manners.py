"""The politeness middleware under the path that users' own settings may name."""

from shopbot_scrapy.crawling.politeness import PolitenessMiddleware as MannersMiddleware

__all__ = ["MannersMiddleware"]
