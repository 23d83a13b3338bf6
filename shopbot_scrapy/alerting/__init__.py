"""Decides, from offers alone, when a watch has something to tell."""
