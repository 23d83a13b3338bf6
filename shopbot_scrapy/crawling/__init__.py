"""Scrapy plumbing: politeness, guards, the browser, feeds and exit codes."""
