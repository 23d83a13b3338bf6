"""Comparing across shops: the jobs that the terminal, the page and the API present."""
