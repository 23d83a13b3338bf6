"""ShopBot's own item pipelines. A user's stand among them, by their order."""
