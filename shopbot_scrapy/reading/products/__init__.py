"""A page about one product, read with no wrapper."""
