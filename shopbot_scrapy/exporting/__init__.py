"""Writes a learned shop as a Scrapy spider that does without ShopBot."""
