"""From a page to values: prices, stock, the next page, a product, and applying a wrapper."""
