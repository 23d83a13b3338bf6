"""A whole shop as a feed."""
