"""Applying a vendor description: the conversation with one shop during a search."""
