"""Is this offer what was asked for, are these two the same product, and which comes first."""
