"""Reads a title, a query or a line of a list into the parts of a product."""
