"""Comparing amounts: exchange rates, and what an offer costs with delivery."""
