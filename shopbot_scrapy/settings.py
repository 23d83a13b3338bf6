"""Scrapy's settings for this project, and ShopBot's own. docs/reference.md explains the ones meant to be changed."""

from shopbot_scrapy import __version__

SHOPBOT_LEARNED_DIR = None
SHOPBOT_DISCOVERY_PAGES = 12
SHOPBOT_LEARNING_SECONDS = 900
SHOPBOT_PRODUCT_PAGES = 60
SHOPBOT_CATALOGUE_PAGES = 500
SHOPBOT_CATALOGUE_HOURS = 24
SHOPBOT_ASK_ALL_UP_TO = 500
SHOPBOT_CHROMIUM = None
SHOPBOT_BROWSER_SECONDS = 30
SHOPBOT_SCOUT_STRATEGY = None
SHOPBOT_SCOUT_AT_ONCE = None
SHOPBOT_SEARXNG = None
SHOPBOT_ADDRESS = "http://127.0.0.1:8765/"
SHOPBOT_RECORD = None
SHOPBOT_REPLAY = None

BOT_NAME = "shopbot"
ADDONS = {"shopbot_scrapy.addon.Addon": 0}
SPIDER_MODULES = ["shopbot_scrapy.spiders"]
SPIDER_LOADER_CLASS = "shopbot_scrapy.crawling.loader.LazySpiderLoader"
COMMANDS_MODULE = "shopbot_scrapy.commands.for_scrapy"
LOG_LEVEL = "ERROR"

# A good guest.
USER_AGENT = f"ShopBot/{__version__} (comparison-shopping agent)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 4
DOWNLOAD_DELAY = 0.25
DOWNLOAD_DELAY_JITTER = 0
REACTOR_THREADPOOL_MAXSIZE = 32
RETRY_TIMES = 1
RETRY_HTTP_CODES = [500, 502, 504]
RETRY_EXCEPTIONS = ["scrapy.exceptions.DownloadFailedError", "scrapy.exceptions.ResponseDataLossError"]
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"

# Off unless a person turns them on. Scrapy's first delay of 5 s would use up a search's deadline.
AUTOTHROTTLE_START_DELAY = 0.5
HTTPCACHE_IGNORE_HTTP_CODES = [401, 403, 407, 408, 429, 500, 502, 503, 504]

# Pages are untrusted.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 20 * 2**20
DOWNLOAD_TIMEOUT = 20
DNS_TIMEOUT = 10
REDIRECT_MAX_TIMES = 8
METAREFRESH_MAXDELAY = 10

FEED_EXPORT_ENCODING = "utf-8"
