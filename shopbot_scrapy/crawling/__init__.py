"""Scrapy plumbing: manners, guards, the browser, feeds and exit codes."""
