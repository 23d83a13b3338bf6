"""A crawl of the open web for pages about a query: what to fetch next, and what a page is worth."""
