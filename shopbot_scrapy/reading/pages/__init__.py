"""A response as a tree, as text or as JSON, and the ways to address its parts."""
