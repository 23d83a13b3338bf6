"""Commands that replace Scrapy's own. Scrapy imports every module here at each start."""
