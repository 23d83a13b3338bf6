"""Ways to ask a shop: finding them, and turning a query into a request."""
