"""Specifications, and the requirements of a query that are held against them."""
