"""A page of results: the wrappers that read its offers, its stated total and its next page."""
