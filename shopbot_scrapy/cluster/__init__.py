"""Spreads learning and shopping over Scrapyd nodes. A run on one machine imports none of this."""
