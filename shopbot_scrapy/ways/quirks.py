"""What some platforms' routes must be told, to give what the shop's own search would."""

import re

_WOOCOMMERCE = re.compile(r"/wc/store/(?:v1/)?products[?&]")
_SHOPIFY_FIELDS = "title,product_type,variants.title,vendor,variants.sku,variants.barcode"


def like_the_shops_search(url: str) -> str:
    """For a route's address with its slots, however and whenever the route was learned."""
    if _WOOCOMMERCE.search(url):
        # It looks for the whole phrase, so it is asked for one word, and the judging does the rest.
        url = url.replace("search={q|url}", "search={q|word|url}")
        return url if "catalog_visibility" in url else f"{url}&catalog_visibility=search"
    if "/search/suggest.json?" in url and "fields" not in url:
        return f"{url}&resources%5Boptions%5D%5Bfields%5D={_SHOPIFY_FIELDS}"
    return url
