"""Saved searches that say when to buy."""
