"""One learned shop: reading its result pages, product pages and catalogue, and describing it to people."""
